//! An answer is held against what the tools gave.

use crate::support::shop::*;
use crate::support::*;

fn both_calls() -> [Response; 2] {
    [call("get_order", json!({"id": "A-17"})), call("get_item", json!({"id": "K-204"}))]
}

/// The clerk, where runner cannot follow the order to its item by itself.
fn unled() -> Test {
    let test = clerk("");
    test.edit("team.yaml", "One kettle, item K-204.", "One kettle, K-204.");
    test
}

#[test]
fn under_warn_invented_values_and_names_are_named_and_nothing_else_changes() {
    let test = clerk("grounding: warn").replies(both_calls());
    let ran = test
        .then([text("It costs $38.50, or $31 if you ask Mrs Okafor.")])
        .run_with(&["--json"])
        .exit(0)
        .calls(3)
        .stderr_has("values that no tool gave: $31");
    let summary = ran.json();
    let kinds: Vec<_> = summary["unsupported"].as_array().unwrap().iter().collect();
    assert_eq!(kinds[0], &json!({"text": "$31", "kind": "value"}));
    assert_eq!(kinds[1]["kind"], "name");
    assert_eq!(kinds.len(), 2);
    assert_eq!(summary["calls"][1]["tool"], "get_item");
    assert_eq!(summary["calls"][1]["args"], json!({"id": "K-204"}));
}

#[test]
fn nothing_is_named_when_it_is_off() {
    clerk("grounding: off")
        .replies(both_calls())
        .replies([text("$31")])
        .run()
        .exit(0)
        .never_shows("no tool gave");
}

#[test]
fn a_guess_is_sent_back_to_the_tools_in_every_flow() {
    for flow in [
        "{agent: Clerk}",
        "{steps: [{agent: Clerk}]}",
        "{loop: {agent: Clerk, max_iterations: 1}}",
        "{steps: [{each: [1, 2], jobs: 2, agent: Clerk}]}",
    ] {
        shop("", flow).model(guesser).run().exit(0).stdout_has("It costs $38.50.");
    }
    clerk("")
        .model(guesser)
        .piping("What does the item of order A-17 cost?\n", &["chat", "team.yaml"])
        .exit(0)
        .stdout("It costs $38.50.\n");
}

#[test]
fn a_satisfied_manager_is_overruled_and_goes_on_with_its_teams_tools() {
    shop("", "{magentic: {manager: Manager, participants: [Clerk]}}")
        .model(guesser)
        .run()
        .exit(0)
        .stdout("It costs $38.50.\n");
}

#[test]
fn a_participants_invented_value_never_reaches_the_manager() {
    let test = shop("", "{magentic: {manager: Manager, participants: [Clerk]}}")
        .replies([text("PLAN"), ledger("Clerk"), call("get_order", json!({"id": "A-17"}))])
        .replies([text("It costs $12."), no_call(), text("It costs $12.")])
        .model(guesser);
    let ran = test
        .run()
        .exit(0)
        .stdout("It costs $38.50.\n")
        .stderr_has("Clerk's reply is not passed on");
    let ledger = ran.chats.iter().rfind(|chat| schema_name(chat).contains("ledger")).unwrap();
    assert!(ledger.text().contains("K-204") && !ledger.text().contains("$12"));
}

#[test]
fn a_model_that_never_calls_or_invents_to_the_end_is_declined() {
    clerk("")
        .model(|_| text("It costs $12."))
        .run()
        .exit(3)
        .stdout_has("Not found")
        .stderr_has("no tool gave a result");
    let ran = clerk("")
        .model(|request| match schema_name(request) {
            "next_call" => next_call("get_order", "A-17"),
            "review" => complete(),
            _ => text("It costs $12."),
        })
        .run()
        .exit(3)
        .stdout_has("One kettle")
        .stderr_has("it states $12, which no tool gave");
    assert!(!ran.stdout.contains("$12"), "{ran}");
}

#[test]
fn a_model_that_calls_for_ever_is_stopped_at_the_limit() {
    clerk("")
        .model(|request| match request.body.get("tools") {
            Some(_) => call("get_order", json!({"id": "A-17"})),
            None => text("A kettle."),
        })
        .run_with(&["--set", "limits.max_tool_rounds=3"])
        .exit(3)
        .calls(3)
        .stderr_has("max_tool_rounds");
}

