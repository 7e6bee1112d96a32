//! The builder that runs the binary, and what it is given to talk to.

pub mod clinic;
pub mod club;
pub mod documents;
#[cfg(all(unix, feature = "postgres", feature = "a2a"))]
pub mod postgres;
mod ran;
mod replies;
#[cfg(feature = "a2a")]
pub mod served;
mod server;
pub mod shop;
pub mod tokyo;

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use ran::Ran;
pub use replies::*;
pub use serde_json::{Value, json};
pub use server::{Request, Response, Server};
use tempfile::TempDir;

pub const JOURNAL: &str = "run.jsonl";
pub const ONE_AGENT: &str =
    "task: Hello\nagents: {A: {instructions: Be brief.}}\nflow: {agent: A}\n";

type Model = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

#[derive(Default)]
struct Script {
    replies: VecDeque<Response>,
    /// Answers once the replies are used up.
    model: Option<Model>,
    routes: Vec<(String, Response)>,
}

pub struct Test {
    folder: TempDir,
    pub workflow: String,
    env: Vec<(String, String)>,
    script: Arc<Mutex<Script>>,
    pub server: Server,
}

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl Test {
    pub fn new(yaml: &str) -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let shared = script.clone();
        let server = Server::start(move |request| {
            let mut script = shared.lock().unwrap();
            if !request.is_chat() {
                let route = script.routes.iter().find(|(path, _)| request.path.starts_with(path));
                return route
                    .map_or_else(|| error(404, "no such route"), |(_, response)| response.clone());
            }
            let (reply, model) = (script.replies.pop_front(), script.model.clone());
            drop(script);
            reply
                .or_else(|| Some(model?(request)))
                .unwrap_or_else(|| error(401, "the script has no more replies"))
        });
        let env = vec![
            ("OPENAI_BASE_URL".into(), server.url("/v1")),
            ("OPENAI_MODEL".into(), "scripted".into()),
        ];
        Self { folder: TempDir::new().unwrap(), workflow: "team.yaml".into(), env, script, server }
            .file("team.yaml", yaml)
    }

    /// One of the shipped workflows.
    pub fn workflow(name: &str) -> Self {
        let test = Self { workflow: format!("workflows/{name}"), ..Self::new("") };
        ["workflows", "templates", "schemas"].into_iter().fold(test, Self::copy)
    }

    /// Copies one of the project's folders.
    pub fn copy(self, folder: &str) -> Self {
        let files = walkdir::WalkDir::new(project().join(folder)).into_iter().map(Result::unwrap);
        for file in files.filter(|entry| entry.file_type().is_file()) {
            self.write(
                file.path().strip_prefix(project()).unwrap(),
                fs::read(file.path()).unwrap(),
            );
        }
        self
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.replace("SERVER", &self.server.url(""))));
        self
    }

    pub fn replies(self, replies: impl IntoIterator<Item = Response>) -> Self {
        self.then(replies);
        self
    }

    /// Adds replies for a later command.
    pub fn then(&self, replies: impl IntoIterator<Item = Response>) -> &Self {
        self.script.lock().unwrap().replies.extend(replies);
        self
    }

    pub fn model(self, model: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        self.script.lock().unwrap().model = Some(Arc::new(model));
        self
    }

    pub fn route(self, path: &str, response: Response) -> Self {
        self.script.lock().unwrap().routes.push((path.into(), response));
        self
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} lacks {from:?}");
        self.write(name, text.replace(from, to));
    }

    /// The journal's events of one kind.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let lines: Vec<Value> =
            self.read(JOURNAL).lines().map(|line| line.parse().unwrap()).collect();
        lines
            .iter()
            .map(|line| line["event"].clone())
            .filter(|event| event["event"] == kind)
            .collect()
    }

    #[track_caller]
    pub fn run(&self) -> Ran {
        self.run_with(&[])
    }

    /// Runs the workflow, and proves that its journal replays to the same end with no request.
    #[track_caller]
    pub fn run_with(&self, arguments: &[&str]) -> Ran {
        let _ = fs::remove_file(self.path(JOURNAL));
        let ran = self.runner(&[&[&self.workflow, "--record", JOURNAL], arguments].concat());
        if self.path(JOURNAL).exists() {
            let json = if arguments.contains(&"--json") { &["--json"][..] } else { &[] };
            self.runner(&[&[&self.workflow, "--replay", JOURNAL], json].concat())
                .exit(ran.code)
                .stdout(&ran.stdout)
                .requests(0);
        }
        ran
    }

    /// What the model is told of one call, after which it says "done".
    #[track_caller]
    pub fn told(&self, tool: &str, arguments: Value, flags: &[&str]) -> String {
        self.then([call(tool, arguments), text("done")]).run_with(flags).only_result()
    }

    /// Runs any command. A scripted reply that is left unused fails the test.
    #[track_caller]
    pub fn runner(&self, arguments: &[&str]) -> Ran {
        self.piping("", arguments)
    }

    #[track_caller]
    pub fn piping(&self, stdin: &str, arguments: &[&str]) -> Ran {
        let mut child = self.spawn(arguments);
        let _ = std::io::Write::write_all(&mut child.stdin.take().unwrap(), stdin.as_bytes());
        let ran = self.finish(child);
        let unused = self.script.lock().unwrap().replies.len();
        assert_eq!(unused, 0, "replies were left unused\n{ran}");
        ran
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let inherited = ["PATH", "SYSTEMROOT"]
            .into_iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(inherited).envs(self.env.clone()).current_dir(self.path(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, arguments: &[&str]) -> Child {
        self.command(env!("CARGO_BIN_EXE_runner")).args(arguments).spawn().unwrap()
    }

    #[cfg(feature = "a2a")]
    pub fn serve(&self, arguments: &[&str]) -> served::Served {
        let mut command = self.command(env!("CARGO_BIN_EXE_runner"));
        served::Served::start(command.args(["serve", &self.workflow]).args(arguments))
    }

    pub fn finish(&self, child: Child) -> Ran {
        Ran::new(child.wait_with_output().unwrap(), self.server.take_requests())
    }
}

#[track_caller]
pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
pub fn signal(child: &Child, name: &str) {
    let sent = Command::new("sh").args(["-c", &format!("kill -s {name} {}", child.id())]).status();
    assert!(sent.unwrap().success());
}

/// `text` as editors and spreadsheets save it.
pub fn resaved(text: &str) -> [Vec<u8>; 3] {
    let crlf = text.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [format!("\u{feff}{text}").into_bytes(), crlf.into_bytes(), utf16]
}
