//! Text that a model never read, or never finished, is not exit 0.

use crate::support::*;

#[test]
fn a_result_that_was_cut_to_fit_falls_short() {
    let yaml = "task: Review.\ntools: {diff: {read_file: {path: diff}}}
agents: {A: {tools: [diff]}}\nflow: {agent: A}";
    let test = Test::new(yaml).file("diff", "+ a changed line\n".repeat(3000));
    let review = || [call("diff", json!({})), text("Nothing found.")];
    test.then(review()).run().exit(0);
    for limit in ["limits.max_tool_output=1000", "models.default.context_length=4096"] {
        test.then(review()).run_with(&["--set", limit]).exit(3).sent(1, "[…]");
    }
}

#[test]
fn a_prompt_that_the_server_cut_falls_short() {
    let counted = |tokens: u64| {
        let usage =
            json!({"choices": [], "usage": {"prompt_tokens": tokens, "completion_tokens": 3}});
        events(&[delta(json!({"content": "Nothing found."}), Some("stop")), usage])
    };
    let task = "a changed line\n".repeat(3000);
    let test = Test::new(ONE_AGENT);
    test.then([counted(12_000)]).run_with(&[&task]).exit(0);
    test.then([counted(2048)]).run_with(&[&task]).exit(3).stderr_has("2048");
}

#[test]
fn a_task_that_is_too_long_for_the_window_is_not_sent() {
    Test::new(ONE_AGENT)
        .run_with(&["--set", "models.default.context_length=2048", &"word ".repeat(9000)])
        .exit(2)
        .calls(0)
        .stderr_has("2048");
}
