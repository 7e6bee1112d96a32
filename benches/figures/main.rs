//! `cargo bench`: the figures in `docs/performance.md`, each beside its target. Every run is the
//! whole process, against a scripted server on loopback. It needs Linux and GNU `time`.
//! `cargo bench -- NAME` takes only the measures whose names hold NAME.

mod files;
mod measure;
mod page;
#[cfg(all(unix, feature = "postgres"))]
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/cli/support/postgres.rs"]
mod postgres;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/cli/support/served.rs"]
mod served;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/cli/support/server.rs"]
mod server;
#[cfg(all(unix, feature = "postgres"))]
mod stores;

use std::collections::VecDeque;
use std::fs;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use measure::{Bench, Cost, Targets, peak_mib_of, seconds_of};
use serde_json::json;
use served::{Served, answer_of, says};
use server::Response;

const EACH: &str = "
inputs: {n: {type: integer}}
agents: {A: {instructions: Classify the ticket.}}
flow: {steps: [{id: rows, each: '{{ range(inputs.n) | list }}', jobs: 32, agent: A, task: 'Ticket {{ item }}'}]}
";

type Measure = fn(&mut Targets);

const MEASURES: &[(&str, Measure)] = &[
    ("replays", replays),
    ("long_output", long_output),
    ("items_in_flight", items_in_flight),
    ("items_under_a_rate_limit", items_under_a_rate_limit),
    ("many_items", many_items),
    ("rerun", rerun),
    ("long_report", long_report),
    ("growth", growth),
    ("served_tasks", served_tasks),
    #[cfg(all(unix, feature = "postgres"))]
    ("postgres_calls", stores::calls),
    #[cfg(all(unix, feature = "postgres"))]
    ("postgres_tasks", stores::tasks),
    #[cfg(all(unix, feature = "postgres"))]
    ("postgres_takeover", stores::takeover),
    ("large_folder", files::large_folder),
    ("long_table", files::long_table),
    ("page_event", page::event),
    ("page_of_runs", page::many_runs),
    ("page_of_batch", page::long_batch),
];

fn main() -> ExitCode {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let mut targets = Targets::default();
    for (_, measure) in MEASURES.iter().filter(|(name, _)| name.contains(&wanted)) {
        measure(&mut targets);
    }
    targets.exit_code()
}

fn replays(targets: &mut Targets) {
    let bench = Bench::new("", |_| String::new());
    let [workflow, journal] = ["tokyo.yaml", "recordings/tokyo.jsonl"]
        .map(|name| format!("{}/workflows/{name}", env!("CARGO_MANIFEST_DIR")));
    // Without GNU time around it, whose own start would be a good part of the figure.
    let mut replay = bench.command(env!("CARGO_BIN_EXE_runner"));
    replay.args([&workflow, "--replay", &journal]);
    let mut times = [(); 41].map(|()| seconds_of(&mut replay, 0));
    times.sort_by(f64::total_cmp);
    targets.at_most("Tokyo replay, ms", times[times.len() / 2] * 1000.0, 15.0);

    let moved = fs::read_to_string(journal).unwrap().replacen(
        "\"workflows/tokyo.yaml\"",
        &json!(workflow).to_string(),
        1,
    );
    (0..200).for_each(|number| fs::write(bench.path(&format!("{number}.jsonl")), &moved).unwrap());
    targets.at_most(
        "test on 200 Tokyo journals, s",
        Cost::median(3, || bench.run(&["test", "."])).seconds,
        2.0,
    );
}

