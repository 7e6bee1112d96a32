//! `runner serve`, as a model for chat clients.

use crate::support::served::Served;
use crate::support::*;

const CHAT: &str = "POST /v1/chat/completions";

/// The roles take turns, starting with the user's.
fn conversation(texts: &[&str]) -> Value {
    let roles = ["user", "assistant"].iter().cycle();
    let messages = roles.zip(texts).map(|(role, text)| json!({"role": role, "content": text}));
    json!({"model": "team", "messages": messages.collect::<Vec<_>>()})
}

fn with(mut request: Value, field: &str, value: Value) -> Value {
    request[field] = value;
    request
}

fn post(served: &Served, request: &Value) -> (u16, Value) {
    let (status, body) = served.http(CHAT, &[], &request.to_string());
    (status, body.parse().expect(&body))
}

#[track_caller]
fn reply(served: &Served, texts: &[&str]) -> String {
    let (_, body) = post(served, &conversation(texts));
    body["choices"][0]["message"]["content"].as_str().unwrap_or_else(|| panic!("{body}")).into()
}

fn chunks(served: &Served, request: Value) -> Vec<Value> {
    let (_, body) = served.http(CHAT, &[], &with(request, "stream", json!(true)).to_string());
    let data = body.strip_suffix("data: [DONE]\n\n").expect(&body).lines();
    data.filter_map(|line| Some(line.strip_prefix("data: ")?.parse().unwrap())).collect()
}

fn joined(chunks: &[Value], field: &str) -> String {
    chunks.iter().filter_map(|chunk| chunk["choices"][0]["delta"][field].as_str()).collect()
}

/// One of Open WebUI's own requests, which asks for `form` to be filled in from `chat`.
fn framed(form: &str, chat: &str) -> String {
    let chat = format!("<chat_history>\n{chat}\n</chat_history>");
    format!("### Task:\nAny words.\n### Output:\n{form}\n### Chat History:\n{chat}")
}

#[test]
fn the_last_message_is_the_task_and_the_run_replays() {
    let test = Test::new(ONE_AGENT).model(|request| text(&request.text()));
    let served = test.serve(&[]);
    let models: Value = served.http("GET /v1/models", &[], "").1.parse().unwrap();
    assert_eq!(models["data"][0]["id"], "team");

    let (status, body) = post(
        &served,
        &json!({"tools": [], "messages": [
            {"role": "system", "content": "Use metric units."},
            {"role": "user", "content": "I am Ann."},
            {"role": "assistant", "content": "Hi."},
            {"role": "user", "content": [{"type": "text", "text": "Who am I?"}]},
        ]}),
    );
    let seen = "Be brief.\nUse metric units.\n\nI am Ann.\nHi.\nWho am I?";
    assert_eq!((status, &body["choices"][0]["message"]["content"]), (200, &json!(seen)));
    test.runner(&["test", body["runner"]["journal"].as_str().unwrap()]).exit(0);
}

#[test]
fn a_stream_shows_progress_as_reasoning_and_then_the_answer() {
    let test = tokyo::with(|_| None);
    let request =
        with(conversation(&["東京の午後は?"]), "stream_options", json!({"include_usage": true}));
    let chunks = chunks(&test.serve(&[]), request);
    assert!(joined(&chunks, "reasoning_content").contains("calling get_date_time\n"));
    assert_eq!(joined(&chunks, "content"), tokyo::ANSWER);
    let [.., last, usage] = &chunks[..] else { panic!("{chunks:?}") };
    assert_eq!(last["choices"][0]["finish_reason"], "stop");
    assert!(usage["usage"]["total_tokens"].as_u64() > Some(0));
}

#[test]
fn what_is_amiss_stands_in_the_text() {
    let test = Test::new("agents: {A: {expect: ['{{ false }}']}}\nflow: {agent: A}")
        .model(|_| text("guess"));
    let said = reply(&test.serve(&[]), &["Go."]);
    assert!(said.starts_with("The answer is incomplete") && said.ends_with("\n\nguess"), "{said}");

    let test = Test::new(
        "tools: {t: {template: sunny}}\nagents: {A: {grounding: warn, tools: [t]}}\nflow: {agent: A}",
    );
    test.then([call("t", json!({})), text("It is 31°C.")]);
    let said = reply(&test.serve(&[]), &["Was it 20°C?", "It was 31°C.", "And now?"]);
    assert!(
        said.starts_with("The run answered, with warnings") && said.matches("31°C").count() == 2,
        "{said}"
    );
}

#[test]
fn a_failed_model_server_is_an_error_streamed_or_not() {
    let test = Test::new(ONE_AGENT).model(|_| error(401, "wrong key"));
    let served = test.serve(&[]);
    let (status, whole) = post(&served, &conversation(&["Go."]));
    assert_eq!(status, 502);
    for body in [&whole, chunks(&served, conversation(&["Go."])).last().unwrap()] {
        assert!(body["error"]["message"].as_str().unwrap().contains("wrong key"), "{body}");
    }
}

