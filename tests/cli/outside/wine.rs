//! The Windows build, under Wine. `RUNNER_EXE` names it, and `WINEPREFIX` its drive.

use std::process::{Child, Command};

use crate::support::*;

const WORKFLOW: &str = r#"task: How long are backups kept?
tools:
  legacy: {command: {argv: [cmd, /c, type, legacy.txt], encoding: cp932}}
  notes: {read_file: {path: "${WORKFLOW_DIR}/docs/storage.md"}}
  handbook: {search: {root: docs}}
agents:
  A: {instructions: "${greeting}", grounding: warn, tools: [legacy, notes, handbook]}
flow: {agent: A}"#;

fn wine(test: &Test) -> Command {
    let mut command = test.command("wine");
    let own = ["WINEPREFIX", "HOME"].map(|name| (name, std::env::var(name).expect(name)));
    command.envs(own).envs([("WINEDEBUG", "-all"), ("LANG", "C.UTF-8")]);
    command.arg(std::env::var("RUNNER_EXE").expect("RUNNER_EXE"));
    command
}

fn start(test: &Test, arguments: &[&str]) -> Child {
    wine(test).args(arguments).spawn().unwrap()
}

fn runner(test: &Test, arguments: &[&str]) -> Ran {
    test.finish(start(test, arguments))
}

fn team() -> Test {
    let test = Test::new(WORKFLOW).env("GREETING", "Be brief.").env("greeting", "Be brief.");
    test.file("docs/storage.md", "Backups are kept for 35 days.\r\n")
        .file("legacy.txt", b"\x93\x8c\x8b\x9e\r\n\x91\xe5\x8d\xe3\r\n")
}

#[test]
#[ignore = "needs Wine and the Windows build"]
fn the_shipped_journals_replay() {
    let test = Test::workflow("tokyo.yaml");
    runner(&test, &["test", "workflows"]).exit(0).stdout_has(" 0 failed");
}

#[test]
#[ignore = "needs Wine and the Windows build"]
fn a_live_run_is_recorded_read_meanwhile_resumed_and_reported() {
    let test = team();
    let query = json!({"query": "backups"});
    test.then([
        call("legacy", json!({})),
        call("notes", json!({})),
        call("handbook", query),
        silence(),
    ]);
    let mut command = wine(&test);
    let mut child = command
        .env_remove("greeting")
        .args(["team.yaml", "--record", "my run.jsonl"])
        .spawn()
        .unwrap();
    wait_until("the fourth call", || test.server.chats_so_far() == 4);
    runner(&test, &["report", "my run.jsonl", "--text"]).exit(0).stdout_has("still going");
    runner(&test, &["resume", "my run.jsonl"]).exit(2).stderr_has("another run is using it");
    child.kill().and_then(|()| child.wait()).unwrap();

    test.then([error(401, "no"), text("35 days")]);
    runner(&test, &["resume", "my run.jsonl"]).exit(4).stderr_has("runner resume \"my run.jsonl\"");
    let ran = runner(&test, &["resume", "my run.jsonl"]).exit(0).stdout("35 days\n");
    ran.calls(1).sent(0, "Be brief.").sent(0, "東京\n大阪").sent(0, "storage.md");
    assert!(!test.read("my run.jsonl").contains(r"\\\\?\\"));
    runner(&test, &["report", "my run.jsonl", "-o", "run.html"]).exit(0);
    assert!(test.read("run.html").contains("35 days"));
    test.runner(&["test", "my run.jsonl"]).exit(0);
}

#[test]
#[ignore = "needs Wine and the Windows build"]
fn a_journal_from_linux_replays_and_can_be_recorded_over() {
    let test = team().replies([call("notes", json!({})), text("35 days")]);
    test.run().exit(0);
    runner(&test, &["test", JOURNAL]).exit(0);
    test.then([text("anew")]);
    runner(&test, &["team.yaml", "--record", JOURNAL]).exit(0);
    test.runner(&["team.yaml", "--replay", JOURNAL]).exit(0).stdout("anew\n");
}

#[test]
#[ignore = "needs Wine and the Windows build"]
fn a_command_ends_with_a_runner_that_is_killed() {
    let yaml = "tools: {t: {command: {argv: ['${INNER}', inner.yaml, --record, inner.jsonl]}}}\nflow: {steps: [{tool: t}]}";
    let inner = format!("Z:{}", std::env::var("RUNNER_EXE").unwrap());
    let test =
        Test::new(yaml).file("inner.yaml", ONE_AGENT).env("INNER", &inner).replies([silence()]);
    let mut child = start(&test, &["team.yaml"]);
    wait_until("the inner run calls", || test.server.chats_so_far() == 1);
    child.kill().and_then(|()| child.wait()).unwrap();
    // Its journal stays locked for as long as it lives.
    test.then([text("free")]);
    wait_until("the inner run has ended", || runner(&test, &["resume", "inner.jsonl"]).code == 0);
}
