//! Recording and replaying, and what can happen to a journal.

use crate::support::*;

const REPLAY: &[&str] = &["team.yaml", "--replay", JOURNAL];

fn recorded() -> Test {
    let test = Test::new(ONE_AGENT).replies([text("こんにちは")]);
    test.run().exit(0);
    test
}

#[test]
fn every_live_run_writes_a_journal() {
    let test = Test::new(ONE_AGENT).replies([text("hi")]);
    let summary = test.runner(&["team.yaml", "--json"]).exit(0).json();
    let journal = summary["journal"].as_str().unwrap();
    assert!(journal.starts_with(".runner"), "{journal}");
    test.runner(&["run", "team.yaml", "--replay", journal]).exit(0).stdout("hi\n");
}

#[test]
fn a_changed_request_is_exit_5_with_a_diff_unless_loose() {
    let test = recorded();
    test.edit("team.yaml", "Be brief.", "Be kind.");
    test.runner(REPLAY)
        .exit(5)
        .stdout("")
        .requests(0)
        .stderr_has("A/chat#1 differs")
        .stderr_has("-Be brief.\n+Be kind.");
    test.runner(&[REPLAY, &["--loose"]].concat()).exit(0).stdout("こんにちは\n").requests(0);
}

#[test]
fn an_effect_left_over_or_missing_is_exit_5() {
    let test = recorded();
    test.edit("team.yaml", "{agent: A}", "{loop: {agent: A, max_iterations: 2}}");
    test.runner(REPLAY).exit(5).requests(0).stderr_has("asks for A/chat#2");
    test.edit(
        "team.yaml",
        "{loop: {agent: A, max_iterations: 2}}",
        "{steps: [{when: false, agent: A}]}",
    );
    test.runner(REPLAY).exit(5).stderr_has("unused");
}

#[test]
fn a_replay_takes_its_variables_and_moments_from_the_journal() {
    let yaml = "task: ${CITY} {{ now('%N') }} {{ random(1, 1000000000) }}\nagents: {A: {}}\nflow: {agent: A}\nanswer: '{{ task }}'";
    let test = Test::new(yaml).env("CITY", "Osaka").replies([text("hi")]);
    let live = test.run().exit(0).stdout_has("Osaka");
    test.env("CITY", "Oslo").runner(REPLAY).exit(0).stdout(&live.stdout);
}

#[test]
fn a_journal_reads_the_same_however_it_was_saved() {
    let test = recorded();
    for saved in resaved(&test.read(JOURNAL)) {
        test.write(JOURNAL, saved);
        test.runner(&["test", "."]).exit(0).stdout_has("1 passed");
    }
}

#[test]
fn damage_and_a_newer_format_are_exit_2_with_the_line() {
    for (from, to, message) in [
        (r#"{"event":{"event":"started""#, "<<<<<<<", "run.jsonl:2: this line is damaged"),
        (r#"{"format":1,"#, r#"{"format":2,"#, "run.jsonl:1: this journal has format 2"),
        (r#""messages":[0,"#, r#""messages":[9,"#, "part 9 is missing"),
    ] {
        let test = recorded();
        test.edit(JOURNAL, from, to);
        for command in [REPLAY, &["resume", JOURNAL], &["report", JOURNAL]] {
            test.runner(command).exit(2).stderr_has(message);
        }
        test.runner(&["test", "."]).exit(2).stdout_has(message);
    }
}

#[test]
fn a_message_is_stored_once_however_often_it_is_sent() {
    let test = Test::new(ONE_AGENT).model(|_| text("again"));
    test.run_with(&["--set", "flow={loop: {agent: A, max_iterations: 5}}"]).exit(0);
    assert_eq!(test.read(JOURNAL).matches("Be brief.").count(), 1);
}

#[test]
fn a_failed_run_leaves_the_old_recording_whole_and_can_still_replace_it() {
    let test = recorded();
    let old = test.read(JOURNAL);
    test.then([error(401, "no")])
        .runner(&["team.yaml", "--record", JOURNAL])
        .exit(4)
        .stderr_has("runner resume run.jsonl.partial");
    assert_eq!(test.read(JOURNAL), old);
    test.then([text("new")]).runner(&["resume", "run.jsonl.partial"]).exit(0);
    test.runner(REPLAY).stdout("new\n");
}

#[test]
fn a_journal_in_use_is_refused() {
    let test = Test::new(ONE_AGENT).replies([silence()]);
    let mut first = test.spawn(&["team.yaml", "--record", JOURNAL]);
    wait_until("the first run calls", || test.server.chats_so_far() == 1);
    test.runner(&["resume", JOURNAL]).exit(2).stderr_has("is locked");
    test.runner(&["team.yaml", "--record", JOURNAL]).exit(2).stderr_has("is locked");
    first.kill().unwrap();
    first.wait().unwrap();
}

#[test]
#[cfg(unix)]
fn a_full_disk_is_exit_1_and_an_answer_in_hand_is_printed() {
    let answer = "long ".repeat(20_000);
    let test = Test::new(ONE_AGENT).replies([text(answer.trim())]);
    let limited = "trap '' XFSZ; ulimit -f 40; exec \"$0\" team.yaml -q";
    let child =
        test.command("sh").args(["-c", limited, env!("CARGO_BIN_EXE_runner")]).spawn().unwrap();
    test.finish(child).exit(1).stdout_has(answer.trim()).stderr_has("cannot write the journal");
}

#[test]
fn a_replay_uses_the_reply_as_read_and_else_reads_the_response() {
    let test = recorded();
    test.edit(JOURNAL, r#""content":"こんにちは""#, r#""content":"<think>hm</think>raw""#);
    test.runner(REPLAY).exit(0).stdout("こんにちは\n");
    test.edit(JOURNAL, r#""reply":{"#, r#""unknown":{"#);
    test.runner(REPLAY).exit(0).stdout("raw\n");
}

#[test]
fn lines_and_events_of_a_later_release_are_skipped() {
    let test = recorded();
    let later = "{\"note\":{\"a\":1}}\n{\"event\":{\"event\":\"mused\",\"on\":1}}\n{\"outcome\":";
    test.edit(JOURNAL, "{\"outcome\":", later);
    test.runner(REPLAY).exit(0).stdout("こんにちは\n");
}

#[test]
fn a_difference_from_another_releases_journal_names_both_versions() {
    let (test, now) = (recorded(), env!("CARGO_PKG_VERSION"));
    test.edit("team.yaml", "Be brief.", "Be kind.");
    test.runner(REPLAY).exit(5).never_shows("written by");
    test.edit(JOURNAL, &format!(r#""runner":"{now}""#), r#""runner":"0.0.9""#);
    test.runner(REPLAY).exit(5).stderr_has(&format!("runner 0.0.9, and this is runner {now}"));
}
