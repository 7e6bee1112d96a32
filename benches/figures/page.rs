//! `runner ui` in Chromium. These need a `python3` that has Playwright.

use std::fs;
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use crate::EACH;
use crate::measure::{Bench, Targets};
use crate::served::Served;

/// The run is a terminal's, so the page learns of each event from the journal alone.
pub fn event(targets: &mut Targets) {
    let yaml = "task: Go.\nagents: {A: {}}\nflow: {loop: {agent: A, max_iterations: 40}}";
    let bench = Bench::new(yaml, |_| {
        std::thread::sleep(Duration::from_millis(230));
        format!("sent at {}.", UNIX_EPOCH.elapsed().unwrap().as_millis())
    });
    let ui = ui(&bench);
    let mut run = bench.command(env!("CARGO_BIN_EXE_runner")).arg("team.yaml").spawn().unwrap();
    targets.at_most("a reply on the page, the slowest, ms", timed(&["follow", &ui.url()]), 200.0);
    assert!(run.wait().unwrap().success());
}

pub fn many_runs(targets: &mut Targets) {
    let bench = Bench::new("", |_| String::new());
    let tokyo = concat!(env!("CARGO_MANIFEST_DIR"), "/workflows/recordings/tokyo.jsonl");
    fs::create_dir_all(bench.path(".runner/runs")).unwrap();
    fs::copy(tokyo, bench.path("tokyo.jsonl")).unwrap();
    for number in 0..10_000 {
        let journal = bench.path(&format!(".runner/runs/tokyo-{number}.jsonl"));
        fs::hard_link(bench.path("tokyo.jsonl"), journal).unwrap();
    }
    let ms = timed(&["open", &ui(&bench).url(), ".runs a"]);
    targets.at_most("the list of 10,000 runs on the page, ms", ms, 1000.0);
}

pub fn long_batch(targets: &mut Targets) {
    let bench = Bench::new(EACH, |_| "bug".into());
    bench.record(&["--input", "n=100000"]);
    let ui = ui(&bench);
    let ms = timed(&["open", &format!("{}run?journal=run.jsonl", ui.url()), ".items a"]);
    targets.at_most("a batch of 100,000 items on the page, ms", ms, 1000.0);
}

fn ui(bench: &Bench) -> Served {
    Served::start(bench.command(env!("CARGO_BIN_EXE_runner")).args(["ui", "--no-open"]))
}

fn timed(arguments: &[&str]) -> f64 {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/time_page.py");
    let output = Command::new("python3").args(["-B", script]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
}
