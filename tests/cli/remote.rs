//! Remote agents, played by a scripted server and by `runner serve`.

use crate::support::*;

const STEP: &str = "task: Translate.\nagents: {R: {a2a: '${REMOTE}', headers: {Authorization: 'Bearer ${REMOTE_TOKEN}'}}}\nflow: {agent: R}";
const TOKEN: &str = "remote-0123456789";

fn card(url: &str) -> Response {
    let interface = json!({"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"});
    let card = json!({"name": "r", "supportedInterfaces": [interface], "skills": [{"id": "s"}]});
    raw(200, card.to_string())
}

fn result(result: Value) -> Response {
    raw(200, json!({"jsonrpc": "2.0", "id": 1, "result": result}).to_string())
}

fn message(parts: Value) -> Value {
    json!({"messageId": "m", "contextId": "c", "role": "ROLE_AGENT", "parts": parts})
}

fn task(state: &str, said: &str) -> Value {
    json!({"id": "t", "contextId": "c", "status": {"state": format!("TASK_STATE_{state}"), "message": message(json!([{"text": said}]))}})
}

fn agent(respond: impl Fn(&Value) -> Response + Send + Sync + 'static) -> Server {
    Server::start(
        move |request| if request.method == "GET" { card("/rpc") } else { respond(&request.body) },
    )
}

fn calling(yaml: &str, url: &str) -> Test {
    Test::new(yaml).env("REMOTE", url).env("REMOTE_TOKEN", TOKEN)
}

#[test]
fn a_task_is_followed_to_its_end_and_replays_with_no_remote() {
    let remote = agent(|call| match call["method"].as_str().unwrap() {
        "SendMessage" => result(json!({"task": task("WORKING", "busy")})),
        _ => {
            let mut task = task("COMPLETED", "done");
            let parts = json!([{"text": "Bon"}, {"text": format!("jour {TOKEN}")}, {"raw": "AAAA", "filename": "a.png"}]);
            task["artifacts"] = json!([{"artifactId": "a", "parts": parts}]);
            result(task)
        }
    });
    let test = calling(STEP, &remote.url(""));
    test.run().exit(0).stdout("Bonjour ${REMOTE_TOKEN}\n[not shown: a.png]\n").requests(0);
    let [card, sent, _poll] = &remote.take_requests()[..] else { panic!("the replay called it") };
    assert_eq!(card.path, "/.well-known/agent-card.json");
    assert_eq!(
        (&sent.headers["authorization"], &*sent.headers["a2a-version"]),
        (&format!("Bearer {TOKEN}"), "1.0")
    );
    assert_eq!(sent.body["params"]["message"]["parts"][0]["text"], "Translate.");
    assert!(!test.read(JOURNAL).contains(TOKEN));
}

#[cfg(feature = "otel")]
#[test]
fn a_traced_run_names_its_turn_as_the_parent_of_the_remote_spans() {
    const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";
    let callers = format!("00-{TRACE}-b7ad6b7169203331-01");
    let remote = agent(|_| result(json!({"message": message(json!([{"text": "Bonjour"}]))})));
    let sent = || remote.take_requests().pop().unwrap().headers.remove("traceparent");
    let test = calling(STEP, &remote.url("")).env("TRACEPARENT", &callers);
    test.run().exit(0);
    assert_eq!(sent(), None, "traces are off");

    let test = test.route("/v1/traces", raw(200, "")).env("OTEL_EXPORTER_OTLP_ENDPOINT", "SERVER/");
    let ran = test.run().exit(0);
    let header = sent().unwrap();
    let ["00", TRACE, span, "01"] = header.split('-').collect::<Vec<_>>()[..] else {
        panic!("{header} is not in the caller's trace")
    };
    let span = u64::from_str_radix(span, 16).unwrap().to_be_bytes();
    let is_exported = |request: &Request| request.bytes.windows(8).any(|bytes| bytes == span);
    assert!(header != callers && ran.others.iter().any(is_exported), "{header}");

    test.run_with(&["--set", "agents.R.headers.Traceparent=mine"]).exit(0);
    assert_eq!(sent().as_deref(), Some("mine"));
}

