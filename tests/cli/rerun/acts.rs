//! A side effect is asked about however the edit has moved it, and however long ago it was.

use super::rerun;
use super::tools::{SENDING, sending, sent};
use crate::support::*;

fn with_flow(flow: &str) -> Test {
    let (declarations, _) = SENDING.split_once("flow:").unwrap();
    sending(&format!("{declarations}flow: {flow}"))
}

#[track_caller]
fn asks(test: &Test) {
    assert_eq!(sent(rerun(test, &[]).exit(6).stderr_has("may repeat")), 0);
}

#[test]
fn a_rerun_that_left_it_out_does_not_forget_it() {
    let test = sending(&SENDING.replace("id: sent,", "id: sent, when: '{{ true }}',"));
    assert_eq!(sent(test.run()), 1);
    test.edit("team.yaml", "true", "false");
    rerun(&test, &[]).exit(0);
    rerun(&test, &["--record", "later.jsonl"]).exit(0);
    test.edit("team.yaml", "Be brief.", "Be kind.");
    test.runner(&["test", "later.jsonl", "--accept"]).exit(0);
    std::fs::remove_file(test.path(JOURNAL)).unwrap();
    test.edit("team.yaml", "false", "true");
    assert_eq!(sent(test.runner(&["rerun", "later.jsonl"]).exit(6).stderr_has("may repeat")), 0);
}

#[test]
fn a_row_that_comes_back_is_not_new() {
    let test = with_flow("{steps: [{each: [a, b], tool: send, args: {text: '{{ item }}'}}]}");
    assert_eq!(sent(test.run()), 2);
    test.edit("team.yaml", "[a, b]", "[a]");
    assert_eq!(sent(rerun(&test, &[]).exit(0)), 0);
    test.edit("team.yaml", "[a]", "[a, b]");
    asks(&test);
}

#[test]
fn a_step_that_was_renamed_and_changed_asks() {
    let test = sending(SENDING);
    test.run();
    test.edit("team.yaml", "id: sent", "id: posted");
    test.edit("team.yaml", "Be brief.", "Be kind.");
    asks(&test);
}

#[test]
fn calls_that_a_model_reordered_ask() {
    let sends = |texts: [&str; 2]| calls(&texts.map(|text| ("send", json!({"text": text}))));
    let test = with_flow("{agent: A}");
    test.edit("team.yaml", "Be brief.", "Be brief., tools: [send]");
    assert_eq!(sent(test.then([sends(["Hi Ann", "Hi Bob"]), text("Done.")]).run()), 2);
    test.edit("team.yaml", "Be brief.", "Be kind.");
    asks(test.then([sends(["Hi Bob", "Hello Ann"])]));
}

#[test]
fn rows_whose_columns_changed_are_not_new() {
    for row in ["{n: 1, to: a}", "{to: a, n: 1, extra: 2}"] {
        let test = with_flow(
            "{steps: [{each: [{to: a, n: 1}], tool: send, args: {text: 'Hi {{ item.to }}'}}]}",
        );
        test.run();
        test.edit("team.yaml", "{to: a, n: 1}", row);
        assert_eq!(sent(test.runner(&["rerun", JOURNAL]).exit(0)), 0);
        test.edit("team.yaml", "Hi", "Hello");
        assert_eq!(sent(test.runner(&["rerun", JOURNAL]).exit(6).stderr_has("may repeat")), 0);
    }
}

#[test]
fn new_and_failed_rows_act_unasked_even_after_an_edit() {
    let test = with_flow(
        "
  steps:
    - each: [c, d]
      jobs: 1
      steps:
        - {id: draft, agent: A, task: '{{ item }}'}
        - {tool: send, args: {text: 'Hi {{ steps.draft.answer }}'}}
    - {tool: send, args: {text: All done.}}
",
    );
    assert_eq!(sent(test.then([error(400, "not this one")]).run().exit(3)), 2);
    assert_eq!(sent(rerun(&test, &[]).exit(0)), 1);
    test.edit("team.yaml", "Hi", "Hello");
    assert_eq!(sent(rerun(&test, &["--yes"]).exit(0)), 2);
    test.edit("team.yaml", "[c, d]", "[a, c, b, d, e]");
    assert_eq!(sent(rerun(&test, &[]).exit(0)), 3);
}
