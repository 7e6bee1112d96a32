//! The committed journals. `workflows/recordings/README.md` says where each came from.

use crate::support::*;

#[test]
fn each_recording_replays_with_no_server_no_tool_and_no_person() {
    insta::glob!("../../workflows/recordings", "*.jsonl", |path| {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let [workflow, journal] =
            [format!("workflows/{name}.yaml"), format!("workflows/recordings/{name}.jsonl")];
        let test = Test::workflow("").env("PATH", "");
        test.runner(&["test", &journal]).exit(0).never_shows("warning");
        let Ran { stdout, stderr, .. } =
            test.runner(&[&workflow, "--replay", &journal]).requests(0);
        insta::assert_snapshot!(format!("{stderr}--- stdout\n{stdout}"));
    });
}

/// Never record these again: they stand for the journals that users have stored.
#[test]
fn a_journal_of_format_1_still_replays_resumes_and_reports() {
    let test = Test::new("").copy("tests/journals").env("PATH", "");
    let journal = "tests/journals/format-1/run.jsonl";
    test.runner(&["test", journal]).exit(0).requests(0);
    let finished = test.runner(&["resume", journal]).exit(0);
    test.runner(&["report", journal, "-o", "-"]).exit(0).stdout_has("Replanning");

    let whole = test.read(journal);
    test.write(journal, &whole[..whole.rfind("{\"outcome\"").unwrap()]);
    // Its MCP server's address comes from a variable that is not set here.
    test.runner(&["resume", journal]).exit(6).stderr_has("MAPS_URL");
    test.runner(&["resume", journal, "--yes"]).exit(0).stdout(&finished.stdout).requests(0);
}
