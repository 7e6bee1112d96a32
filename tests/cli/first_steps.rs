//! `init`, `check`, `--dry-run`, `schema` and `completions`.

use crate::support::*;

#[test]
fn the_replay_that_init_prints_works_and_nothing_is_overwritten() {
    for example in ["starter", "tokyo", "ask", "table", "fix", "assistant"] {
        let test = Test::new("").file("new/.gitignore", "mine");
        let printed = test.runner(&["init", "new", "--example", example]).exit(0).stdout;
        let replay: Vec<&str> = printed
            .lines()
            .find(|line| line.contains("--replay"))
            .unwrap()
            .split_whitespace()
            .skip(1)
            .collect();
        let answer = test.runner(&replay).exit(0).requests(0).stdout;
        match example {
            "assistant" => assert!(answer.contains("35 days"), "{answer}"),
            _ => assert!(answer.len() > 50, "{answer}"),
        }
        test.runner(&["test", "new"]).exit(0);

        test.write(replay[0], "mine");
        test.runner(&["init", "new", "--example", example])
            .exit(2)
            .stderr_has("overwrites nothing");
        assert_eq!([test.read(replay[0]), test.read("new/.gitignore")], ["mine"; 2]);
    }
}

#[test]
fn check_goes_through_every_file_and_sees_past_an_unset_variable() {
    let test = Test::new(ONE_AGENT).file("p.j2", "one\n{{ tsak }}").file(
        "b.yaml",
        "task: '${UNSET} {{ 1 + }}'\nagents: {A: {instructions: {file: p.j2}}}\nflow: {agent: A}",
    );
    let ran = test.runner(&["check", "b.yaml", "team.yaml"]).exit(2).stdout("team.yaml: ok\n");
    ran.stderr_has("warning: the variable `UNSET`")
        .stderr_has("syntax error")
        .stderr_has("p.j2:2:4")
        .stderr_has("did you mean `task`?");
}

#[test]
fn a_dry_run_prints_what_a_live_run_sends_first() {
    let test = Test::workflow("dice.yaml").env("OPENAI_API_KEY", "sk-0123456789");
    let request = test
        .runner(&["workflows/dice.yaml", "--dry-run"])
        .exit(0)
        .requests(0)
        .never_shows("sk-0123456789")
        .json();
    assert!(!test.path(".runner").exists());
    assert_eq!(request, test.then([error(401, "enough")]).run().chats[0].body);
}

#[test]
fn a_dry_run_starts_no_tool() {
    let test =
        Test::new("tools: {t: {write_file: {path: made, content: x}}}\nflow: {steps: [{tool: t}]}");
    test.runner(&["team.yaml", "--dry-run"]).exit(0).stdout_has("write_file");
    assert!(!test.path("made").exists());
}

#[test]
fn the_committed_schema_is_current() {
    let committed = include_str!("../../schemas/workflow.schema.json");
    assert!(
        Test::new("").runner(&["schema"]).exit(0).stdout == committed,
        "run `cargo run -- schema > schemas/workflow.schema.json`"
    );
}

#[test]
fn completions_know_the_commands() {
    Test::new("")
        .runner(&["completions", "bash"])
        .exit(0)
        .stdout_has("doctor")
        .stdout_has("--dry-run");
}
