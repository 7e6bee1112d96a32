//! A signal ends runner and its programs, whatever it is doing.

use std::process::Child;

use crate::support::*;

const WAITS: &str = "
tools: {t: {command: {argv: [sh, -c, 'echo $$ > pid.new; mv pid.new pid; exec sleep 600']}}}
flow: {steps: [{tool: t}]}
";

fn has_ended(process: &str) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{}/stat", process.trim()));
    !status.is_ok_and(|status| !status.contains(") Z "))
}

#[track_caller]
fn ends_on(name: &str, mut child: Child) {
    signal(&child, name);
    wait_until("runner ends", || has_ended(&child.id().to_string()));
    assert_eq!(child.wait().unwrap().code(), Some(130), "{name}");
}

#[test]
fn every_fatal_signal_ends_a_command_too() {
    for name in ["HUP", "QUIT", "USR1", "ALRM"] {
        let test = Test::new(WAITS);
        let mut command = test.command("env");
        command.args(["--default-signal", env!("CARGO_BIN_EXE_runner"), "team.yaml"]);
        let child = command.spawn().unwrap();
        wait_until("the command runs", || test.path("pid").exists());
        ends_on(name, child);
        wait_until("the command ends", || has_ended(&test.read("pid")));
    }
}

#[test]
fn a_hang_up_stays_ignored_under_nohup() {
    let test = Test::new(&WAITS.replace("exec sleep 600", "until [ -e go ]; do sleep 0.05; done"));
    let mut command = test.command("nohup");
    let child = command.args([env!("CARGO_BIN_EXE_runner"), "team.yaml"]).spawn().unwrap();
    wait_until("the command runs", || test.path("pid").exists());
    signal(&child, "HUP");
    test.write("go", "");
    test.finish(child).exit(0);
}

#[test]
fn a_signal_ends_a_run_that_nobody_reads() {
    let test = Test::new(ONE_AGENT).replies([text(&"word ".repeat(40_000))]);
    let child = test.spawn(&["team.yaml", "-q", "--record", JOURNAL]);
    let has_answer = || test.path(JOURNAL).exists() && test.read(JOURNAL).contains("{\"outcome\"");
    wait_until("the run has its answer", has_answer);
    ends_on("INT", child);
}

#[test]
fn a_signal_ends_a_run_that_waits_for_an_input() {
    let test = Test::new(&format!("{ONE_AGENT}inputs: {{text: {{type: string}}}}"));
    assert!(test.command("mkfifo").arg("pipe").status().unwrap().success());
    let child = test.spawn(&["team.yaml", "--input", "text=@pipe"]);
    // This returns once runner has opened the other end.
    let _writer = std::fs::File::options().write(true).open(test.path("pipe")).unwrap();
    ends_on("TERM", child);
}
