//! A finished command, and what can be asserted of it.

use std::fmt;
use std::process::Output;

use super::{Request, Value};

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub chats: Vec<Request>,
    /// Probes and tools' requests.
    pub others: Vec<Request>,
}

impl Ran {
    pub fn new(output: Output, requests: Vec<Request>) -> Self {
        let (chats, others) = requests.into_iter().partition(Request::is_chat);
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or(-1), stdout, stderr, chats, others }
    }

    #[track_caller]
    fn check(self, holds: bool, expected: fmt::Arguments<'_>) -> Self {
        assert!(holds, "expected {expected}\n{self}");
        self
    }

    #[track_caller]
    pub fn exit(self, code: i32) -> Self {
        let holds = self.code == code;
        self.check(holds, format_args!("exit {code}"))
    }

    #[track_caller]
    pub fn stdout(self, text: &str) -> Self {
        let holds = self.stdout == text;
        self.check(holds, format_args!("stdout to be {text:?}"))
    }

    #[track_caller]
    pub fn stdout_has(self, text: &str) -> Self {
        let holds = self.stdout.contains(text);
        self.check(holds, format_args!("stdout to hold {text:?}"))
    }

    #[track_caller]
    pub fn stderr_has(self, text: &str) -> Self {
        let holds = self.stderr.contains(text);
        self.check(holds, format_args!("stderr to hold {text:?}"))
    }

    #[track_caller]
    pub fn never_shows(self, text: &str) -> Self {
        let holds = !self.stdout.contains(text) && !self.stderr.contains(text);
        self.check(holds, format_args!("no output to hold {text:?}"))
    }

    /// How many requests of any kind reached the server.
    #[track_caller]
    pub fn requests(self, count: usize) -> Self {
        let holds = self.chats.len() + self.others.len() == count;
        self.check(holds, format_args!("{count} requests"))
    }

    #[track_caller]
    pub fn calls(self, count: usize) -> Self {
        let holds = self.chats.len() == count;
        self.check(holds, format_args!("{count} model calls"))
    }

    /// The messages of a model call, counted from 0, hold `text`.
    #[track_caller]
    pub fn sent(self, call: usize, text: &str) -> Self {
        let sent = self.chats[call].text();
        self.check(sent.contains(text), format_args!("call {call} to hold {text:?}, in:\n{sent}"))
    }

    #[track_caller]
    pub fn withheld(self, call: usize, text: &str) -> Self {
        let sent = self.chats[call].text();
        self.check(
            !sent.contains(text),
            format_args!("call {call} not to hold {text:?}, in:\n{sent}"),
        )
    }

    /// What the model was told of its one call. Unless that is a whole result, or the person's
    /// refusal, the run must have fallen short.
    #[track_caller]
    pub fn only_result(&self) -> String {
        let told = self.chats[1].last();
        let has_failed = told.starts_with("Error: ") && !told.contains("the user refused");
        assert_eq!(self.code, if has_failed || told.contains("[…]") { 3 } else { 0 }, "{self}");
        told.to_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        self.stdout.parse().unwrap_or_else(|error| panic!("stdout is not JSON: {error}\n{self}"))
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, stdout, stderr, chats, .. } = self;
        write!(
            f,
            "exit {code}, {} model calls\n--- stdout\n{stdout}--- stderr\n{stderr}",
            chats.len()
        )
    }
}