#[test]
fn what_the_tools_do_not_know_is_declined_by_name() {
    clerk("")
        .replies([call("get_order", json!({"id": "B-99"})), text("It is a teapot.")])
        .model(|_| no_call())
        .run_with(&["What is in order B-99?"])
        .exit(3)
        .stdout_has(r#"Not found: get_order {"id":"B-99"}"#);
}

#[test]
fn a_call_that_stands_for_its_result_is_made() {
    for written in ["[get_item id:K-204]", "get_item(K-204)", "<get_order id=K-204>"] {
        unled()
            .replies([call("get_order", json!({"id": "A-17"}))])
            .replies([text(&format!("The kettle costs {written} at present."))])
            .model(|request| match schema_name(request) {
                // This model finds nothing amiss with its reply.
                "review" if !request.text().contains("38.50") => complete(),
                _ => guesser(request),
            })
            .run()
            .exit(0)
            .stdout("It costs $38.50.\n");
    }
}

#[test]
fn an_answer_may_credit_a_call_that_was_made() {
    let answer = "It costs $38.50 [get_item id:K-204].";
    clerk("").replies(both_calls()).replies([text(answer)]).run().exit(0).stdout_has(answer);
}

#[test]
fn a_checked_answer_is_in_the_language_of_its_task() {
    clerk("")
        .replies(both_calls())
        .replies([text("The item of that order costs $38.50.")])
        .replies([text("$38.50 です。")])
        .run_with(&["注文 A-17 の商品はいくらですか？"])
        .exit(0)
        .stdout("$38.50 です。\n")
        .sent(3, "Write it in Japanese");
}

#[test]
fn what_a_model_wrote_is_no_source_after_a_template_has_passed_it_on() {
    let flow = "{steps: [{id: guess, agent: Manager},
        {agent: Clerk, task: 'Order A-17. {{ steps.guess.answer }}'}]}";
    shop("grounding: warn", flow)
        .replies([text("Maybe $77."), call("get_order", json!({"id": "A-17"})), text("$77")])
        .run()
        .exit(0)
        .stderr_has("values that no tool gave: $77");
}

#[test]
fn a_turn_whose_calls_all_came_to_nothing_is_exit_3() {
    clerk("grounding: warn")
        .replies([call("get_order", json!({"id": "item"})), text("A teapot.")])
        .run()
        .exit(3)
        .stderr_has("no tool gave a result");
    let blank = "task: Who?\ntools: {log: {template: ' '}}\nagents: {A: {grounding: warn, tools: [log]}}\nflow: {agent: A}";
    Test::new(blank).replies([call("log", json!({})), text("User A on 2023-04-15")]).run().exit(3);
}

#[test]
fn an_argument_that_nobody_gave_is_refused_until_it_is_looked_up() {
    let test = clerk("").replies([call("get_item", json!({"id": "K-204"}))]);
    test.then([
        call("get_order", json!({"id": "ａ-17"})),
        call("get_item", json!({"id": "K-204"})),
    ])
    .then([text("$38.50")])
    .run()
    .exit(0)
    .sent(1, "Look it up first")
    .withheld(2, "38.50")
    .sent(3, "38.50");
}

#[test]
fn a_refused_guess_neither_bars_its_tool_nor_stays_in_view() {
    let at_once =
        [("get_order", json!({"id": "A-17"})), ("get_item", json!({"id": "$order.item"}))];
    let ran = unled()
        .replies([
            calls(&at_once),
            text("It cannot be determined."),
            next_call("get_item", "K-999"),
        ])
        .model(guesser)
        .run()
        .exit(0)
        .sent(1, "$order.item")
        .withheld(2, "$order.item")
        .sent(3, "K-999")
        .withheld(4, "K-999");
    assert!(ran.chats[2].body["response_format"].to_string().contains("get_item"));
}

#[test]
fn a_guess_after_a_repeated_call_does_not_bar_its_tool() {
    let order = || call("get_order", json!({"id": "A-17"}));
    let ran = unled()
        .replies([order(), order(), call("get_item", json!({"id": "K-999"}))])
        .replies([text("It cannot be determined.")])
        .model(guesser)
        .run()
        .exit(0);
    assert!(ran.chats[4].body["response_format"].to_string().contains("get_item"));
}

#[test]
fn a_failed_look_up_is_not_made_up_for_by_a_longer_id() {
    clerk("")
        .replies([
            call("get_order", json!({"id": "A-1"})),
            call("get_order", json!({"id": "A-17"})),
        ])
        .replies([text("Both hold a kettle.")])
        .model(|_| no_call())
        .run_with(&["What is in A-1 and A-17?"])
        .exit(3)
        .stdout_has(r#"Not found: get_order {"id":"A-1"}"#);
}

#[test]
fn an_answer_may_credit_its_tool_and_report_a_plain_no() {
    let yaml = r#"task: Any kettles?
tools: {get_stock: {template: '{"in_stock": false}'}}
agents: {A: {tools: [get_stock]}}
flow: {agent: A}"#;
    let answer = "According to get_stock, kettles are unavailable.";
    Test::new(yaml).replies([call("get_stock", json!({})), text(answer)]).run().exit(0);
}
