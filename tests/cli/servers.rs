//! How model servers bend the wire, fail and refuse.

use crate::support::*;

fn agent(replies: impl IntoIterator<Item = Response>) -> Test {
    Test::new(ONE_AGENT).replies(replies)
}

fn loaded_with(window: u64) -> Response {
    let instance = json!({"id": "scripted", "config": {"context_length": window}});
    raw(200, json!({"models": [{"key": "scripted", "max_context_length": 131_072, "loaded_instances": [instance]}]}).to_string())
}

/// Refuses a request of more than `window` tokens, at four bytes a token.
fn small_window(window: usize) -> Test {
    tokyo::with(move |request| {
        let tokens = request.text().len() / 4;
        let refusal = format!(
            "request ({tokens} tokens) exceeds the available context size ({window} tokens), try increasing it"
        );
        let is_long = request.messages().iter().any(|message| message["role"] == "tool");
        if tokens > window {
            Some(error(400, &refusal))
        } else {
            is_long.then(|| text(&"Many words. ".repeat(150)))
        }
    })
}

#[test]
fn a_bent_reply_with_one_meaning_is_read() {
    for reply in [
        raw(200, r#"{"choices": [{"message": {"content": "hi", "tool_calls": null}}]}"#),
        raw(
            200,
            r#"{"choices": [{"message": {"content": [{"type": "text", "text": "hi"}], "tool_calls": [{}]}}], "usage": "?"}"#,
        ),
        raw(
            200,
            ": ping\r\n\r\ndata:{\"choices\":[{\"delta\":{\"content\":\"hi\"}}]}\r\n\r\ndata: [DONE]",
        ),
        events(&[
            json!({"choices": []}),
            json!({"choices": [{"content_filter_results": {}}]}),
            delta(json!({"content": "hi"}), Some("stop")),
        ]),
        text("<think>Shall I say bye?</think>\n\nhi"),
        text(
            "<|channel|>analysis<|message|>bye?<|end|><|start|>assistant<|channel|>final<|message|>hi",
        ),
        message(json!({"content": "hi", "reasoning_content": "bye?"}), "stop"),
    ] {
        agent([reply]).run().exit(0).stdout("hi\n");
    }
}

#[test]
fn a_passing_failure_is_retried_and_its_half_reply_dropped() {
    let half = delta(json!({"content": "half"}), None);
    for failure in [
        error(503, "Loading model").header("Retry-After", "0"),
        error(429, "Slow down").header("retry-after-ms", "5"),
        error(500, "error parsing tool call: raw="),
        text(&"half ".repeat(99)).cut(),
        events(std::slice::from_ref(&half)),
        raw(
            200,
            format!(
                "data: {half}\n\nevent: error\ndata: {{\"error\": {{\"message\": \"The model has crashed\"}}}}\n\n"
            ),
        ),
        raw(200, r#"{"error": "The model has crashed"}"#),
    ] {
        agent([failure, text("whole")]).run().exit(0).stdout("whole\n").stderr_has("retrying in");
    }
}

#[test]
fn retries_end_after_six() {
    agent(vec![error(503, "busy").header("Retry-After", "0"); 7])
        .run()
        .exit(4)
        .stderr_has("gave up after 6 retries");
}

#[test]
fn a_lasting_failure_ends_at_once_with_the_servers_words_and_the_cure() {
    for (failure, words, cure) in [
        (error(401, "Incorrect API key provided"), "Incorrect API key", "check `api_key`"),
        (error(404, "model 'x' not found"), "model 'x' not found", "set `model`"),
        (
            raw(200, r#"{"error": "Unexpected endpoint or method. (POST /chat/completions)"}"#),
            "Unexpected endpoint",
            "/v1",
        ),
        (error(500, "Jinja Exception: no"), "Jinja Exception", "chat template"),
        (
            message(json!({"content": "so"}), "content_filter"),
            "content_filter",
            "content filter stopped it",
        ),
        (
            raw(429, r#"{"error": {"message": "Pay up", "code": "insufficient_quota"}}"#),
            "Pay up",
            "billing",
        ),
        (error(429, "Tomorrow").header("Retry-After", "86400"), "Tomorrow", "two minutes at most"),
        (raw(200, "<html>Sign in</html>"), "Sign in", "check `base_url`"),
    ] {
        agent([failure]).run().exit(4).stdout("").stderr_has(words).stderr_has(cure);
    }
}

#[test]
fn no_server_says_how_to_start_one_or_to_replay() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let test = agent([]).env("OPENAI_BASE_URL", &format!("http://{closed}/v1"));
    test.run()
        .exit(4)
        .stderr_has("lms server start")
        .stderr_has("--replay")
        .never_shows("retrying");
}

#[test]
fn the_caps_name_is_switched_when_refused() {
    let ran = agent([
        error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        text("hi"),
    ])
    .run()
    .exit(0);
    assert_eq!(
        [&ran.chats[1].body["max_completion_tokens"], &ran.chats[1].body["max_tokens"]],
        [&json!(2000), &Value::Null]
    );
}

#[test]
fn the_teams_roles_always_alternate() {
    for request in tokyo::answers(&tokyo::with(|_| None)).chats {
        let roles: Vec<_> =
            request.messages().iter().map(|message| message["role"].as_str().unwrap()).collect();
        assert!(
            roles.windows(2).all(|pair| pair[0] != pair[1] && pair[1] != "system"),
            "{roles:?}"
        );
        assert!(roles[0] == "system" && roles.last() != Some(&"assistant"), "{roles:?}");
    }
}

#[test]
fn a_providers_message_is_merged_once_the_server_insists() {
    let yaml = "task: Hi.\ncontext: {c: {add: {messages: [{role: user, content: Be kind.}]}}}
agents: {A: {instructions: Be brief., context: [c]}}\nflow: {agent: A}";
    let ran = Test::new(yaml)
        .replies([error(400, "Conversation roles must alternate"), text("hi")])
        .run()
        .exit(0);
    assert_eq!(
        ran.chats.iter().map(|request| request.messages().len()).collect::<Vec<_>>(),
        [3, 2]
    );
}

#[test]
fn reasoning_goes_back_during_a_tool_loop_under_its_own_name() {
    let asks = json!({"content": "\n\n", "reasoning": "I need the time.", "tool_calls": [{"id": 7, "function": {"name": "GetDateTime"}}]});
    let yaml = "task: When?\ntools: {GetDateTime: {template: noon}}
agents: {A: {instructions: Be brief., tools: [GetDateTime]}}\nflow: {agent: A}";
    let ran = Test::new(yaml).replies([message(asks, "tool_calls"), text("noon")]).run().exit(0);
    let call = json!({"id": "7", "type": "function", "function": {"name": "GetDateTime", "arguments": "{}"}});
    assert_eq!(
        ran.chats[1].messages()[2],
        json!({"role": "assistant", "content": "", "tool_calls": [call], "reasoning": "I need the time."})
    );
}

#[test]
fn the_cap_is_lowered_to_the_loaded_window() {
    let ran = agent([text("hi")]).route("/api/v1/models", loaded_with(512)).run().exit(0);
    assert!((128..512).contains(&ran.chats[0].body["max_tokens"].as_u64().unwrap()));
}

#[test]
fn a_small_window_keeps_the_task_and_the_facts() {
    for test in [small_window(900), small_window(900).route("/api/v1/models", loaded_with(900))] {
        let ran = tokyo::answers(&test).stderr_has("window of 900 tokens");
        let last = ran.chats.len() - 1;
        ran.sent(last, "東京駅の周辺にいます").sent(last, "最高24℃").sent(last, "上野公園");
    }
}

#[test]
fn a_task_that_cannot_fit_names_both_sizes() {
    let refusal =
        error(400, "request (9000 tokens) exceeds the available context size (512 tokens)");
    agent([])
        .model(move |_| refusal.clone())
        .run()
        .exit(2)
        .stderr_has("about 9000 tokens")
        .stderr_has("window is 512");
}

#[test]
fn a_result_cut_before_it_is_read_is_exit_3() {
    let yaml = "task: Read.\ntools: {t: {template: \"{{ 'word ' * 2000 }}\"}}\nagents: {A: {tools: [t]}}\nflow: {agent: A}";
    let test = Test::new(yaml)
        .route("/api/v1/models", loaded_with(600))
        .replies([call("t", json!({})), text("read")]);
    test.run().exit(3).sent(1, "[…]").stderr_has("cut before A read it");
}

#[test]
fn a_reply_past_its_limits_is_refused_by_name() {
    agent([calls(&vec![("t", json!({})); 129])]).run().exit(4).stderr_has("128 tool calls");
    agent([raw(200, vec![b' '; 17 << 20])]).run().exit(4).stderr_has("16 MiB");
}

#[test]
fn a_stream_is_neither_doubled_nor_taken_for_finished() {
    let again = json!({"choices": [{"message": {"content": "hi"}, "finish_reason": "stop"}]});
    agent([events(&[delta(json!({"content": "hi"}), None), again])]).run().exit(0).stdout("hi\n");
    agent([events(&[delta(json!({"content": "half"}), Some("null"))]), text("hi")])
        .run()
        .exit(0)
        .stdout("hi\n");
    agent([text("<think>a</think>\n<think>b</think>hi<|end|><|start|>assistant<|channel|>commentary<|message|>Done.")]).run().stdout("hi\n");
}

#[test]
fn a_refusal_that_quotes_the_request_is_about_what_it_names_first() {
    let refusal =
        error(400, "response_format is not supported; got model, max_tokens, stream_options");
    let ran = agent([refusal, text("1")])
        .run_with(&["--set", "agents.A.output_schema={type: integer, maximum: 9}"])
        .exit(0);
    assert!(ran.chats[1].body.get("response_format").is_none());
}

#[test]
fn long_reasoning_gives_way_to_a_tools_result() {
    let asks = json!({"reasoning": "Let me think. ".repeat(400), "tool_calls": [{"function": {"name": "t"}}]});
    let yaml = "task: Read.\ntools: {t: {template: \"{{ 'word ' * 60 }}\"}}\nagents: {A: {tools: [t]}}\nflow: {agent: A}";
    Test::new(yaml)
        .route("/api/v1/models", loaded_with(600))
        .replies([message(asks, "tool_calls"), text("read")])
        .run()
        .exit(0)
        .withheld(1, "[…]");
}

#[test]
fn an_answer_in_place_of_a_model_that_the_server_lacks_falls_short() {
    let mut chunk = delta(json!({"content": "hi"}), Some("stop"));
    chunk["model"] = "scripted".into();
    let asking = || agent([events(std::slice::from_ref(&chunk))]).env("OPENAI_MODEL", "wanted");
    let listing = asking().route("/api/v1/models", loaded_with(8192));
    listing.run().exit(3).stderr_has("set `model` to `scripted`");
    asking().run().exit(0).stderr_has("answered in place of `wanted`");
}
