//! Journals in PostgreSQL, beside journals in files. It needs `initdb` and `pg_ctl` on the PATH.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use crate::measure::{Bench, Targets, seconds_of};
use crate::postgres::Postgres;
use crate::served::{Served, answer_of, in_background, says};

/// The scripted server stands in for the shop too.
const AGENT_AND_TOOL: &str = r#"
agents: {A: {}}
tools: {pay: {http: {method: POST, url: '${OPENAI_BASE_URL}/chat/completions', json: {messages: []}}}}
"#;

fn runner(bench: &Bench, postgres: Option<&Postgres>, arguments: &[&str]) -> Command {
    let mut command = bench.command(env!("CARGO_BIN_EXE_runner"));
    command.envs(postgres.map(|postgres| ("RUNNER_STORE", postgres.url())));
    command.args(arguments).arg("--yes");
    command
}

fn serve(bench: &Bench, postgres: Option<&Postgres>) -> Served {
    Served::start(&mut runner(bench, postgres, &["serve", "team.yaml"]))
}

pub fn calls(targets: &mut Targets) {
    const CALLS: usize = 500;
    let postgres = Postgres::start();
    for (what, step) in [("a model call", "agent: A"), ("a call that may act", "tool: pay")] {
        let flow = format!(
            "flow: {{steps: [{{each: '{{{{ range({CALLS}) | list }}}}', jobs: 1, {step}}}]}}"
        );
        let bench = Bench::new(&format!("task: Go.{AGENT_AND_TOOL}{flow}"), |_| "Done.".into());
        let [in_file, in_database] = [None, Some(&postgres)].map(|store| {
            let mut times =
                [(); 5].map(|()| seconds_of(&mut runner(&bench, store, &["team.yaml"]), 0));
            times.sort_by(f64::total_cmp);
            times[2] * 1000.0 / CALLS as f64
        });
        println!("{what}: {in_file:.2} ms with a file, {in_database:.2} ms with the database");
        targets.at_most("    the database adds, ms", in_database - in_file, 5.0);
    }
}

/// Each task is a model call, a call that may act, and another model call.
pub fn tasks(targets: &mut Targets) {
    const CALLERS: usize = 48;
    const TASKS: usize = CALLERS * 100;
    let flow = "flow: {steps: [{agent: A}, {tool: pay}, {agent: A}]}";
    for (what, copy_count, has_database) in
        [("files", 1, false), ("one copy", 1, true), ("three copies", 3, true)]
    {
        let bench = Bench::new(&format!("{AGENT_AND_TOOL}{flow}"), |_| "Done.".into());
        let postgres = has_database.then(Postgres::start);
        let copies = Vec::from_iter((0..copy_count).map(|_| serve(&bench, postgres.as_ref())));
        let wrong = AtomicUsize::new(0);
        let call = |copy: &Served| {
            let is_wrong = |_: &usize| answer_of(&copy.send(says("Go."))) != "Done.";
            wrong.fetch_add((0..TASKS / CALLERS).filter(is_wrong).count(), SeqCst);
        };
        let (before, start) = (postgres.as_ref().map(Load::of), Instant::now());
        std::thread::scope(|scope| {
            copies.iter().cycle().take(CALLERS).for_each(|copy| _ = scope.spawn(|| call(copy)))
        });
        println!("{what}: {:.0} tasks a second", TASKS as f64 / start.elapsed().as_secs_f64());
        if let Some((before, after)) = before.zip(postgres.as_ref().map(Load::of)) {
            after.print_since(&before, TASKS);
        }
        targets.at_most("    wrong answers", wrong.load(SeqCst) as f64, 0.0);
    }
}

/// From the signal until another copy makes the model call that the first was waiting for.
pub fn takeover(targets: &mut Targets) {
    for (what, signal) in [("killed", "-KILL"), ("frozen", "-STOP")] {
        let (called, calls) = mpsc::channel();
        let called = Mutex::new(called);
        let bench = Bench::new("agents: {A: {}}\nflow: {agent: A}", move |_| {
            called.lock().unwrap().send(()).unwrap();
            std::thread::sleep(Duration::from_secs(2));
            "Done.".into()
        });
        let postgres = Postgres::start();
        let copies = [(); 2].map(|()| serve(&bench, Some(&postgres)));
        copies[0].send(in_background("Go."));
        calls.recv().unwrap();
        let start = Instant::now();
        seconds_of(Command::new("kill").args([signal, &copies[0].child.id().to_string()]), 0);
        calls.recv_timeout(Duration::from_secs(60)).unwrap();
        let seconds = start.elapsed().as_secs_f64();
        targets.at_most(&format!("a {what} copy's task goes on after, s"), seconds, 15.0);
    }
}

/// What the database has done so far.
struct Load {
    processor_ms: f64,
    commits: f64,
    log_bytes: f64,
    table_bytes: f64,
}

impl Load {
    fn of(postgres: &Postgres) -> Self {
        let first_word = |path| {
            let text = fs::read_to_string(path).ok()?;
            text.split_whitespace().next()?.parse::<u64>().ok()
        };
        let server = first_word(postgres.path("data/postmaster.pid")).unwrap();
        let workers = fs::read_to_string(format!("/proc/{server}/task/{server}/children")).unwrap();
        let nanoseconds = |worker| first_word(format!("/proc/{worker}/schedstat").into());
        let number = |sql| postgres.sql(&format!("SELECT {sql}")).parse().unwrap();
        Self {
            processor_ms: workers.split_whitespace().filter_map(nanoseconds).sum::<u64>() as f64
                / 1e6,
            commits: number("pg_current_xact_id()"),
            log_bytes: number("pg_current_wal_lsn() - '0/0'"),
            table_bytes: number("pg_database_size('postgres')"),
        }
    }

    fn print_since(&self, before: &Self, tasks: usize) {
        let each = |of: fn(&Self) -> f64| (of(self) - of(before)) / tasks as f64;
        println!(
            "    a task costs it {:.2} ms of processor, {:.1} commits, {:.1} kB of log and {:.1} kB of tables",
            each(|load| load.processor_ms),
            each(|load| load.commits),
            each(|load| load.log_bytes) / 1e3,
            each(|load| load.table_bytes) / 1e3,
        );
    }
}
