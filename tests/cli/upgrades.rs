//! The journals of other releases.

use crate::support::*;

/// Never record it again: it stands for the journals that users have stored.
const FORMAT_1: &str = "tests/journals/format-1/run.jsonl";
const TWO_STEPS: &str = "task: Go
agents: {A: {instructions: First.}, B: {instructions: Second.}}
flow: {steps: [{agent: A}, {agent: B}]}";

/// Makes `journal` one that followed the rules of this number.
fn set_behaviour(test: &Test, journal: &str, behaviour: u32) {
    let text = test.read(journal);
    let (header, rest) = text.split_once('\n').unwrap();
    let mut header: Value = header.parse().unwrap();
    header["behaviour"] = behaviour.into();
    test.write(journal, format!("{header}\n{rest}"));
}

#[test]
fn a_journal_of_format_1_opens_whole() {
    let test = Test::new("").copy("tests/journals");
    for form in [&["-o", "-"][..], &["--text"]] {
        let report = test.runner(&[&["report", FORMAT_1], form].concat());
        report.exit(0).stdout_has("Replanning").stdout_has("harbour");
    }
    test.runner(&["resume", FORMAT_1]).exit(0).requests(0).stdout_has("2°C");
}

#[test]
fn a_journal_of_format_1_names_its_cure_and_can_be_rerun() {
    let test = Test::new("").copy("tests/journals").env("WEATHER_KEY", "none");
    let test = test.env("MAPS_URL", "SERVER/mcp").model(obliging);
    let old = test.read(FORMAT_1);
    test.runner(&["test", "tests"])
        .exit(5)
        .requests(0)
        .stdout_has("runner 0.1.0, under earlier rules")
        .stdout_has("runner rerun tests\n");
    let workflow = "tests/journals/format-1/workflow.yaml";
    test.runner(&[workflow, "--replay", FORMAT_1]).exit(5).stderr_has("runner rerun");

    let summary = test.runner(&["rerun", FORMAT_1, "--yes", "--json"]).json();
    // Nobody is here to name the budget, so it is the recorded answer.
    assert_eq!(summary["answer"][1], "500", "{summary}");
    test.runner(&["test", "last"]).exit(0).requests(0);
    assert_eq!(test.read(FORMAT_1), old);
}

#[test]
fn an_unfinished_run_of_an_earlier_release_is_left_untouched_and_rerun_finishes_it() {
    let test = Test::new(TWO_STEPS).replies([text("one"), error(401, "not yet")]);
    test.run().exit(4);
    set_behaviour(&test, JOURNAL, 2);
    let torn = test.read(JOURNAL) + "{\"event\":";
    test.write(JOURNAL, &torn);

    test.runner(&["resume", JOURNAL]).exit(5).requests(0).stderr_has("runner rerun run.jsonl");
    test.then([text("two")]).runner(&["rerun", JOURNAL]).exit(0).calls(1).stdout("two\n");
    assert_eq!(test.read(JOURNAL), torn);
}

#[test]
fn a_chat_of_an_earlier_release_goes_on_in_a_new_journal() {
    let test = Test::new(ONE_AGENT).replies([text("Hello, Ann.")]);
    test.piping("I am Ann.\n", &["chat", "team.yaml", "--record", JOURNAL]).exit(0);
    set_behaviour(&test, JOURNAL, 2);
    let old = test.read(JOURNAL);
    test.then([text("Ann.")])
        .piping("Who am I?\n", &["chat", "--continue"])
        .exit(0)
        .sent(0, "I am Ann.")
        .stderr_has("an earlier release began it");
    assert_eq!(test.read(JOURNAL), old);
}

#[test]
#[cfg(feature = "a2a")]
fn a_served_task_of_an_earlier_release_fails_and_says_why() {
    use crate::support::served::*;
    let test = Test::new(ONE_AGENT).replies([silence()]);
    let served = test.serve(&[]);
    let task = served.send(in_background("Slow."));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    drop(served);
    set_behaviour(&test, &journal_of(&task), 2);
    let old = test.read(&journal_of(&task));

    let served = test.serve(&[]);
    let now = || served.call("GetTask", json!({"id": task["id"]}))["result"].take();
    wait_until("the task ends", || state(&now()) != "WORKING");
    assert_is(&now(), "FAILED", "an earlier release of runner began this task");
    assert_eq!(test.read(&journal_of(&task)), old);
}

#[test]
fn a_later_behaviour_says_to_upgrade_and_still_opens() {
    let test = Test::new(ONE_AGENT).replies([error(401, "not yet")]);
    test.run().exit(4);
    set_behaviour(&test, JOURNAL, 99);
    for command in [&["team.yaml", "--replay"][..], &["resume"], &["rerun"]] {
        test.runner(&[command, &[JOURNAL]].concat()).exit(2).stderr_has("upgrade runner");
    }
    for command in ["test", "rerun"] {
        test.runner(&[command, "."]).exit(2).stdout_has("upgrade runner");
    }
    test.runner(&["report", JOURNAL, "--text"]).exit(0).stdout_has("not yet");
}
