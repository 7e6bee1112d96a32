//! `runner rerun FOLDER`.

use super::{THREE_STEPS, counting};
use crate::support::*;

const STALE: &str = "kept/steps.jsonl";
const SOUND: &str = "kept/deep/other.jsonl";

/// Two recordings, and an edit to the last two calls of one of them.
fn after_an_edit() -> Test {
    let test = counting(THREE_STEPS).file("other.yaml", ONE_AGENT);
    test.runner(&["team.yaml", "--record", STALE]).exit(0);
    test.runner(&["other.yaml", "--record", SOUND]).exit(0);
    test.edit("team.yaml", "Second.", "Next.");
    test.edit("team.yaml", "Third.", "Last.");
    test
}

#[test]
fn one_command_rewrites_what_no_longer_replays_and_pays_only_for_what_changed() {
    let test = after_an_edit();
    let sound = test.read(SOUND);
    test.runner(&["test", "kept"]).exit(5).stdout_has("up to date: runner rerun kept\n");
    test.runner(&["rerun", "kept"]).exit(0).calls(2).stdout_has("2 up to date, 0 failed");
    test.runner(&["test", "kept"]).exit(0).requests(0);
    test.runner(&["team.yaml", "--replay", STALE]).stdout("r0 r4 r5\n");
    test.runner(&["rerun", "kept"]).exit(0).requests(0);
    assert_eq!(test.read(SOUND), sound);
    assert!(!test.path("kept/steps.jsonl.partial").exists());
}

#[test]
fn a_failure_or_a_kill_keeps_the_recording_and_the_calls_that_were_paid_for() {
    let test = after_an_edit();
    let old = test.read(STALE);
    test.then([text("paid"), error(401, "no")])
        .runner(&["rerun", "kept"])
        .exit(4)
        .stdout_has("the old recording is kept");
    let mut killed = test.then([silence()]).spawn(&["rerun", "kept"]);
    wait_until("the last step calls", || test.server.chats_so_far() == 1);
    killed.kill().unwrap();
    test.finish(killed).sent(0, "Last.");
    assert_eq!(test.read(STALE), old);

    test.then([text("at last")]).runner(&["rerun", "kept"]).exit(0).calls(1);
    test.runner(&["team.yaml", "--replay", STALE]).stdout("r0 paid at last\n");
}

#[test]
fn a_run_that_falls_short_replaces_none_that_answered() {
    let test = after_an_edit();
    let old = test.read(STALE);
    let test = test.model(|_| text(""));
    test.runner(&["rerun", "kept"]).exit(3).stdout_has("the new run is in kept");
    assert_eq!(test.read(STALE), old);
}

#[test]
fn a_flag_for_one_run_and_the_folder_of_runs_are_refused() {
    let test = after_an_edit();
    test.runner(&["rerun", "kept", "--task", "Other"]).exit(2).requests(0).stderr_has("--task");
    test.runner(&["team.yaml"]).exit(0);
    test.runner(&["rerun", ".runner/runs"]).exit(2).stderr_has("never rewritten");
}
