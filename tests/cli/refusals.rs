//! Requests that a server refuses, and the plainer ones that follow.

use crate::support::*;

const WEATHER: &str = r#"
task: Is it wet?
tools:
  clock: {template: noon}
  weather:
    parameters: {properties: {city: {type: string, pattern: "[A-Z]"}}, required: [city]}
    template: rain in {{ args.city }}
agents: {A: {grounding: warn, tools: [clock, weather]}}
flow: {agent: A}
"#;

fn weather(replies: impl IntoIterator<Item = Response>) -> Test {
    Test::new(WEATHER).replies(replies)
}

fn oslo() -> Response {
    call("weather", json!({"city": "Oslo"}))
}

fn oslo_with(mut fields: Value) -> Response {
    fields["tool_calls"] =
        json!([{"function": {"name": "weather", "arguments": {"city": "Oslo"}}}]);
    message(fields, "tool_calls")
}

fn roles(request: &Request) -> Vec<&str> {
    request.messages().iter().map(|message| message["role"].as_str().unwrap()).collect()
}

#[test]
fn calls_are_respelt_for_a_strict_template_and_stay_so() {
    let ran = weather([
        calls(&[("weather", json!({"city": "Oslo"})), ("weather", json!({"city": "Rome"}))]),
        error(404, "Tool call IDs should be alphanumeric strings with length 9!"),
        error(500, "Jinja Exception: This model only supports single tool-calls at once!"),
        call("clock", json!({})),
        text("rain"),
    ])
    .run()
    .exit(0);
    let last = &ran.chats[4];
    assert_eq!(
        roles(last),
        ["user", "assistant", "tool", "assistant", "tool", "assistant", "tool"]
    );
    for (serial, pair) in last.messages()[1..].chunks(2).enumerate() {
        let id = json!(format!("call0000{serial}"));
        assert_eq!([&pair[0]["tool_calls"][0]["id"], &pair[1]["tool_call_id"]], [&id; 2]);
    }
}

#[test]
fn a_shortened_history_gets_a_users_message_first() {
    let yaml = "context: {short: {replace: {messages: '{{ context.messages[-2:] }}'}}}\nagents: {A: {context: [short]}}\nflow: {agent: A}";
    let test =
        Test::new(yaml).replies([text("One."), error(500, "roles must alternate"), text("Two.")]);
    let ran = test.piping("a\nb\n", &["chat", "team.yaml"]).exit(0).sent(2, "One.");
    assert_eq!(roles(&ran.chats[2]), ["user", "assistant", "user"]);
}

#[test]
fn refused_parameters_are_sent_plainer_and_still_checked() {
    let refusal = error(400, "Pattern must start with '^' and end with '$'");
    let ran = weather([refusal, call("weather", json!({"city": "oslo"})), oslo(), text("rain")])
        .run()
        .exit(0)
        .sent(2, "[A-Z]");
    let city = &ran.chats[1].body["tools"][1]["function"]["parameters"]["properties"]["city"];
    assert_eq!(*city, json!({"type": "string"}));
}

#[test]
fn parameters_that_are_refused_in_any_form_name_their_tool() {
    for said in ["failed to parse grammar", "Invalid value at tools[1]", "Bad schema for 'weather'"]
    {
        weather(vec![error(400, said); 2]).run().exit(4).stderr_has("of the tool `weather`");
    }
}

#[test]
fn tools_go_without_reasoning_once_the_server_insists() {
    let said =
        "Function tools with reasoning_effort are not supported; set reasoning_effort to 'none'.";
    let ran = weather([error(400, said), oslo(), text("rain")]).run().exit(0);
    let efforts: Vec<_> =
        ran.chats.iter().map(|chat| chat.body["reasoning_effort"].as_str()).collect();
    assert_eq!(efforts, [None, Some("none"), Some("none")]);
    ran.stderr_has("warning: `scripted` takes tools only with `reasoning_effort: none`");
}

