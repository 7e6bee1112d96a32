//! `runner undo`, and the copies that it rests on.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

const TOOLS: &str = "tools: {fs: {files: {root: site, allow: [read, edit, write]}}}";

fn tidying() -> Test {
    Test::new(&format!(
        "{TOOLS}
flow:
  steps:
    - {{tool: fs.edit, args: {{path: menu.txt, old: tea, new: cocoa}}}}
    - {{tool: fs.edit, args: {{path: menu.txt, old: buns, new: tarts}}}}
    - {{tool: fs.write, args: {{path: new/deep/hours.txt, content: Closed.}}}}"
    ))
    .file("site/menu.txt", "tea\r\nbuns\r\n")
}

/// Each file with its bytes, and each folder.
fn contents(test: &Test) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let entries = walkdir::WalkDir::new(test.path("site")).into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().to_owned(), fs::read(entry.path()).ok())).collect()
}

#[test]
fn a_run_lists_its_changes_and_undo_takes_them_back() {
    let test = tidying();
    let before = contents(&test);
    test.runner(&["undo"]).exit(0).stderr_has("nothing to undo");
    test.run().exit(0).stderr_has("changed:\n  site/menu.txt\n  site/new/deep/hours.txt\n");
    test.runner(&["undo"])
        .exit(0)
        .stdout("restored site/menu.txt\nremoved site/new/deep/hours.txt\n");
    assert_eq!(contents(&test), before);

    test.write("site/menu.txt", "mine");
    test.runner(&["undo", "--force"]).exit(0).stderr_has("nothing to undo");
    test.runner(&["undo", "team.yaml"]).exit(2).stderr_has("there is no journal at team.yaml");
    assert_eq!(test.read("site/menu.txt"), "mine");
}

#[test]
fn a_file_that_has_changed_since_is_left_unless_forced() {
    let test = tidying();
    assert_eq!(test.run_with(&["--json"]).json()["changed_files"][0], "site/menu.txt");
    test.write("site/menu.txt", "my own menu");
    test.runner(&["undo"]).exit(1).stdout_has("left site/menu.txt").stdout_has("removed site/new");
    assert_eq!(test.read("site/menu.txt"), "my own menu");

    let forced = test.runner(&["undo", JOURNAL, "--force"]).exit(0);
    assert_eq!(test.read("site/menu.txt"), "tea\r\nbuns\r\n");
    assert_eq!(test.read(forced.stdout.split(' ').next_back().unwrap().trim()), "my own menu");
}

fn pausing() -> Test {
    let test = tidying();
    test.edit("team.yaml", "tools: {", "tools: {pause: {ask: {question: Go on}}, ");
    test.edit("team.yaml", "    - {tool: fs.write", "    - {tool: pause}\n    - {tool: fs.write");
    test
}

#[test]
fn a_run_that_was_undone_does_not_go_on() {
    let test = pausing();
    test.run().exit(6).stderr_has("runner undo");
    test.runner(&["undo"]).exit(0).stdout("restored site/menu.txt\n");
    test.runner(&["resume", JOURNAL, "--reply", "y"]).exit(2).stderr_has("were undone");
    assert!(!test.path("site/new").exists());
}

#[test]
fn undo_covers_both_parts_of_a_resumed_run_and_no_other_run() {
    let test = pausing().file("idle.yaml", "flow: {steps: [{stop: Idle.}]}");
    let before = contents(&test);
    test.run().exit(6);
    test.runner(&["resume", JOURNAL, "--reply", "y"]).exit(0).stderr_has("site/menu.txt");
    fs::rename(test.path(JOURNAL), test.path("moved.jsonl")).unwrap();
    test.runner(&["idle.yaml", "--record", JOURNAL]).exit(0).never_shows("changed");
    test.runner(&["undo"]).exit(0).stderr_has("nothing to undo");
    test.runner(&["undo", "moved.jsonl"]).exit(0);
    assert_eq!(contents(&test), before);
}

#[test]
#[cfg(unix)]
fn the_copies_are_private_and_the_oldest_go_past_the_limit() {
    use std::os::unix::fs::PermissionsExt;
    let test = tidying();
    test.run().exit(0);
    let kept = walkdir::WalkDir::new(test.path(".runner/undo")).into_iter().map(Result::unwrap);
    let kept: Vec<_> = kept.collect();
    assert!(kept.iter().all(|entry| entry.metadata().unwrap().permissions().mode() & 0o077 == 0));

    let log = kept.iter().find(|entry| entry.file_name() == "log").unwrap().path();
    fs::File::create(log.with_file_name("sparse")).unwrap().set_len(1 << 30).unwrap();
    test.write("site/menu.txt", "tea and buns");
    test.runner(&["team.yaml"]).exit(0);
    test.runner(&["undo", JOURNAL]).exit(1).stderr_has("dropped to make room");
    test.runner(&["undo"]).exit(0).stdout("restored site/menu.txt\n");
}

