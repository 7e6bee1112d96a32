//! `runner serve`, as an A2A agent.

use std::io::{BufRead, BufReader, Read};

use crate::support::served::*;
use crate::support::*;

const ECHO: &str = "inputs: {n: {type: integer, default: 1}, note: {type: string, default: ''}}
tools: {echo: {template: '{{ task }}|{{ inputs.n + 1 }}|{{ inputs.note }}'}}
flow: {steps: [{tool: echo, task: '{{ task }}'}]}";
const GUARDED: &str = "tools: {save: {approval: ask, write_file: {path: out.txt, content: x}}}
flow: {steps: [{tool: save}]}";

#[test]
fn a_task_streams_its_progress_and_leaves_a_journal() {
    let test = tokyo::with(|_| None);
    let served = test.serve(&[]);
    let (_, body) = served.http("POST /", &[], &rpc("SendStreamingMessage", says("東京の午後は?")));
    let events = body.lines().filter_map(|line| line.strip_prefix("data: "));
    let events: Vec<Value> =
        events.map(|data| data.parse::<Value>().unwrap()["result"].take()).collect();
    let [first, progress @ .., artifact, last] = &events[..] else { panic!("{body}") };
    let lines = progress
        .iter()
        .map(|event| &event["statusUpdate"]["status"]["message"]["parts"][0]["text"]);
    insta::assert_snapshot!(
        lines.map(|line| format!("{}\n", line.as_str().unwrap())).collect::<String>()
    );
    assert_eq!(artifact["artifactUpdate"]["artifact"]["parts"][0]["text"], tokyo::ANSWER);
    assert_is(&last["statusUpdate"], "COMPLETED", "exit 0");

    let task = served.call("GetTask", json!({"id": first["task"]["id"]}))["result"].take();
    assert_eq!(answer_of(&task), tokyo::ANSWER);
    test.runner(&["test", task["status"]["message"]["metadata"]["journal"].as_str().unwrap()])
        .exit(0);
}

#[test]
fn the_card_names_the_team_its_address_and_its_inputs() {
    let served = Test::new(&format!("description: Echoes.\n{ECHO}")).serve(&[]);
    let card = served
        .http("GET /.well-known/agent-card.json", &[], "")
        .1
        .replace(&served.address, "ADDRESS");
    insta::assert_snapshot!(format!("{:#}", card.parse::<Value>().unwrap()));
}

#[test]
fn only_exit_0_is_completed() {
    for (extra, replies, words, code, answer) in [
        (
            "agents: {A: {expect: ['{{ false }}']}}",
            vec![text("a"), text("b")],
            "incomplete",
            3,
            json!("b"),
        ),
        (
            "agents: {A: {}}\nfail_when: '{{ true }}'",
            vec![text("a")],
            "`fail_when` held",
            7,
            json!("a"),
        ),
        ("agents: {A: {}}", vec![error(401, "wrong key")], "wrong key", 4, Value::Null),
    ] {
        let test = Test::new(&format!("flow: {{agent: A}}\n{extra}")).replies(replies);
        let task = test.serve(&[]).send(says("Go."));
        assert_is(&task, "FAILED", words);
        assert_is(&task, "FAILED", &format!("(exit {code})"));
        assert_eq!(task["status"]["message"]["metadata"]["exit_code"].as_f64(), Some(code.into()));
        assert_eq!(answer_of(&task), &answer);
    }
}

#[test]
fn what_a_caller_sends_is_data() {
    let test = Test::new(ECHO).file("private.txt", "private").env("MY_KEY", "0123456789");
    let served = test.serve(&[]);
    let text = "@private.txt {{ 6 * 7 }} ${MY_KEY} --set a=b";
    let task =
        served.send(parts(json!([{"text": text}, {"data": {"n": 2.0, "note": "@private.txt"}}])));
    assert_eq!(answer_of(&task), &json!(format!("{text}|3|@private.txt")));

    for (sent, words) in [
        (json!([{"text": "x"}, {"data": {"models.default.base_url": "x"}}]), "unknown input"),
        (json!([{"text": "x"}, {"data": {"n": "two"}}]), "`n` does not fit"),
        (json!([{"url": "file:///private.txt"}]), "takes no files"),
        (json!([{"data": [1]}]), "an object of inputs"),
        (json!([{"text": " "}]), "there is no task"),
    ] {
        assert_is(&served.send(parts(sent)), "REJECTED", words);
    }
    let both = parts(json!([{"text": "x", "data": {"n": 2}}]));
    assert_eq!(served.call("SendMessage", both)["error"]["code"], -32602);
    for broken in [
        "flow: private".to_owned(),
        format!("{ECHO}\nanswer: 'private {{{{ task | from_json }}}}'"),
    ] {
        test.write("team.yaml", broken);
        let task = served.send(says("x"));
        assert!(state(&task) == "FAILED" && !task.to_string().contains("private"), "{task}");
    }
}