#[test]
fn every_failure_is_a_failed_turn_that_says_why() {
    let refusal =
        json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32603, "message": "out of ink"}});
    for (response, words) in [
        (result(json!({"task": task("FAILED", "out of ink")})), "its task failed: out of ink"),
        (result(json!({"task": task("REJECTED", "not mine")})), "it rejected the task: not mine"),
        (result(json!({"task": task("AUTH_REQUIRED", "")})), "further authorization"),
        (result(json!({"message": message(json!([{"text": " "}]))})), "its reply is empty"),
        (result(json!(7)), "is not A2A 1.0"),
        (raw(200, refusal.to_string()), "it refused SendMessage: out of ink"),
        (raw(200, "<html>"), "did not send a JSON-RPC response"),
        (raw(200, " ".repeat(17 << 20)), "over the limit of 16 MiB"),
        (raw(401, ""), "give its token under `headers`"),
        (raw(502, ""), "502 Bad Gateway"),
        (raw(200, "{}").cut(), "no agent answers at"),
    ] {
        let remote = agent(move |_| response.clone());
        calling(STEP, &remote.url(""))
            .run()
            .exit(3)
            .stdout("")
            .stderr_has("R's turn failed: ")
            .stderr_has(words);
    }
}

#[test]
fn a_card_cannot_send_the_token_elsewhere() {
    let elsewhere = Server::start(|_| raw(200, ""));
    let url = elsewhere.url("/");
    let remote = Server::start(move |_| card(&url));
    calling(STEP, &remote.url("/card.json")).run().exit(3).stderr_has("another origin");
    assert!(elsewhere.take_requests().is_empty());
}

#[test]
fn a_task_that_takes_too_long_is_cancelled() {
    let remote = agent(|call| {
        let task = task("WORKING", "busy");
        result(if call["method"] == "SendMessage" { json!({"task": task}) } else { task })
    });
    let test = calling(STEP, &remote.url(""));
    test.run_with(&["--set", "agents.R.timeout=2s"]).exit(3).stderr_has("did not finish within 2s");
    assert_eq!(remote.take_requests().last().unwrap().body["method"], "CancelTask");
}

#[test]
fn a_participant_is_briefed_keeps_its_context_and_may_fail() {
    let remote = agent(|call| match call["params"]["message"]["contextId"].as_str() {
        None => result(json!({"message": message(json!([{"text": "Bonjour"}]))})),
        Some(context) => result(json!({"task": task("FAILED", &format!("lost {context}"))})),
    });
    let yaml =
        "task: Greet Paris.\nagents: {M: {}, R: {description: Speaks French., a2a: '${REMOTE}'}}
flow: {magentic: {manager: M, participants: [R]}}";
    let test = calling(yaml, &remote.url(""));
    test.then([text("plan"), ledger("R"), ledger("R"), satisfied(), text("Bonjour!")]);
    test.run()
        .exit(3)
        .stdout("Bonjour!\n")
        .sent(0, "R: Speaks French.")
        .sent(2, "Bonjour")
        .sent(3, "This turn failed, so rely on nothing in it: its task failed: lost c");
    let sent = remote.take_requests().into_iter().filter(|request| request.method == "POST");
    let briefed = |text: String| text.contains("Greet Paris.") && text.contains("Do your part.");
    assert_eq!(
        sent.map(|request| briefed(request.body.to_string())).collect::<Vec<_>>(),
        [true; 2]
    );
}

#[test]
fn one_team_calls_another_and_passes_its_question_on() {
    let inner = "tools: {q: {ask: {question: Which city?}}}\nflow: {steps: [{tool: q}]}\nanswer: \"{{ {'city': answer, 'days': 2} }}\"";
    let inner = Test::new(inner).env("RUNNER_SERVE_TOKEN", TOKEN);
    let served = inner.serve(&[]);
    let test = calling(
        &format!("{STEP}\nanswer: '{{{{ answer.city }}}} for {{{{ answer.days }}}}'"),
        &served.url().replace("127.0.0.1", "localhost"),
    );
    test.run().exit(6).stderr_has("R asks: Which city?");
    test.runner(&["resume", JOURNAL, "--reply", "Nara"]).exit(0).stdout("Nara for 2\n");
    drop(served);
    test.runner(&["test", JOURNAL]).exit(0);
}

#[test]
fn recording_again_takes_the_address_and_the_headers_of_today() {
    let answering = |text: &'static str| {
        agent(move |_| result(json!({"message": message(json!([{"text": text}]))})))
    };
    let (old, new) = (answering("old"), answering("new"));
    let test = calling(STEP, &old.url(""));
    test.run_with(&["--set", "agents.R.headers.Cookie=crumb"]).exit(0);
    assert!(!test.read(JOURNAL).contains("crumb"));
    let test = test.env("REMOTE", &new.url(""));
    test.runner(&["test", "--live", JOURNAL]).exit(0);
    test.runner(&["resume", JOURNAL]).stdout("new\n");
}
