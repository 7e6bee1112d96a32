//! `runner test`.

use crate::support::*;

const ASKS: &str = r#"
inputs: {tone: {type: string}}
tools: {q: {ask: {question: Name?}}}
agents: {A: {instructions: "Be {{ inputs.tone }} and brief."}}
flow: {steps: [{id: name, tool: q}, {agent: A, task: "{{ task }} {{ steps.name.answer }} ${MARK}"}]}
"#;

fn recorded_then_edited() -> Test {
    let test = Test::new(ASKS).env("MARK", "!").replies([text("Hi, Ann.")]);
    test.run_with(&["Greet", "--input", "tone=warm", "--reply", "Ann"]).exit(0);
    test.runner(&["test", "."]).exit(0).stdout_has("1 journal: 1 passed, 0 failed");
    test.edit("team.yaml", "brief", "long");
    test
}

#[test]
fn an_edit_fails_with_a_diff_and_passes_once_recorded_again() {
    let test = recorded_then_edited();
    insta::assert_snapshot!(test.runner(&["test", JOURNAL]).exit(5).requests(0).stdout);
    test.runner(&["test", JOURNAL, "--loose"]).exit(0);

    let today = Test::new(&test.read("team.yaml"))
        .file(JOURNAL, test.read(JOURNAL))
        .replies([text("Hello there, Ann.")]);
    today.runner(&["test", "--live", JOURNAL]).exit(0).sent(0, "Be warm and long.\nGreet Ann !");
    today.runner(&["test", JOURNAL]).exit(0).requests(0);
    assert!(test.server.take_requests().is_empty());
}

#[test]
fn a_changed_answer_or_exit_code_fails() {
    for (added, why) in [
        ("answer: Bye.", "-Hi, Ann.\n    +Bye."),
        ("fail_when: true", "the exit code was 0, and is now 7"),
    ] {
        let test = recorded_then_edited();
        test.write("team.yaml", format!("{ASKS}{added}"));
        test.runner(&["test", JOURNAL]).exit(5).stdout_has(why);
    }
}

#[test]
fn accept_keeps_the_responses_and_warns_until_recorded_again() {
    let test = recorded_then_edited();
    test.runner(&["test", "--accept", JOURNAL]).exit(0).stdout_has("accepted").requests(0);
    test.runner(&["test", JOURNAL]).exit(0).stderr_has("rewritten by --accept");
    test.then([text("Hello.")]).runner(&["test", "--live", JOURNAL]).exit(0);
    test.runner(&["test", JOURNAL]).exit(0).never_shows("--accept");
}

#[test]
fn a_failed_live_or_accept_leaves_the_recording_whole() {
    let test = recorded_then_edited();
    let old = test.read(JOURNAL);
    test.then([error(401, "no")])
        .runner(&["test", "--live", JOURNAL])
        .exit(1)
        .stdout_has("the old recording is kept");
    test.then([text(""), text("")])
        .runner(&["test", "--live", JOURNAL])
        .exit(1)
        .stdout_has("exits 3");
    test.write("team.yaml", format!("{ASKS}fail_when: true"));
    test.runner(&["test", "--accept", JOURNAL]).exit(5).stdout_has("is now 7");
    test.write("team.yaml", ASKS.replace("]}", ", {agent: A}]}"));
    test.runner(&["test", "--accept", JOURNAL]).exit(5).stdout_has("A/chat#2");
    assert_eq!(test.read(JOURNAL), old);
}

#[test]
fn other_files_and_the_runs_folder_are_skipped_and_none_found_is_exit_2() {
    let test = Test::new(ONE_AGENT).file("data.jsonl", "{\"format\":1}\n").replies([text("hi")]);
    test.runner(&["team.yaml"]).exit(0);
    test.runner(&["test", "."]).exit(2).stderr_has("no journal was found");
    test.runner(&["test", "gone"]).exit(2).stderr_has("gone");
}

#[test]
fn a_journal_can_be_moved_below_its_workflow() {
    let test = Test::new(ONE_AGENT).replies([text("hi")]);
    test.run();
    let moved = Test::new("")
        .file("a b/team.yaml", ONE_AGENT)
        .file("a b/deep/down/x.jsonl", test.read(JOURNAL));
    moved.runner(&["test", "a b"]).exit(0).stdout_has("1 passed");
}

#[test]
fn junit_holds_a_models_text_as_text() {
    let test = Test::new(ONE_AGENT).replies([text("</failure> & \u{1b}\u{ffff} 東京")]);
    test.run();
    test.write("team.yaml", format!("{ONE_AGENT}answer: other"));
    test.runner(&["test", ".", "--junit", "out/junit.xml"]).exit(5);
    let xml = test.read("out/junit.xml");
    assert!(
        xml.contains("failures=\"1\"")
            && xml.contains("&lt;/failure&gt; &amp; \\u{1b}\u{fffd} 東京"),
        "{xml}"
    );
}
