//! Running the binary once, and holding what it cost against a target.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

use serde_json::json;
use tempfile::TempDir;

use crate::server::{Request, Response, Server};

/// What timing noise may add to a ratio.
const SLACK: f64 = 1.25;

pub struct Bench {
    folder: TempDir,
    server: Server,
    traffic: Arc<AtomicUsize>,
    /// The code that each run must end with.
    pub exit: i32,
}

pub struct Cost {
    pub seconds: f64,
    pub mib: f64,
    pub journal: f64,
    /// The bytes sent and received.
    pub traffic: f64,
}

impl Bench {
    pub fn new(workflow: &str, model: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        Self::refusing(workflow, move |request| Ok(model(request)))
    }

    pub fn refusing(
        workflow: &str,
        model: impl Fn(&Request) -> Result<String, Response> + Send + Sync + 'static,
    ) -> Self {
        let traffic = Arc::<AtomicUsize>::default();
        let counted = traffic.clone();
        let server = Server::start(move |request| {
            if !request.is_chat() {
                return Response { status: 404, ..Response::default() };
            }
            let content = match model(request) {
                Ok(content) => content,
                Err(refusal) => return refusal,
            };
            let chunk =
                json!({"choices": [{"delta": {"content": content}, "finish_reason": "stop"}]});
            let body = format!("data: {chunk}\n\n").into_bytes();
            counted.fetch_add(
                body.len() + request.headers["content-length"].parse::<usize>().unwrap(),
                SeqCst,
            );
            Response { status: 200, body, ..Response::default() }
        });
        let bench = Self { folder: TempDir::new().unwrap(), server, traffic, exit: 0 };
        fs::write(bench.path("team.yaml"), workflow).unwrap();
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn record(&self, arguments: &[&str]) -> Cost {
        let _ = fs::remove_file(self.path("run.jsonl"));
        self.run(&[&["team.yaml", "--record", "run.jsonl"], arguments].concat())
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("OPENAI_BASE_URL", self.server.url("/v1")).current_dir(self.path(""));
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Cost {
        let mut command = self.command("time");
        command
            .args(["-q", "-f", "%M", "-o", "peak", env!("CARGO_BIN_EXE_runner")])
            .args(arguments);
        let seconds = seconds_of(&mut command, self.exit);
        self.server.take_requests();
        Cost {
            seconds,
            mib: fs::read_to_string(self.path("peak")).unwrap().trim().parse::<f64>().unwrap()
                / 1024.0,
            journal: fs::metadata(self.path("run.jsonl")).map_or(0.0, |file| file.len() as f64),
            traffic: self.traffic.swap(0, SeqCst) as f64,
        }
    }
}

pub fn seconds_of(command: &mut Command, exit: i32) -> f64 {
    let start = Instant::now();
    let status = command.status().expect("GNU time is installed");
    assert_eq!(status.code(), Some(exit), "{command:?}");
    start.elapsed().as_secs_f64()
}

/// Of a process that is still running.
pub fn peak_mib_of(process: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}

impl Cost {
    /// The run with the median time.
    pub fn median(runs: usize, run: impl FnMut() -> Self) -> Self {
        let mut costs: Vec<Self> = std::iter::repeat_with(run).take(runs).collect();
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs.swap_remove(runs / 2)
    }

    /// The pair with the median ratio of times. A machine's speed drifts, so the sizes take turns.
    pub fn paired<T>(runs: usize, sizes: &[T; 2], run: impl Fn(&T) -> Self) -> [Self; 2] {
        let mut pairs: Vec<_> = (0..runs).map(|_| sizes.each_ref().map(&run)).collect();
        let ratio = |[small, large]: &[Self; 2]| large.seconds / small.seconds;
        pairs.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        pairs.swap_remove(runs / 2)
    }
}

#[derive(Default)]
pub struct Targets {
    missed: bool,
}

impl Targets {
    pub fn at_most(&mut self, what: &str, figure: f64, target: f64) {
        self.missed |= figure > target;
        println!(
            "{what:62} {figure:8.2}  at most {target:6.1}  {}",
            if figure > target { "MISSED" } else { "ok" }
        );
    }

    /// Nothing grows faster than the work, which grew `factor` times.
    pub fn in_proportion(&mut self, what: &str, small: &Cost, large: &Cost, factor: f64) {
        println!(
            "{what}: {:.2} s, {:.0} MiB and a journal of {:.1} MB, for {factor:.1} times the work",
            large.seconds,
            large.mib,
            large.journal / 1e6
        );
        for (name, ratio) in [
            ("time", large.seconds / small.seconds),
            ("memory", large.mib / small.mib),
            ("journal", large.journal / small.journal),
        ] {
            self.at_most(&format!("    {name}, times"), ratio, factor * SLACK);
        }
    }

    pub fn exit_code(&self) -> ExitCode {
        u8::from(self.missed).into()
    }
}
