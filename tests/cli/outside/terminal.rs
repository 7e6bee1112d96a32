//! A chat at a real terminal.

use super::report_of;
use crate::support::*;

const CTRL_C: &str = "\u{3}";
const CTRL_D: &str = "\u{4}";
/// The line editor turns on bracketed paste once it is reading.
const PROMPT: &str = "\u{1b}[?2004h";

fn chat(test: &Test, arguments: &[&str], script: &[[&str; 2]]) -> Value {
    let mut command = test.command("python3");
    command.env("TERM", "xterm").arg(project().join("tests/peers/type_at.py"));
    command
        .args([&json!(script).to_string(), env!("CARGO_BIN_EXE_runner"), "chat"])
        .args(arguments);
    report_of(&mut command)
}

fn slow_unless_quick(request: &Request) -> Response {
    if request.last().contains("quick") {
        text(&format!("heard {}", request.text()))
    } else {
        silence()
    }
}

#[test]
#[ignore = "needs the Python package pexpect"]
fn ctrl_c_stops_the_reply_and_not_the_chat() {
    let batch = "{steps: [{each: [1, 2, 3], jobs: 2, agent: A, task: '{{ task }}'}]}\nanswer: '{{ answer[0] }}'";
    for flow in ["{agent: A}", batch] {
        let test =
            Test::new(&format!("agents: {{A: {{}}}}\nflow: {flow}")).model(slow_unless_quick);
        let script = [
            [PROMPT, "slow\r"],
            ["reading", CTRL_C],
            ["was cancelled", ""],
            [PROMPT, "quick\r"],
            [PROMPT, CTRL_D],
        ];
        let seen = chat(&test, &["team.yaml", "--record", JOURNAL], &script);
        assert_eq!(seen["exit"], 0, "{seen}");
        test.server.take_requests();

        test.piping("quick again\n", &["chat", "--continue"]).exit(0).withheld(0, "slow");
        test.runner(&["team.yaml", "--replay", JOURNAL])
            .exit(0)
            .stdout_has("heard quick\nheard quick");
    }
}

#[test]
#[ignore = "needs the Python package pexpect"]
fn a_command_to_leave_is_not_sent_to_the_model() {
    let test = Test::new("agents: {A: {}}\nflow: {agent: A}").model(slow_unless_quick);
    let seen =
        chat(&test, &["team.yaml"], &[[PROMPT, "quick\r"], ["heard", ""], [PROMPT, "/exit\r"]]);
    assert_eq!(seen["exit"], 0, "{seen}");
}

#[test]
#[ignore = "needs the Python package pexpect"]
fn ctrl_c_at_a_question_stops_the_reply_and_at_the_prompt_the_chat() {
    let test = Test::new("tools: {q: {ask: {question: Which city?}}}\nflow: {steps: [{tool: q}]}");
    let keys = ["go\r", CTRL_C, "again\r", "Nara\r", CTRL_C];
    let seen = chat(&test, &["team.yaml", "--record", JOURNAL], &keys.map(|keys| [PROMPT, keys]));
    assert_eq!(seen["exit"], 130, "{seen}");
    test.runner(&["team.yaml", "--replay", JOURNAL]).exit(130).stdout("Nara\n");
}
