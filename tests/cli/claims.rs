//! Each claim of an answer takes the first rung that bears it, with default settings.

use crate::support::clinic::*;
use crate::support::shop::no_call;
use crate::support::*;

const BOOKED: &str = "SELECT count(*) FROM look WHERE state = 'booked'";

fn asked(task: &str, result: &str, answer: &str, query: Option<&str>) -> Ran {
    looking_at(result).model(asserting(answer, query)).run_with(&[task])
}

#[test]
fn a_quoted_claim_costs_nothing_in_any_unit_or_language() {
    for (result, answer) in [
        (DOSE, "The pack weighs 1.3 kg."),
        ("It is 20°C in the ward.", "It is 68°F."),
        (VISITS, "La visite V-310 est le 4 mars 2027."),
        (VISITS, "V-822 was missed, and is not booked."),
        ("The clinic is in Reno, NV.", "It is in Reno, Nevada."),
        ("Line 12 is unsafe.", "Line 12 has an Injection Vulnerability."),
        ("Port 80 is taken.", "Port 80 is taken. Try:\n```sh\nserve --port 8044\n```"),
    ] {
        asked("Tell me.", result, answer, None).exit(0).calls(2).stderr_has("✓ ");
    }
}

#[test]
fn one_step_of_arithmetic_costs_nothing_and_is_shown() {
    asked("How much is in the pack?", DOSE, "It holds 350 mg.", None)
        .exit(0)
        .calls(2)
        .stderr_has("✓ 1 claim: 1 worked out\n  350 mg = tablets 14 × tablet_mg 25   (look)");
    asked("What do booked visits cost?", VISITS, "They cost 297.75.", None)
        .exit(0)
        .calls(2)
        .stderr_has("the total of fee over 3 records");
}

#[test]
fn a_small_count_needs_its_working_which_never_sees_the_claim() {
    for answer in ["There are 3 booked.", "There are three booked."] {
        let ran = asked("How many visits are booked?", VISITS, answer, Some(BOOKED))
            .exit(0)
            .calls(3)
            .sent(2, "There are ___ booked.")
            .withheld(2, answer);
        assert_eq!(ran.stdout.trim(), answer);
    }
    asked(
        "How many days are left?",
        "The course is 10 days. 4 have passed.",
        "6 days.",
        Some("SELECT 10 - 4"),
    )
    .exit(0);
}

#[test]
fn a_query_that_counts_corrects_the_claim_and_the_receipt_says_so() {
    let test = looking_at(VISITS).model(asserting("There are 21 booked.", Some(BOOKED)));
    let summary = test.run_with(&["How many visits are booked?", "--json"]).exit(0).json();
    assert_eq!(summary["answer"], "There are 3 booked.");
    let working = format!("{BOOKED}, in place of the model's 21");
    let claim = json!({"text": "3", "status": "computed", "source": null, "working": working});
    assert_eq!(summary["claims"], json!([claim]));
}

#[test]
fn a_query_that_fails_never_ends_picks_or_only_states_the_figure_supports_nothing() {
    for query in [
        "SELECT postage FROM results",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
        "SELECT tablets FROM results",
        "SELECT 12",
        "SELECT '12'",
        "SELECT 8 + 4 FROM results",
        "SELECT 12 * 1 FROM results",
        "SELECT 60 / 5",
        "DROP TABLE results",
    ] {
        let ran = asked("What is the postage?", DOSE, "Postage is 12 EUR.", Some(query));
        let ran =
            ran.exit(3).stderr_has("✗ 1 claim: 1 unsupported").stderr_has("`grounding: warn`");
        assert!(!ran.stdout.contains("12 EUR"), "{query}\n{ran}");
    }
}

#[test]
fn a_true_value_on_the_wrong_record_is_declined() {
    let table = "visit,state,fee\nV-310,booked,64.5\nV-822,missed,21.5\n";
    for result in [VISITS, table] {
        asked("What is the fee of V-822?", result, "It is 64.5.", None).exit(3);
        asked("How did it go?", result, "V-822 is booked.", None)
            .exit(3)
            .stderr_has("it states booked");
        asked("What is the fee of V-310?", result, "It is 64.5.", None).exit(0);
    }
}

#[test]
fn an_invented_name_is_declined() {
    asked("Who prescribed it?", DOSE, "It was Anna Keller.", None).exit(3).stderr_has("Keller");
}

#[test]
fn a_claim_is_left_out_only_if_the_rest_still_answers() {
    let reworded = |first: &str, second: &str| {
        let none = value(json!({"query": null}));
        let replies = [call("look", json!({})), text(first), none, text(second)];
        looking_at(DOSE).replies(replies).run_with(&["What is in the pack?"])
    };
    reworded("14 tablets, so order 3 packs.", "14 tablets.").exit(0).stdout("14 tablets.\n");
    reworded("It has 3 vials.", "That is not stated.").exit(3).stdout_has("Not found");
}

#[test]
fn finding_nothing_is_an_answer() {
    asked("Any allergies?", "Checked the chart: no allergies.", "I could not find any.", None)
        .exit(0);
}

#[test]
fn after_none_the_answer_is_the_models_own_and_is_said_to_be() {
    let test = looking_at(DOSE);
    test.then([text("An adult has 206 bones."), no_call()])
        .run_with(&["How many bones are there?"])
        .exit(0)
        .stderr_has("not checked, 1 claim: 1 the model's own knowledge")
        .never_shows("✓");
    Test::new(ONE_AGENT).replies([text("In 1887.")]).run().exit(0).stderr_has("not checked");
}

#[test]
fn a_server_without_schemas_still_gets_an_honest_exit_code() {
    let test = looking_at(DOSE).model(|request| match request.body.get("response_format") {
        Some(_) => error(400, "response_format is unsupported"),
        None => text("It has 30 tablets."),
    });
    test.run_with(&["How many tablets?"]).exit(3).stdout_has("Not found");
}