#[test]
fn a_bad_request_is_refused_by_name_in_openais_shape() {
    let test = Test::new(&format!("inputs: {{n: {{type: integer, default: 1}}}}\n{ONE_AGENT}"));
    let served = test.serve(&[]);
    let hello = |field, value| with(conversation(&["Hello"]), field, value);
    let only = |message| json!({"messages": [message]});
    for (request, words) in [
        (hello("function_call", json!({"name": "f"})), "`function_call`"),
        (hello("tool_choice", json!("required")), "`tool_choice`"),
        (hello("n", json!(2)), "`n` must be 1"),
        (hello("response_format", json!({"type": "json_object"})), "`response_format`"),
        (hello("stream", json!("yes")), "`stream` must be"),
        (with(hello("inputs", json!({"n": "two"})), "stream", json!(true)), "`n` does not fit"),
        (conversation(&[]), "must end with one from the user"),
        (conversation(&["Hello", "Hi"]), "must end with one from the user"),
        (json!({"messages": "Hello"}), "`messages` must be a list"),
        (only(json!(7)), "`messages[0].role`"),
        (only(json!({"role": "critic", "content": "x"})), "`messages[0].role`"),
        (only(json!({"role": "user", "content": [{"type": "image_url"}]})), "pictures"),
        (json!([]), "not a JSON object"),
    ] {
        let (status, body) = post(&served, &request);
        assert_eq!(
            (status, &body["error"]["type"]),
            (400, &json!("invalid_request_error")),
            "{request}"
        );
        assert!(body["error"]["message"].as_str().unwrap().contains(words), "{body}");
    }
    for (request, header, expected) in [
        (CHAT, ("Content-Length", "4194305"), 413),
        (CHAT, ("Origin", "https://page.example"), 403),
        ("GET /v1/chat/completions", ("Accept", "*/*"), 405),
        ("POST /v1/embeddings", ("Accept", "*/*"), 404),
        ("POST /chat/completions", ("Accept", "*/*"), 404),
    ] {
        let (status, body) = served.http(request, &[header], "");
        assert!(
            status == expected && body.starts_with(r#"{"error":{"message":"#),
            "{status} {body}"
        );
    }
    assert_eq!(test.server.chats_so_far(), 0);
}

#[test]
fn a_long_message_within_the_limit_is_taken() {
    let yaml = "tools: {t: {template: '{{ task | length }}'}}\nflow: {steps: [{tool: t}]}";
    assert_eq!(reply(&Test::new(yaml).serve(&[]), &[&"x".repeat(3_000_000)]), "3000000");
}

#[test]
fn a_client_that_hangs_up_cancels_its_run() {
    for is_streamed in [false, true] {
        let test = Test::new(ONE_AGENT).replies([silence()]).model(|_| text("free"));
        let served = test.serve(&["--jobs", "1"]);
        let slow = with(conversation(&["Slow."]), "stream", json!(is_streamed));
        let connection = served.open(CHAT, &[], &slow.to_string());
        wait_until("the model is called", || test.server.chats_so_far() == 1);
        assert_eq!(post(&served, &conversation(&["Next."])).0, 429);
        drop(connection);
        wait_until("its job is free", || post(&served, &conversation(&["Next."])).0 == 200);
    }
}

#[test]
fn a_question_is_answered_by_the_next_message_even_after_a_restart() {
    let test = Test::new(
        "tools: {city: {ask: {question: Which city?}}, next: {ask: {question: Which city?}}}
flow: {steps: [{id: city, tool: city}, {id: next, tool: next}]}
answer: '{{ steps.city.answer }} and {{ steps.next.answer }}'",
    );
    let first = reply(&test.serve(&[]), &["Plan."]);
    assert!(first.starts_with("Which city?"), "{first}");
    let served = test.serve(&[]);
    let second = reply(&served, &["Plan.", &first, "Nara"]);
    assert!(reply(&served, &["Plan.", &first, "Kobe"]).contains("no longer open"));
    assert_eq!(reply(&served, &["Plan.", &first, "Nara", &second, "Ise"]), "Nara and Ise");
}

#[test]
fn a_clients_own_chores_do_not_run_the_team() {
    let test = Test::new(ONE_AGENT).model(|_| text("by the team"));
    let served = test.serve(&[]);
    let naming = "Please generate a four to five word title summarizing our conversation.";
    assert_eq!(reply(&served, &["Rain in Nara?", "No.", naming]), "Rain in Nara?");
    for (form, filled) in [
        (r#"JSON format: { "title": "a few words" }"#, r#"{"title":"Rain in Nara?"}"#),
        (r#"JSON format: { "tags": ["one", "two"] }"#, r#"{"tags":[]}"#),
        (r#"JSON format: { "follow_ups": ["And then?"] }"#, r#"{"follow_ups":[]}"#),
        ("Only this:\n{\n  \"queries\": [\"one\"]\n}", r#"{"queries":[]}"#),
    ] {
        assert_eq!(reply(&served, &[&framed(form, "USER: Rain in Nara?\nASSISTANT: No.")]), filled);
    }
    assert_eq!(test.server.chats_so_far(), 0);
    for task in [
        "Write a title for my post on chat apps.",
        "### Task:\nName my essay.\n### Output:\n{ \"title\": \"its name\" }",
    ] {
        assert_eq!(reply(&served, &[task]), "by the team");
    }
}

/// The requests of Open WebUI 0.12, in their order: the title comes before the first reply, each
/// message is streamed with tools that the person never chose, and suggestions follow each reply.
#[test]
fn a_chat_in_open_webui_runs_the_team_once_for_each_message() {
    let test = Test::new(ONE_AGENT).model(|request| text(&format!("On: {}", request.last())));
    let served = test.serve(&[]);
    let chore = |form| {
        let request = conversation(&[&framed(form, "USER: To Nara.\nASSISTANT: ")]);
        let request = with(with(request, "stream", json!(false)), "max_tokens", json!(1000));
        post(&served, &request).1["choices"][0]["message"]["content"].take()
    };
    assert_eq!(chore(r#"{ "title": "a name" }"#), r#"{"title":"To Nara."}"#);
    let said = ["To Nara.", "On: To Nara.", "By train?", "On: By train?", "When?", "On: When?"];
    for end in [1, 3, 5] {
        let tools = json!([{"type": "function", "function": {"name": "notes", "parameters": {}}}]);
        let request = with(conversation(&said[..end]), "tools", tools);
        assert_eq!(joined(&chunks(&served, request), "content"), said[end]);
        assert_eq!(chore(r#"{ "follow_ups": ["More?"] }"#), r#"{"follow_ups":[]}"#);
    }
    assert_eq!(test.server.chats_so_far(), 3);
}

#[test]
fn the_warnings_of_an_earlier_reply_are_not_shown_to_the_model() {
    let yaml = "tools: {t: {template: x}}
flow: {steps: [{each: [], tool: t}, {stop: '{{ history[-1].content if history else task }}'}]}";
    let test = Test::new(yaml);
    let served = test.serve(&[]);
    let first = reply(&served, &["Hello."]);
    assert!(first.contains("with warnings"), "{first}");
    assert_eq!(reply(&served, &["Hello.", &first, "Again."]), first);
}

#[test]
fn tools_that_a_client_offers_or_has_called_are_passed_over() {
    let test = Test::new(ONE_AGENT).model(|request| text(&request.text()));
    let made =
        json!({"id": "1", "type": "function", "function": {"name": "clock", "arguments": "{}"}});
    let request = json!({
        "model": "team",
        "tools": [{"type": "function", "function": {"name": "clock", "parameters": {"type": "object"}}}],
        "messages": [
            {"role": "user", "content": "How late?"},
            {"role": "assistant", "content": null, "tool_calls": [made]},
            {"role": "tool", "tool_call_id": "1", "content": "12:00"},
            {"role": "assistant", "content": "Noon."},
            {"role": "user", "content": "Lunch?"},
        ],
    });
    let said = joined(&chunks(&test.serve(&[]), request), "content");
    assert_eq!(said, "Be brief.\nHow late?\nNoon.\nLunch?");
}

#[test]
fn a_request_that_its_client_sends_again_goes_on_with_its_run() {
    let yaml = "agents: {A: {}}\ntools: {send: {http: {method: POST, url: '${SHOP}/send'}}}
flow: {steps: [{tool: send}, {agent: A}]}";
    let test = Test::new(yaml).env("SHOP", "SERVER").route("/send", raw(200, "sent"));
    let test = test.replies([silence()]).model(|_| text("It is sent."));
    let (served, body) = (test.serve(&[]), conversation(&["Send it."]).to_string());
    let numbered = |number| [("x-stainless-retry-count", number)];
    let sent = || test.server.take_requests().iter().filter(|it| it.path == "/send").count();

    let given_up = served.open(CHAT, &numbered("0"), &body);
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    drop(given_up);
    for number in ["1", "2"] {
        assert!(served.http(CHAT, &numbered(number), &body).1.contains("It is sent."));
    }
    assert_eq!((test.server.chats_so_far(), sent()), (2, 1));
    served.http(CHAT, &numbered("0"), &body);
    assert_eq!(sent(), 1);
}

#[test]
fn any_warning_stands_in_the_text_and_a_task_that_is_too_long_is_the_clients_mistake() {
    let yaml = "agents: {A: {}}\nmodels: {default: {context_length: 1024}}
flow: {steps: [{each: [], agent: A}, {agent: A}]}";
    let test = Test::new(yaml).model(|_| text("Done."));
    let served = test.serve(&[]);
    let said = reply(&served, &["Go."]);
    assert!(said.contains("`each` has no items") && said.ends_with("Done."), "{said}");
    assert_eq!(post(&served, &conversation(&[&"word ".repeat(3000)])).0, 400);
}
