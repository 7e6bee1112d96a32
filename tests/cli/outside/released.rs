//! What each earlier release wrote: the archives in the folder that `RELEASED` names.

use std::fs;
use std::path::Path;

use crate::support::*;

/// The files with this extension, from the test's folder.
fn files(test: &Test, extension: &str) -> Vec<String> {
    let all = walkdir::WalkDir::new(test.path("released")).sort_by_file_name();
    let paths = all.into_iter().map(|entry| entry.unwrap().into_path());
    let found: Vec<_> = (paths.filter(|path| path.extension().is_some_and(|own| own == extension)))
        .map(|path| path.strip_prefix(test.path("")).unwrap().to_str().unwrap().to_owned())
        .collect();
    assert!(!found.is_empty(), "the archive has no .{extension} file");
    found
}

fn unpacked(archive: &Path) -> Test {
    let test = Test::new("").env("MAPS_URL", "SERVER/mcp").env("WEATHER_KEY", "none");
    let tar = test.command("tar").arg("-xf").arg(archive).spawn().unwrap();
    test.finish(tar).exit(0);
    test.model(obliging)
}

#[test]
#[ignore = "needs the archives of earlier releases"]
fn every_workflow_passes_check_and_every_journal_opens_and_is_rerun() {
    let entries = fs::read_dir(std::env::var("RELEASED").unwrap()).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let archives: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "xz")).collect();
    assert!(!archives.is_empty());
    for archive in archives {
        let test = unpacked(&archive);
        for workflow in files(&test, "yaml") {
            test.runner(&["check", &workflow]).exit(0);
        }
        for journal in files(&test, "jsonl") {
            let old = test.read(&journal);
            test.runner(&["report", &journal, "-o", "-"]).exit(0).stdout_has("</html>");
            test.runner(&["report", &journal, "--text"]).exit(0).stdout_has("(exit ");

            let arguments = ["rerun", &journal, "--yes", "--record", JOURNAL];
            let rerun = test.runner(&arguments);
            // This model may fall short, and a tool's folder may not be in the archive.
            let has_run =
                [0, 3, 6, 7].contains(&rerun.code) || rerun.stderr.contains("error: the tool `");
            assert!(has_run, "{journal} of {archive:?}: {rerun}");
            test.runner(&["test", JOURNAL, "--yes"]).exit(0).requests(0);
            fs::remove_file(test.path(JOURNAL)).unwrap();
            assert_eq!(test.read(&journal), old);
        }
    }
}
