//! A journal replays under the behaviour that it was recorded with.

use crate::support::*;

const SHAPED: &str =
    "task: Wet?\nagents: {A: {output_schema: {type: object, required: [wet]}}}\nflow: {agent: A}";
const DESCRIPTION: &str = "following this JSON Schema";

fn wet() -> [Response; 1] {
    [value(json!({"wet": true}))]
}

#[test]
fn an_old_journal_and_a_new_one_replay_side_by_side() {
    let test = Test::new(SHAPED).copy("tests/journals").replies(wet());
    test.run().exit(0).sent(0, DESCRIPTION);
    let old = "tests/journals/format-1/run.jsonl";
    test.runner(&["test", old, JOURNAL]).exit(0).requests(0).stdout_has("2 passed");

    // The number is what makes the difference.
    test.edit(old, r#"{"format":1,"#, r#"{"format":1,"behaviour":2,"#);
    test.runner(&["test", old]).exit(1).stdout_has("differs");
}

#[test]
fn resume_keeps_the_old_behaviour_and_recording_again_takes_the_latest() {
    let test = Test::new(SHAPED).replies([error(401, "not yet")]);
    test.run().exit(4);
    let header = test.read(JOURNAL).lines().next().unwrap().replace(r#""behaviour":2,"#, "");
    test.write(JOURNAL, header + "\n");

    test.then(wet()).runner(&["resume", JOURNAL]).exit(0).withheld(0, DESCRIPTION);
    test.runner(&["test", JOURNAL]).exit(0).requests(0);
    test.then(wet()).runner(&["test", "--live", JOURNAL]).exit(0).sent(0, DESCRIPTION);
    test.runner(&["test", JOURNAL]).exit(0).requests(0);
}

#[test]
fn a_later_behaviour_says_to_upgrade() {
    let test = Test::new(ONE_AGENT).replies([text("hi")]);
    test.run().exit(0);
    test.edit(JOURNAL, r#""behaviour":2"#, r#""behaviour":99"#);
    test.runner(&["team.yaml", "--replay", JOURNAL]).exit(2).stderr_has("upgrade");
}