#[test]
fn a_plan_and_a_question_wait_for_the_caller() {
    let test = Test::new(
        "tools: {city: {ask: {question: Which city?}}}\nagents: {M: {}, A: {tools: [city]}}
flow: {magentic: {manager: M, participants: [A], plan_review: true}}",
    );
    test.then([text("plan one"), text("plan two"), ledger("A"), call("city", json!({}))]);
    test.then([text("Kyoto it is"), satisfied(), text("Kyoto")]);
    let served = test.serve(&[]);
    let task = served.send(says("Go."));
    assert_is(&task, "INPUT_REQUIRED", "plan one\n\nReply yes");
    assert_is(&served.send(reply(&task, "Shorter.")), "INPUT_REQUIRED", "plan two");
    assert_is(&served.send(reply(&task, "yes")), "INPUT_REQUIRED", "Which city?");
    let ended = served.send(reply(&task, "京都"));
    assert_eq!((state(&ended), answer_of(&ended)), ("COMPLETED", &json!("Kyoto")));
    assert_eq!(served.call("SendMessage", reply(&task, "again"))["error"]["code"], -32004);
    test.runner(&["test", &journal_of(&task)]).exit(0).calls(7).sent(1, "Shorter.").sent(4, "京都");
}

#[test]
fn a_tool_is_approved_only_as_the_operator_allows() {
    let test = Test::new(GUARDED);
    assert_is(&test.serve(&[]).send(says("y")), "FAILED", "operator has not allowed");
    let served = test.serve(&["--caller-approves"]);
    for (answer, ending) in [("no", "FAILED"), ("yes", "COMPLETED")] {
        let task = served.send(says("y"));
        assert_is(&task, "INPUT_REQUIRED", "write \"out.txt\"");
        let mut with_file = reply(&task, "");
        with_file["message"]["parts"] = json!([{"raw": "AAAA"}]);
        assert_is(&served.send(with_file), "INPUT_REQUIRED", "as text\n\nsave: write");
        assert!(!test.path("out.txt").exists());
        assert_eq!(state(&served.send(reply(&task, answer))), ending);
    }
    assert_eq!(test.read("out.txt"), "x");
    assert_eq!(state(&Test::new(GUARDED).serve(&["--yes"]).send(says("Go."))), "COMPLETED");
}