#[test]
fn earlier_reasoning_goes_back_to_a_server_that_wants_it() {
    let refusal = || {
        error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    };
    let test = weather([oslo_with(json!({"reasoning_content": "Look."})), text("rain"), refusal()]);
    test.then([call("clock", json!({})), refusal(), text("noon")]);
    let ran = test.piping("a\nb\n", &["chat", "team.yaml"]).exit(0);
    let sent = |chat: usize| -> Vec<_> {
        let calls = ran.chats[chat].messages().iter().filter(|one| one["tool_calls"].is_array());
        calls.map(|message| message["reasoning_content"].as_str()).collect()
    };
    assert_eq!([sent(2), sent(5)], [vec![None], vec![Some("Look."), Some("")]]);
}

#[test]
fn a_providers_fields_go_back_until_they_are_refused() {
    let blocks = json!([{"type": "thinking", "thinking": "Look.", "signature": "c2ln"}]);
    let refusal = error(422, "messages.1.thinking_blocks: Extra inputs are not permitted");
    let ran = weather([oslo_with(json!({"thinking_blocks": blocks})), refusal, text("rain")])
        .run()
        .exit(0);
    let sent = [1, 2].map(|chat| &ran.chats[chat].messages()[1]["thinking_blocks"]);
    assert_eq!(sent, [&blocks, &Value::Null]);
}

#[test]
fn a_request_that_is_too_large_for_its_cap_gets_a_lower_one() {
    for (status, said, cap) in [
        (413, "Request too large on tokens per minute (TPM): Limit 8000, Requested 14010", 7990),
        (429, "Request too large on tokens per min (TPM): Limit 8000, Requested 14010.", 7990),
        (400, "max_tokens is too large: 14000. This model supports at most 4000 tokens", 4000),
        (400, "`max_tokens` must be less than or equal to `8192`", 8192),
        (400, "This is over the context length.", 4096),
    ] {
        let test = Test::new(ONE_AGENT).replies([error(status, said), text("hi")]);
        let ran = test.run_with(&["--set", "agents.A.max_tokens=14000"]).exit(0);
        assert_eq!(ran.chats[1].body["max_tokens"], cap, "{said}");
    }
}

#[test]
fn a_cap_that_was_reached_is_not_taken_for_a_wrong_name() {
    let said = "Could not finish the message because max_tokens or model output limit was reached.";
    weather([error(400, said)]).run().exit(4).stderr_has("did not end within `max_tokens`");
}

#[test]
fn a_quota_for_one_minute_and_a_model_that_loads_are_waited_out() {
    let quota = error(429, "You exceeded your current quota. Please retry in 0.007s.");
    weather([quota, text("hi")]).run().exit(0).stderr_has("retrying in 0.0s");
    let loading = error(503, "Loading model").header("Retry-After", "0");
    weather(vec![loading; 7]).then([text("hi")]).run().exit(0);
}

#[test]
fn a_window_that_is_overrun_without_a_clear_word_is_named() {
    let long = |replies: Response| {
        let test = Test::new(WEATHER).model(move |_| replies.clone());
        test.run_with(&["--task", &"word ".repeat(3000)])
    };
    long(text("")).exit(3).stderr_has("over the model's window");
    long(error(500, "no user query found in messages")).exit(2).stderr_has("larger context length");
}

#[test]
fn tools_that_fill_the_window_are_blamed() {
    let description = format!("tools.clock.description={}", "word ".repeat(3000));
    weather([])
        .run_with(&["--set", &description, "--set", "models.default.context_length=1024"])
        .exit(2)
        .stderr_has("list fewer tools: its 2 take about");
}

#[test]
fn half_an_emoji_costs_one_character() {
    let body = r#"{"choices": [{"message": {"content": "a\ud83d b"}, "finish_reason": "stop"}]}"#;
    for reply in [raw(200, body), raw(200, format!("data: {body}\n\n"))] {
        weather([reply]).run().exit(0).stdout("a\u{fffd} b\n");
    }
}

#[test]
fn a_server_without_tls_is_not_called_absent() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut open = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let _ = std::io::Write::write_all(&mut stream, b"HTTP/1.1 400 Bad Request\r\n\r\n");
            open.push(stream);
        }
    });
    weather([]).env("OPENAI_BASE_URL", &url).run().exit(4).stderr_has("does not speak TLS");
}
