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