fn long_output(targets: &mut Targets) {
    let yaml = "task: Go.\ntools: {t: {command: {argv: [sh, -c, 'yes 東京 tower | head -n 77000000']}}}\nagents: {A: {tools: [t]}}\nflow: {agent: A}";
    let mut bench = Bench::new(yaml, |request| {
        if request.messages().len() == 1 {
            r#"<tool_call>{"name": "t", "arguments": {}}</tool_call>"#.into()
        } else {
            "done".into()
        }
    });
    bench.exit = 3; // the model cannot read it all
    let cost = bench.record(&[]);
    assert!(fs::read_to_string(bench.path("run.jsonl")).unwrap().contains(r#""was_cut":true"#));
    targets.at_most("a command that writes 1 GB, MiB", cost.mib, 50.0);
}

fn items_in_flight(targets: &mut Targets) {
    const DELAY: Duration = Duration::from_millis(100);
    let (now, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let bench = Bench::new(EACH, move |_| {
        most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(DELAY);
        now.fetch_sub(1, SeqCst);
        "bug".into()
    });
    let cost = Cost::median(3, || bench.record(&["--input", "n=640"]));
    targets.at_most(
        "640 items at jobs 32, times the ideal",
        cost.seconds / (DELAY * 640 / 32).as_secs_f64(),
        1.2,
    );
    targets.at_most("640 items at jobs 32, calls in flight", seen.load(SeqCst) as f64, 32.0);
}

/// The server takes 20 requests in any one second, and asks the others to wait for a second.
fn items_under_a_rate_limit(targets: &mut Targets) {
    const RATE: usize = 20;
    let (taken, refused) = (Mutex::new(VecDeque::new()), Arc::new(AtomicUsize::new(0)));
    let seen = refused.clone();
    let bench = Bench::refusing(EACH, move |_| {
        let mut taken = taken.lock().unwrap();
        taken.retain(|then: &Instant| then.elapsed() < Duration::from_secs(1));
        if taken.len() == RATE {
            refused.fetch_add(1, SeqCst);
            let headers = vec![("Retry-After", "1".into())];
            return Err(Response { status: 429, headers, ..Response::default() });
        }
        taken.push_back(Instant::now());
        drop(taken);
        std::thread::sleep(Duration::from_millis(100));
        Ok("bug".into())
    });
    let seconds = bench.record(&["--input", "n=640"]).seconds;
    println!("640 items at 20 a second: {seconds:.1} s, {} requests refused", seen.load(SeqCst));
    targets.at_most("    times what the limit allows", seconds / (640 / RATE) as f64, 1.3);
}

fn many_items(targets: &mut Targets) {
    let sizes = ["n=1000", "n=10000"].map(|items| {
        let bench = Bench::new(EACH, |_| {
            std::thread::sleep(Duration::from_millis(5));
            "bug".into()
        });
        (bench, items)
    });
    let live = Cost::paired(3, &sizes, |(bench, items)| bench.record(&["--input", items]));
    let replay =
        Cost::paired(9, &sizes, |(bench, _)| bench.run(&["team.yaml", "--replay", "run.jsonl"]));
    let resume = Cost::paired(3, &sizes, |(bench, _)| {
        let whole = fs::read(bench.path("run.jsonl")).unwrap();
        fs::write(bench.path("run.jsonl"), &whole[..whole.len() / 2]).unwrap();
        bench.run(&["resume", "run.jsonl"])
    });
    for (what, [few, many]) in [("live", live), ("replay", replay), ("resume from half", resume)] {
        targets.at_most(&format!("10,000 items, {what}, MiB"), many.mib, 150.0);
        targets.in_proportion(&format!("10,000 against 1,000 items, {what}"), &few, &many, 10.0);
    }
}

fn rerun(targets: &mut Targets) {
    let bench = Bench::new(EACH, |_| "bug".into());
    bench.record(&["--input", "n=10000"]);
    let commands = [&["team.yaml", "--replay", "run.jsonl"][..], &["rerun", "run.jsonl"]];
    let [replay, rerun] = Cost::paired(3, &commands, |command| bench.run(command));
    println!("a rerun of 10,000 items: {:.2} s and {:.0} MiB", rerun.seconds, rerun.mib);
    targets.at_most("    bytes sent to the model", rerun.traffic, 0.0);
    targets.at_most("    time against their replay, times", rerun.seconds / replay.seconds, 2.0);
    targets.at_most("    memory against their replay, times", rerun.mib / replay.mib, 2.0);
}

fn long_report(targets: &mut Targets) {
    let bench = Bench::new(EACH, |_| "bug".into());
    bench.record(&["--input", "n=100000"]);
    targets.at_most(
        "the report of 100,000 items, MiB",
        bench.run(&["report", "run.jsonl"]).mib,
        300.0,
    );
    let page = fs::metadata(bench.path("run.html")).unwrap().len();
    targets.at_most("    its page, MB", page as f64 / 1e6, 5.0);
}

fn growth(targets: &mut Targets) {
    let team = |agents: usize, rounds: usize| {
        let names: Vec<String> = (0..agents).map(|number| format!("Agent{number}")).collect();
        let mut workflow = json!({"task": "Go.", "agents": {"Manager": {}}, "flow": {"magentic": {"manager": "Manager", "participants": names}}});
        workflow["flow"]["magentic"]["finish_when"] = format!("{{{{ round > {rounds} }}}}").into();
        workflow["limits"] = json!({"max_rounds": rounds + 1});
        names.iter().for_each(|name| {
            workflow["agents"][name] = json!({"description": "Does one part of the work."})
        });
        let bench = Bench::new(&workflow.to_string(), move |request| {
            let turn = request.messages().len() / 2;
            let ledger = json!({"is_request_satisfied": false, "is_in_loop": false, "is_progress_being_made": true,
                "next_speaker": format!("Agent{}", turn % agents), "instruction_or_question": format!("Do part {turn}.")});
            if request.last().contains("is_request_satisfied") {
                ledger.to_string()
            } else {
                format!("Part {turn} is done. ").repeat(10)
            }
        });
        Cost::median(5, || bench.record(&[]))
    };
    let reply = |bytes: usize| {
        let bench = Bench::new("task: Go.\nagents: {A: {}}\nflow: {agent: A}", move |_| {
            "word ".repeat(bytes / 5)
        });
        Cost::median(5, || bench.record(&[]))
    };
    for (what, small, large) in [
        ("200 against 20 rounds", team(3, 20), team(3, 200)),
        ("100 against 10 agents", team(10, 10), team(100, 100)),
        ("a reply of 10 MB against 1 MB", reply(1_000_000), reply(10_000_000)),
    ] {
        targets.in_proportion(what, &small, &large, large.traffic / small.traffic);
    }
}

fn served_tasks(targets: &mut Targets) {
    let bench = Bench::new("agents: {A: {}}\nflow: {agent: A}", |request| {
        std::thread::sleep(Duration::from_millis(50));
        format!("Done: {}", request.last())
    });
    let served =
        Served::start(bench.command(env!("CARGO_BIN_EXE_runner")).args(["serve", "team.yaml"]));
    let wrong = AtomicUsize::new(0);
    let call = |caller: usize, wave: usize| {
        for task in (0..10).map(|number| format!("task {number} of caller {caller} in wave {wave}"))
        {
            let is_right = *answer_of(&served.send(says(&task))) == format!("Done: {task}");
            wrong.fetch_add(usize::from(!is_right), SeqCst);
        }
    };
    let start = Instant::now();
    let [half, all, twice] = [0..1, 1..2, 2..4].map(|waves| {
        for wave in waves {
            std::thread::scope(|scope| {
                (0..50).for_each(|caller| _ = scope.spawn(move || call(caller, wave)))
            });
        }
        peak_mib_of(served.child.id())
    });
    println!(
        "2,000 served tasks, 50 at a time: {:.1} s; peak MiB after 500, 1,000 and 2,000: {half:.1}, {all:.1}, {twice:.1}",
        start.elapsed().as_secs_f64()
    );
    targets.at_most("    wrong answers", wrong.load(SeqCst) as f64, 0.0);
    targets.at_most("    memory after 2,000 against 1,000, times", twice / all, 1.1);
}