#[test]
fn a_full_server_refuses_until_a_task_is_cancelled() {
    let test = Test::new(ONE_AGENT).replies([silence()]).model(|_| text("done"));
    let served = test.serve(&["--jobs", "1"]);
    let task = served.send(in_background("Slow."));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    assert_is(&served.send(says("Next.")), "REJECTED", "limit of 1 tasks");

    assert_eq!(state(&served.call("CancelTask", json!({"id": task["id"]}))["result"]), "CANCELED");
    wait_until("the slot is free", || state(&served.send(says("Next."))) == "COMPLETED");
    assert!(test.read(&journal_of(&task)).contains(r#""status":"interrupted""#));
    assert_eq!(state(&served.call("GetTask", json!({"id": task["id"]}))["result"]), "CANCELED");
    assert_eq!(served.call("GetTask", json!({"id": "../x"}))["error"]["code"], -32001);
}

#[test]
fn a_task_outlives_a_caller_that_hangs_up() {
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    let test = Test::new(ONE_AGENT).model(move |request| {
        if request.last() == "First." {
            let _ = released.lock().unwrap().recv();
        }
        text(request.last())
    });
    let served = test.serve(&[]);
    let stream = served.open("POST /", &[], &rpc("SendStreamingMessage", says("First.")));
    let first = BufReader::new(stream)
        .lines()
        .find_map(|line| line.ok()?.strip_prefix("data: ")?.parse::<Value>().ok());
    let id = json!({"id": first.unwrap()["result"]["task"]["id"]});
    assert_eq!(answer_of(&served.send(says("Second."))), "Second.");
    drop(release);
    wait_until("it ends", || answer_of(&served.call("GetTask", id.clone())["result"]) == "First.");
}

#[test]
fn a_burst_of_progress_loses_no_answer() {
    let yaml = "tools: {t: {template: x}}\nflow: {steps: [{each: '{{ range(2000) | list }}', tool: t}]}\nanswer: '{{ answer | length }}'";
    assert_eq!(answer_of(&Test::new(yaml).serve(&[]).send(says("Go."))).as_f64(), Some(2000.0));
}

#[test]
fn old_tasks_are_forgotten_and_one_that_waits_is_not() {
    let yaml = "tools: {q: {ask: {question: Well?}}}\nflow: {steps: [{tool: q, when: \"{{ task == 'ask' }}\"}]}";
    let test = Test::new(yaml);
    let served = test.serve(&[]);
    let waiting = served.send(says("ask"));
    let ids: Vec<Value> =
        (0..258).map(|_| served.send(in_context("x", "one"))["id"].take()).collect();
    assert_eq!(served.call("GetTask", json!({"id": ids[0]}))["error"]["code"], -32001);
    (0..258).for_each(|_| assert_eq!(state(&served.send(parts(json!([{"data": 1}])))), "REJECTED"));
    let page = served.call(
        "ListTasks",
        json!({"contextId": "one", "status": "TASK_STATE_COMPLETED", "pageSize": 2, "pageToken": "1"}),
    )["result"]
        .take();
    assert_eq!((&page["totalSize"], &page["tasks"][0]["id"]), (&json!(256), &ids[256]));
    assert_eq!(answer_of(&served.send(reply(&waiting, "here"))), "here");
}

#[test]
fn foreign_and_oversized_requests_are_refused() {
    let test = Test::new(ECHO);
    let served = test.serve(&[]);
    let own = served.url();
    for (header, status) in [
        (("Host", "rebound.example"), 403),
        (("Host", "localhost.example"), 403),
        (("Host", "192.0.2.1"), 403),
        (("Host", "localhost:1"), 200),
        (("Origin", "https://page.example"), 403),
        (("Origin", "http://127.0.0.1:1"), 403),
        (("Origin", "null"), 403),
        (("Origin", own.trim_end_matches('/')), 200),
        (("Content-Length", "4194305"), 413),
    ] {
        for request in ["POST /", "GET /.well-known/agent-card.json"] {
            assert_eq!(served.http(request, &[header], "").0, status, "{request} {header:?}");
        }
    }
    let mut caller = served.open("POST /", &[], &" ".repeat(16 << 20));
    let mut status = [0; 12];
    caller.read_exact(&mut status).unwrap();
    assert!(status.ends_with(b"413"), "a caller that writes first must still hear why");
    assert!(served.http("POST /", &[], "{").1.contains("-32700"));
}

#[test]
fn a_public_address_needs_a_token_and_so_do_its_callers() {
    let test = Test::new(ECHO);
    let public = ["--url", "https://team.example/"];
    for arguments in [["--listen", "0.0.0.0:0"], public] {
        test.runner(&[&["serve", "team.yaml"], &arguments[..]].concat())
            .exit(2)
            .stderr_has("RUNNER_SERVE_TOKEN");
    }
    let test = test.file(".env", "RUNNER_SERVE_TOKEN=open-sesame\r\n");
    let served = test.serve(&public);
    let ask = |token| {
        served.http(
            "POST /",
            &[("Host", "team.example"), ("Authorization", token)],
            &rpc("SendMessage", says("x")),
        )
    };
    for wrong in ["", "Bearer", "Bearer open", "Bearer open-sesame!", "Basic open-sesame"] {
        assert_eq!(ask(wrong).0, 401, "{wrong}");
    }
    assert!(!test.path(".runner").exists());
    assert!(ask("bearer open-sesame").1.contains("x|2|"));
    let card = served
        .http("GET /.well-known/agent-card.json", &[("Authorization", "Bearer open-sesame")], "")
        .1;
    assert!(
        card.contains("https://team.example/") && card.contains("httpAuthSecurityScheme"),
        "{card}"
    );
}

#[test]
#[cfg(unix)]
fn sigterm_leaves_a_journal_that_resumes() {
    let test = Test::new(ONE_AGENT).replies([silence()]);
    let mut served = test.serve(&[]);
    let task = served.send(in_background("Slow."));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    signal(&served.child, "TERM");
    assert_eq!(served.child.wait().unwrap().code(), Some(130));
    test.then([text("at last")])
        .runner(&["resume", &journal_of(&task)])
        .exit(0)
        .stdout("at last\n");
}

#[test]
fn a_connection_that_says_nothing_is_closed() {
    use std::io::{Read, Write};
    let test = Test::new(ONE_AGENT);
    let served = test.serve(&[]);
    let finished = format!("GET /none HTTP/1.1\r\nHost: {}\r\n\r\n", served.address);
    let connections = ["", "POST / HTTP/1.1\r\nHo", &finished].map(|opening| {
        let mut connection = std::net::TcpStream::connect(&served.address).unwrap();
        connection.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        connection.write_all(opening.as_bytes()).unwrap();
        connection
    });
    for mut connection in connections {
        connection.read_to_end(&mut Vec::new()).expect("the server closes it");
    }
}

#[test]
fn journals_go_beside_the_workflow_if_the_folder_takes_none() {
    let mut test = Test::new("").file("teams/team.yaml", ONE_AGENT).file(".runner", "");
    test.workflow = "teams/team.yaml".into();
    let task = test.then([text("hi")]).serve(&[]).send(says("Hello"));
    assert_eq!(answer_of(&task), "hi");
    assert_eq!(test.path("teams/.runner/runs").read_dir().unwrap().count(), 1);
}
