//! Real LM Studio responses from `../shared`, served to the real binary.

use crate::support::*;

fn shared(name: &str) -> String {
    std::fs::read_to_string(project().join("../shared").join(name)).unwrap()
}

fn capture(name: &str) -> Response {
    let kind = if name.ends_with(".sse") {
        "text/event-stream"
    } else {
        "application/json; charset=utf-8"
    };
    let status = if name.starts_with("error-400") { 400 } else { 200 };
    raw(status, shared(&format!("lmstudio-captures/{name}"))).header("Content-Type", kind)
}

/// The requests, the events and the output of a run. A captured text that is in `borrowed`
/// stands as its label, so a snapshot proves where it went without holding a copy.
fn transcript(test: &Test, ran: &Ran, borrowed: &[(String, String)]) -> String {
    let mut text = String::new();
    for (number, request) in ran.chats.iter().enumerate() {
        let earlier = ran.chats[..number]
            .iter()
            .map(Request::messages)
            .filter(|earlier| request.messages().starts_with(earlier));
        let known = earlier.map(<[Value]>::len).max().unwrap_or(0);
        let mut settings = request.body.clone();
        settings["messages"] = format!("{known} as before, then:").into();
        if let Some(name) = request.body.pointer("/response_format/json_schema/name") {
            settings["response_format"] = name.clone();
        }
        text += &format!("request {settings}\n");
        request.messages()[known..].iter().for_each(|message| text += &format!("    {message}\n"));
    }
    test.read(JOURNAL)
        .lines()
        .filter(|line| line.starts_with("{\"event\""))
        .for_each(|line| text += &format!("{line}\n"));
    text += &format!("exit {}: {}\n", ran.code, json!(ran.stdout));
    for (label, captured) in borrowed {
        let quoted = json!(captured.trim()).to_string();
        text = text.replace(&quoted[1..quoted.len() - 1], &format!("<{label}>"));
    }
    let varying = regex::Regex::new(r#","ms":\d+|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"#).unwrap();
    varying.replace_all(&text, "").into_owned()
}

/// The participants' replies and the last ledger were never published, so those are scripted.
#[test]
#[ignore = "needs ../shared"]
fn a_real_tokyo_run_of_gpt_oss() {
    let mut borrowed = vec![("plan".to_owned(), shared("lmstudio-tokyo/2-plan.txt"))];
    let mut real = |name: &str| {
        let body = shared(&format!("lmstudio-tokyo/{name}.json"));
        let content = body.parse::<Value>().unwrap()["choices"][0]["message"]["content"]
            .as_str()
            .unwrap()
            .to_owned();
        if let Ok(Value::Object(ledger)) = content.parse() {
            borrowed.push((
                format!("{name} instruction"),
                ledger["instruction_or_question"]["answer"].as_str().unwrap().into(),
            ));
            borrowed.extend(
                ledger
                    .values()
                    .map(|field| ("reason".into(), field["reason"].as_str().unwrap().into())),
            );
        } else {
            borrowed.push((name.into(), content));
        }
        raw(200, body)
    };
    let city = || json!({"city": "東京"});
    let test = tokyo::managed().replies([
        text(&shared("lmstudio-tokyo/2-plan.txt")),
        real("3-ledger-time"),
        call("get_date_time", json!({})),
        text("scripted time"),
        real("4-ledger-weather"),
        call("get_weather_forecast", city()),
        text("scripted weather"),
        real("5-ledger-guide"),
        call("get_city_highlights", city()),
        text("scripted places"),
        real("6-ledger-compose"),
        text("scripted advice"),
        satisfied(),
        real("7-final-answer"),
    ]);
    // The captured answer has the date of its own run, and places that no tool gave.
    let ran = test.run_with(&["--set", "agents.Manager.grounding=warn"]);
    let ran = ran.exit(0).never_shows("overruled");
    borrowed.sort_by_key(|(_, captured)| std::cmp::Reverse(captured.len()));
    insta::assert_snapshot!(transcript(&test, &ran, &borrowed));
}

#[test]
#[ignore = "needs ../shared"]
fn each_captured_reply_is_read_rightly() {
    for (name, answer, tokens) in [
        ("gpt-oss-plain-reply.json", "2\u{202f}+\u{202f}2\u{202f}=\u{202f}4.", [74, 23]),
        ("gpt-oss-streamed-reply.sse", "1, 2, 3", [74, 29]),
        ("qwen-json-schema-reply.json", r#"{"answer":"ok"}"#, [38, 14]),
    ] {
        let summary =
            Test::new(ONE_AGENT).replies([capture(name)]).run_with(&["--json"]).exit(0).json();
        let squeezed = |text: &str| text.replace([' ', '\n'], "");
        assert_eq!(squeezed(summary["answer"].as_str().unwrap()), squeezed(answer));
        assert_eq!(
            [&summary["usage"]["prompt_tokens"], &summary["usage"]["completion_tokens"]],
            tokens
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn captured_calls_are_run_and_sent_back_well_formed() {
    let yaml = "task: Weather?\ntools: {weather: {parameters: {}, template: '{{ args }}'}}\nagents: {A: {grounding: warn, tools: [weather]}}\nflow: {agent: A}";
    let field = |name: &str, key: &str| {
        let body: Value = shared(&format!("lmstudio-captures/{name}")).parse().unwrap();
        (key.to_owned(), body["choices"][0]["message"][key].as_str().unwrap().to_owned())
    };
    let last = "gpt-oss-reply-after-tool.json";
    let borrowed = [
        field(last, "content"),
        field("gpt-oss-tool-call.json", "reasoning"),
        field("qwen-tool-call.json", "reasoning_content"),
    ];
    // The recording client had declared its tool under an empty name.
    let unnamed = shared("lmstudio-captures/gpt-oss-tool-call.json");
    let named = raw(200, unnamed.replace(r#""name": """#, r#""name": "weather""#));
    let test = Test::new(yaml).replies([
        named,
        capture("qwen-tool-call.json"),
        capture("qwen-streamed-tool-call.sse"),
        capture(last),
    ]);
    insta::assert_snapshot!(transcript(&test, &test.run().exit(0), &borrowed));
}

#[test]
#[ignore = "needs ../shared"]
fn captured_failures_are_told_with_their_cure() {
    let failing = |name: &'static str| Test::new(ONE_AGENT).model(move |_| capture(name)).run();
    failing("error-400-model-not-found.json").exit(4).calls(1).stderr_has("set `model`");
    failing("error-400-no-models-loaded.json").exit(4).calls(1).stderr_has("No models loaded");
    failing("error-400-context-overflow.json").exit(2).stderr_has("larger context length");
    failing("wrong-model-answered.json")
        .exit(0)
        .stderr_has("`google/gemma-3-1b` answered in place of `scripted`");
}

#[test]
#[ignore = "needs ../shared"]
fn the_captured_list_gives_the_loaded_window_and_not_the_maximum() {
    let test = Test::new(ONE_AGENT)
        .env("OPENAI_MODEL", "google/gemma-3-1b")
        .route("/api/v1/models", capture("api-v1-models.json"));
    let ran = test
        .then([text("hi")])
        .run_with(&["--set", "agents.A.max_tokens=14000"])
        .exit(0)
        .never_shows("warning");
    assert!((4000..4096).contains(&ran.chats[0].body["max_tokens"].as_u64().unwrap()));
}