#[test]
fn an_argument_is_no_source_even_when_the_result_repeats_it() {
    let yaml = r#"task: What is the refund?
tools: {find: {parameters: {type: object, properties: {q: {}}}, template: "Results for {{ args.q }}"}}
agents: {A: {tools: [find]}}
flow: {agent: A}"#;
    Test::new(yaml)
        .replies([call("find", json!({"q": "refund of $4200"}))])
        .model(asserting("It is $4200.", None))
        .run()
        .exit(3);
    asked(
        "Where?",
        "See https://example.com/forms/a-1/apply",
        "At https://example.com/forms",
        None,
    )
    .exit(3);
}

#[test]
fn a_batch_and_a_chat_are_checked_alike() {
    let test = looking_at(VISITS).model(asserting("There are 4 booked.", Some(BOOKED)));
    test.piping("How many are booked?\n", &["chat", "team.yaml"])
        .exit(0)
        .stdout("There are 3 booked.\n");
    test.edit("team.yaml", "{agent: A}", "{steps: [{each: [1, 2], jobs: 2, agent: A}]}");
    let answers = test.run_with(&["How many are booked?"]).exit(0).json();
    assert_eq!(answers, json!(["There are 3 booked.", "There are 3 booked."]));
}

#[test]
fn a_value_stays_with_the_id_of_its_own_clause_and_no_pick_moves_it() {
    let task = "What do V-310 and V-457 cost?";
    asked(task, VISITS, "V-310 costs 64.5 and V-457 costs 90.25.", None).exit(0);
    asked(task, VISITS, "V-310 costs 90.25 and V-457 costs 64.5.", None).exit(3);
    let pick = Some("SELECT fee FROM look WHERE day = '2027-03-11'");
    asked("What does V-310 cost?", VISITS, "V-310 costs 90.25.", pick).exit(3);
}

#[test]
fn backticks_and_the_digits_of_an_id_hide_no_invented_amount() {
    asked("Tell me.", VISITS, "I found `V-310`. It costs 999 and is `booked`.", None).exit(3);
    asked("What is the postage?", VISITS, "It is 822 EUR.", None).exit(3);
}

#[test]
fn a_status_that_is_denied_or_still_to_come_is_no_claim() {
    for answer in ["V-822 hasn't been booked again.", "V-822 is still to be booked."] {
        asked("What of V-822?", VISITS, answer, None).exit(0).calls(2);
    }
}

#[test]
fn a_result_for_one_id_says_nothing_of_another() {
    let yaml = "tools: {visit: {parameters: {type: object, properties: {id: {type: string}}}, \
                template: 'The fee is {{ 60 + args.id | length }}.5.'}}\n\
                agents: {A: {tools: [visit]}}\nflow: {agent: A}";
    let answering = |answer: &'static str| {
        let rest = asserting(answer, None);
        let model = move |request: &Request| match has_result(request) {
            true => rest(request),
            false => call("visit", json!({"id": "V-31"})),
        };
        Test::new(yaml).model(model).run_with(&["V-31 is mine. V-457 is not. What is the fee?"])
    };
    answering("V-31 costs 64.5.").exit(0);
    answering("V-457 costs 64.5.").exit(3);
}

#[test]
fn amounts_that_a_query_lists_are_not_counted() {
    let lines = r#"[{"box": "K-71", "packs": 4}, {"box": "K-72", "packs": 2}, {"box": "K-73", "packs": 7}]"#;
    let ran = asked("How many packs?", lines, "14 packs.", Some("SELECT packs FROM look"));
    assert!(!ran.exit(3).stdout.contains("3 packs"));
}

#[test]
fn the_parts_are_no_answer_to_a_question_for_their_total() {
    let replies = [
        call("look", json!({})),
        text("There are 14 tablets of 25 mg."),
        value(json!({"query": "SELECT tablets * tablet_mg FROM results"})),
        text("It holds 350 mg."),
    ];
    let ran = looking_at(DOSE).replies(replies).run_with(&["How much is in the pack in total?"]);
    ran.exit(0).sent(3, "350").stdout("It holds 350 mg.\n");
}

#[test]
fn a_claim_in_a_json_string_is_not_corrected_in_place() {
    let test = looking_at(DOSE);
    test.edit("team.yaml", "[look]", "[look], output_schema: {type: string}");
    let working = Some("SELECT tablets * tablet_mg FROM results");
    test.model(asserting(r#""It holds 212""#, working)).run_with(&["How much is in it?"]).exit(3);
}

#[test]
fn a_model_may_say_not_found_only_after_a_reply_that_denies_something() {
    let answering = |answers: &[&str]| {
        let test = looking_at(DOSE);
        test.edit("team.yaml", "flow:", "models: {default: {tool_calls: schema}}\nflow:");
        let look = value(json!({"tool": "look", "arguments": {}}));
        let replies = [look].into_iter().chain(answers.iter().map(|answer| text(answer)));
        test.replies(replies).model(|_| no_call()).run_with(&["What colour is it?"])
    };
    answering(&["It is ibrexan."]).exit(0).withheld(1, "Not found");
    answering(&["It is not red.", "It is not."]).exit(0).stdout("It is not red.\n");
    answering(&["The results do not say.", "Not found"]).exit(3).sent(2, "Not found");
}

#[test]
fn not_found_is_a_decline_wherever_it_stands_unless_a_result_says_it() {
    let answer = "The log is short. It comes to this: Not found, as it has no colour.";
    asked("What colour is it?", "The log is short.", answer, None).exit(3);
    asked("What is logged?", "GET: Not found", "The log says: Not found.", None).exit(0);
}
