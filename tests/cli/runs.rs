//! `runner runs`, and `last`.

use crate::support::*;

#[test]
fn runs_are_listed_newest_first_wherever_they_were_recorded() {
    let test = Test::new(ONE_AGENT);
    test.runner(&["runs"]).exit(0).stdout("").stderr_has("no run");
    test.runner(&["report", "last"]).exit(2).stderr_has("this folder has none");

    test.then([text("hi")]).runner(&["team.yaml"]).exit(0);
    test.then([error(401, "no")])
        .runner(&["team.yaml", "Two\n\u{1b}[2J", "--record", JOURNAL])
        .exit(4);
    test.write(".runner/runs/notes.txt", "no journal");
    let listed = test.runner(&["runs"]).exit(0).never_shows("\u{1b}").stdout;
    let [_, newer, older] = listed.lines().collect::<Vec<_>>()[..] else { panic!("{listed}") };
    assert!(newer.contains("server failed  Two") && newer.ends_with(JOURNAL), "{listed}");
    assert!(older.contains("answered       Hello") && older.contains("team-"), "{listed}");

    test.write(JOURNAL, test.read(JOURNAL).trim_end().rsplit_once('\n').unwrap().0);
    let runs = test.runner(&["runs", "--json", "-n", "1"]).json();
    assert_eq!((runs.as_array().unwrap().len(), &runs[0]["status"]), (1, &json!("unfinished")));
}

#[test]
fn last_stands_for_the_newest_journal_in_every_command() {
    let test = Test::new(ONE_AGENT).replies([text("old")]);
    test.run();
    test.then([error(401, "no")]).runner(&["team.yaml"]).exit(4);
    test.then([text("new")]).runner(&["resume", "last"]).exit(0);
    test.runner(&["team.yaml", "--replay", "last"]).stdout("new\n");
    test.runner(&["test", "last"]).exit(0).stdout_has("team-");
    test.runner(&["report", "last"]).exit(0).stdout_has("team-");
    test.runner(&["rerun", "last"]).stdout("new\n");
}