#[test]
#[cfg(unix)]
fn a_disk_with_no_room_for_the_copy_stops_the_write() {
    let yaml =
        format!("{TOOLS}\nflow: {{steps: [{{tool: fs.write, args: {{path: a, content: new}}}}]}}");
    let test = Test::new(&yaml).file("site/a", "old ".repeat(50_000));
    let before = contents(&test);
    let limited = "trap '' XFSZ; ulimit -f 80; exec \"$0\" team.yaml";
    let child = test.command("sh").args(["-c", limited, env!("CARGO_BIN_EXE_runner")]).spawn();
    test.finish(child.unwrap()).exit(1).stderr_has("nothing was changed");
    test.runner(&["undo"]).exit(0).stderr_has("nothing to undo");
    assert_eq!(contents(&test), before);
}

#[test]
#[cfg(unix)]
fn the_next_run_clears_the_draft_of_a_killed_one() {
    let yaml = format!(
        "{TOOLS}\nflow: {{steps: [{{tool: fs.write, args: {{path: a, content: \"{{{{ 'x' * 30000 }}}}\"}}}}]}}"
    );
    let test =
        Test::new(&yaml).file("site/a", "old").file("idle.yaml", "flow: {steps: [{stop: Idle.}]}");
    let before = contents(&test);
    // The system ends a process that writes past this size, here in the middle of the draft.
    let limited = "ulimit -c 0; ulimit -f 20; exec \"$0\" team.yaml --record /dev/null";
    let child = test.command("sh").args(["-c", limited, env!("CARGO_BIN_EXE_runner")]).spawn();
    test.finish(child.unwrap());
    assert_eq!(test.read("site/a"), "old");
    test.runner(&["idle.yaml"]).exit(0);
    assert_eq!(contents(&test), before);
}

const FILES: [&str; 6] = ["a.txt", "b.txt", "old/c.txt", "d.txt", "new/e.txt", "new/inner/f.txt"];
/// Ends every text that the run writes, so a file that lacks it is torn.
const END: &str = "<end>";

fn random_step(random: &mut ChaCha8Rng, may_branch: bool) -> Value {
    let (path, mark) = (FILES[random.random_range(0..FILES.len())], random.random::<u16>());
    let (tool, args) = match random.random_range(0..if may_branch { 6 } else { 4 }) {
        0 => ("fs.read", json!({"path": path})),
        1 | 2 => ("fs.edit", json!({"path": path, "old": END, "new": format!("{mark}\n{END}")})),
        3 => (
            "fs.write",
            json!({"path": path, "content": format!("{{{{ '{mark} ' * 999 }}}}{END}")}),
        ),
        _ => return json!({"parallel": Vec::from_iter((0..4).map(|_| random_step(random, false)))}),
    };
    json!({"tool": tool, "args": args, "may_fail": true})
}

#[test]
fn after_random_changes_and_kills_undo_gives_back_every_byte() {
    let mut restored = 0;
    for seed in 0..12 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let steps = Value::from_iter((0..15).map(|_| random_step(random, true)));
        let test = Test::new(&format!("{TOOLS}\nflow: {{steps: {steps}}}"));
        for (path, text) in FILES.iter().zip(resaved(&format!("été\n{END}"))) {
            test.write(format!("site/{path}"), text);
        }
        let before = contents(&test);
        let lines = || {
            fs::read(test.path(JOURNAL)).map_or(0, |text| text.split(|byte| *byte == b'\n').count())
        };
        for command in
            [&["team.yaml", "--record", JOURNAL, "-q"][..], &["resume", JOURNAL, "--yes", "-q"]]
        {
            let (last_line, mut child) =
                (lines() + random.random_range(3..90), test.spawn(command));
            while lines() < last_line && child.try_wait().unwrap().is_none() {
                std::thread::yield_now();
            }
            child.kill().unwrap();
            child.wait().unwrap();
            for path in FILES.map(|path| test.path("site").join(path)) {
                let now = fs::read(&path).ok();
                let is_old = before.get(&path).cloned().flatten() == now;
                assert!(is_old || now.unwrap().ends_with(END.as_bytes()), "seed {seed}: {path:?}");
            }
        }
        restored += test.runner(&["undo"]).exit(0).stdout.lines().count();
        assert_eq!(contents(&test), before, "seed {seed}");
    }
    assert!(restored > 12, "the runs changed only {restored} files");
}
