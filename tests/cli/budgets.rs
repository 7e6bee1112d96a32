//! Each budget keeps a reserve for the answer.

use crate::support::*;

/// The scripted answer states facts that a run cut short has not got.
const UNCHECKED: &str = "agents.Manager.grounding=warn";

const WITH_TOOL: &str = "
task: Count.
tools:
  count: {template: one}
  find: {lookup: {key: x, rows: [{match: [y], result: z}], otherwise: Not here.}}
agents: {A: {tools: [count, find]}}
flow: {agent: A}
";

fn calls_for_ever(tool: &'static str) -> Test {
    Test::new(WITH_TOOL).model(move |request| {
        if request.body.get("tools").is_some() { call(tool, json!({})) } else { text("so far") }
    })
}

#[test]
fn the_last_model_call_is_the_answer() {
    let ran = tokyo::with(|_| None)
        .run_with(&["--set", "limits.max_model_calls=9"])
        .exit(3)
        .calls(9)
        .stdout_has("24℃")
        .stderr_has("max_model_calls");
    assert!(tokyo::is_answer(&ran.chats[8]));
}

#[test]
fn tokens_are_kept_back_for_the_answer() {
    let summary = tokyo::with(|_| None)
        .run_with(&["--set", "limits.max_total_tokens=4000", "--set", UNCHECKED, "--json"])
        .exit(3)
        .stderr_has("max_total_tokens")
        .json();
    assert!(summary["usage"]["total_tokens"].as_u64().unwrap() <= 4000, "{summary}");
    assert!(summary["answer"].as_str().unwrap().contains("持ち物"));
}

#[test]
fn a_call_that_outlasts_the_timeout_gives_way_to_the_answer() {
    tokyo::once(tokyo::is_ledger, silence())
        .run_with(&["--set", "limits.timeout=3s", "--set", UNCHECKED])
        .exit(3)
        .stdout_has("持ち物")
        .stderr_has("reached timeout");
}

#[test]
fn tool_rounds_end_in_a_reply() {
    calls_for_ever("count")
        .run_with(&["--set", "limits.max_tool_rounds=2"])
        .exit(3)
        .calls(3)
        .stdout("so far\n")
        .stderr_has("max_tool_rounds");
}

#[test]
fn the_same_failure_three_times_ends_the_turn() {
    calls_for_ever("find")
        .run()
        .exit(3)
        .calls(3)
        .sent(1, "Error: Not here.")
        .stderr_has("failed the same way three times");
}
