//! Where code decides against a weak model.

use crate::support::tokyo::{answers, is_answer, is_ledger, next_speaker, once, tool, with};
use crate::support::*;

const NATIVE: &str = "models.default.tool_calls=native";

fn is_weather(request: &Request) -> bool {
    tool(request) == Some("get_weather_forecast")
}

fn has_result(request: &Request) -> bool {
    request.messages().iter().any(|message| message["role"] == "tool")
}

/// Every ledger is right, and written as `bend` leaves it.
fn ledgers(bend: impl Fn(&Request, String) -> Response + Send + Sync + 'static) -> Test {
    with(move |request| {
        let speaker = next_speaker(request);
        is_ledger(request).then(|| {
            bend(request, ledger_json(speaker.is_none(), true, speaker.unwrap_or("")).to_string())
        })
    })
}

fn has_schema(request: &Request) -> bool {
    request.body.get("response_format").is_some()
}

#[test]
fn satisfied_too_early_sends_for_the_missing_facts() {
    answers(&with(|request| is_ledger(request).then(satisfied)))
        .stderr_has("the round goes to WeatherAgent (the manager is satisfied");
}

#[test]
fn a_stall_with_a_fact_missing_sends_for_it() {
    answers(&once(is_ledger, stalled("LocalGuideAgent")))
        .stderr_has("the round goes to TimeAgent (the team has stalled");
}

#[test]
fn the_last_rounds_go_to_the_missing_facts() {
    let test = with(|request| is_ledger(request).then(|| ledger("TimeAgent")))
        .env("MAGENTIC_MAX_ROUNDS", "3");
    test.run()
        .exit(3)
        .stdout_has("24℃")
        .stderr_has("the rounds are running out")
        .never_shows("required fact");
}

#[test]
fn an_invented_reply_is_thrown_away_and_the_tool_demanded() {
    let test = with(|request| {
        (is_weather(request) && !has_result(request) && request.body["tool_choice"] != "required")
            .then(|| text("Snow, 99℃."))
    });
    let ran = test.run_with(&["--set", NATIVE]).exit(0).stderr_has("must call a tool");
    assert!(ran.chats.iter().all(|request| !request.text().contains("Snow")));
}

#[test]
fn runner_calls_the_tool_for_an_agent_that_never_does() {
    let test = with(|request| {
        (tool(request).is_some() && !has_result(request)).then(|| text("I just know."))
    });
    let ran = answers(&test).stderr_has("runner calls get_weather_forecast for WeatherAgent");
    assert_eq!(ran.chats.iter().filter(|request| tool(request).is_some()).count(), 1);

    let ran = test.run_with(&["--set", NATIVE]).exit(0);
    assert_eq!(ran.stderr.matches("must call a tool").count(), 1, "words are not tried again");
}

#[test]
fn an_unknown_city_gets_no_other_citys_weather() {
    let honest = "福岡の情報はありません。";
    let test = with(move |request| {
        match (tool(request), request.messages().iter().filter(|m| m["role"] == "tool").count()) {
            (None, _) => is_answer(request).then(|| {
                text(if request.last().contains("which no tool gave") {
                    honest
                } else {
                    tokyo::ANSWER
                })
            }),
            (Some("get_date_time"), _) => None,
            (Some(tool), 0) => Some(call(tool, json!({"city": "福岡"}))),
            (Some(tool), 1) => Some(call(tool, json!({"city": "東京"}))),
            _ => Some(text("It is 24℃.")),
        }
    });
    let ran = test
        .run_with(&["福岡の天気は？", "--set", "agents.Manager.grounding=warn"])
        .exit(3)
        .stdout(&format!("{honest}\n"))
        .stderr_has("`weather` is missing: 福岡の情報はありません");
    let mut managers = ran.chats.iter().filter(|request| is_ledger(request));
    assert!(managers.all(|request| !request.text().contains("24℃")));
    let question = ran.chats.iter().find(|request| is_answer(request)).unwrap().last();
    assert!(question.contains("There is no data for: weather, city_highlights"), "{question}");

    let checked =
        test.run_with(&["福岡の天気は？"]).exit(3).stdout_has("見つかりませんでした: weather");
    assert!(!checked.stdout.contains("24℃"), "{checked}");
}

#[test]
fn a_repeated_turn_counts_as_a_stall() {
    let test = with(|request| {
        is_ledger(request).then(|| ledger(next_speaker(request).unwrap_or("TimeAgent")))
    });
    answers(&test).stderr_has("TimeAgent's turn was a repeat");
}

#[test]
fn a_ledger_counts_in_any_clear_form() {
    answers(&ledgers(|_, ledger| {
        text(&format!("Each is {{answer}}:\n```json\n{ledger}\n```\nDone."))
    }))
    .calls(12);
    answers(&ledgers(|_, ledger| {
        text(&ledger.replace("false", "\"No\"").replace("true", "\"true\""))
    }))
    .calls(12);
    answers(&ledgers(|_, ledger| text(&ledger.replace('"', "'").replace("false", "False"))))
        .calls(12);
    answers(&ledgers(|_, ledger| message(json!({"reasoning_content": ledger}), "stop"))).calls(12);
}

#[test]
fn a_speaker_close_to_one_name_is_that_one() {
    answers(&ledgers(|_, ledger| text(&ledger.replace("WeatherAgent", "weather agnet"))))
        .stderr_has("the speaker is WeatherAgent");
}

#[test]
fn an_unknown_speaker_is_asked_about_with_the_names() {
    answers(&once(is_ledger, ledger("Nobody")))
        .sent(2, "must be one of TimeAgent, WeatherAgent, LocalGuideAgent");
}

#[test]
fn a_schema_that_garbles_is_given_up_once() {
    let ran = answers(&ledgers(|request, ledger| {
        text(if has_schema(request) { "{\"is_request_satisfied\": ?" } else { &ledger })
    }));
    assert_eq!(ran.chats.iter().filter(|request| has_schema(request)).count(), 2);
}

#[test]
fn a_schema_that_is_refused_is_dropped() {
    let test = ledgers(|request, ledger| {
        if has_schema(request) {
            error(400, "response_format is unsupported")
        } else {
            text(&ledger)
        }
    });
    answers(&test).calls(13).stderr_has("schemas go in the prompt from now on");
}

#[test]
fn a_manager_without_any_ledger_still_gets_its_facts() {
    let test = ledgers(|_, _| text("Hmm."));
    test.run().stdout_has("24℃").stderr_has("no readable ledger").never_shows("required fact");
}

#[test]
fn a_faulty_answer_is_corrected_once() {
    for (fault, told) in [
        (text(&tokyo::ANSWER.replace("24℃", "27℃")), r#"It must contain "24℃""#),
        (message(json!({"reasoning": tokyo::ANSWER}), "stop"), "It is empty"),
        (message(json!({"content": tokyo::ANSWER}), "length"), "cut off"),
    ] {
        let ran = answers(&once(is_answer, fault));
        assert_eq!(ran.stderr.matches("asked to correct").count(), 1, "{ran}");
        let last = ran.chats.len() - 1;
        ran.sent(last, told);
    }
}

#[test]
fn an_answer_that_stays_faulty_never_exits_0() {
    for (fault, warning) in [
        (text(&tokyo::ANSWER.replace("24℃", "124℃")), "lacks the verified value 24℃"),
        (message(json!({"content": tokyo::ANSWER}), "length"), "cut short"),
        (text(""), "it is empty"),
    ] {
        with(move |request| is_answer(request).then(|| fault.clone()))
            .run()
            .exit(3)
            .stderr_has(warning)
            .stdout_has("18℃");
    }
}

#[test]
fn broken_arguments_are_explained_and_never_sent_back() {
    let test =
        with(|request| match request.messages().iter().filter(|m| m["role"] == "tool").count() {
            0 if is_weather(request) => {
                Some(call("get_weather_forecast", json!("{\"city\": 東京")))
            }
            1 if is_weather(request) => {
                Some(call("get_weather_forecast", json!({"city": "ＴＯＫＹＯ"})))
            }
            _ => None,
        });
    let ran = answers(&test).sent(6, "not a JSON object");
    assert_eq!(ran.chats[6].messages()[2]["tool_calls"][0]["function"]["arguments"], "{}");
}

#[test]
fn a_call_counts_in_any_clear_form() {
    for bent in [
        call("get_weather_forecast<|channel|>commentary", json!({"city": "東京"})),
        call("GetWeatherForecast", json!({"city": "東京"})),
        text(
            r#"<tool_call>{"name": "get_weather_forecast", "arguments": {"city": "東京"}}</tool_call>"#,
        ),
        text("<function=get_weather_forecast><parameter=city>東京</parameter></function>"),
        text(
            r#"<|start|>assistant<|channel|>commentary to=functions.get_weather_forecast <|constrain|>json<|message|>{"city":"東京"}"#,
        ),
    ] {
        answers(&once(is_weather, bent)).calls(12).never_shows("overruled");
    }
}

#[test]
fn a_call_quoted_in_prose_is_not_run() {
    let prose =
        r#"You could write <tool_call>{"name": "t", "arguments": {}}</tool_call> to call it."#;
    let test = Test::new(
        "task: How?\ntools: {t: {template: ran}}\nagents: {A: {tools: [t]}}\nflow: {agent: A}",
    )
    .replies([text(prose), shop::no_call()]);
    test.run().exit(0).stdout_has("You could write");
    assert!(test.events("tool_called").is_empty());
}

#[test]
fn arguments_are_asked_for_without_a_schema_that_garbles() {
    answers(&with(|request| match tool(request) {
        _ if has_schema(request) && !is_ledger(request) => Some(text("{\"city\": ?")),
        None if request.last().contains("Give the arguments") => Some(text("{\"city\": \"東京\"}")),
        Some(_) if !has_result(request) => Some(text("I just know.")),
        _ => None,
    }));
}

#[test]
fn a_fact_about_something_that_the_task_does_not_name_is_pointed_out() {
    with(|_| None)
        .run_with(&["福岡の天気は？"])
        .stderr_has(r#"`weather` is about {"city":"東京"}, which the task does not name"#);
}

#[test]
fn a_call_that_is_unknown_or_cut_off_is_neither_the_answer_nor_run() {
    let test = Test::new(
        "task: Go.\ntools: {t: {template: ran}}\nagents: {A: {tools: [t]}}\nflow: {agent: A}",
    );
    test.then([text(r#"{"name": "other", "arguments": {}}"#), shop::no_call(), text("words")])
        .run()
        .exit(0)
        .stdout("words\n");
    let cut =
        message(json!({"tool_calls": [{"function": {"name": "t", "arguments": ""}}]}), "length");
    test.then([cut, text("words")]).run().sent(1, "cut off before their end");
}

#[test]
fn only_the_manager_hears_what_is_missing_and_what_to_quote() {
    answers(&tokyo::with(|_| None))
        .sent(0, "Still missing")
        .withheld(2, "Still missing")
        .withheld(5, "Still missing")
        .sent(11, "spelt just so: 24℃, 18℃");
}
