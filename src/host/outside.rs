//! A script for the shell, and a page to fetch.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::Serving;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Script {
    pub script: String,
    pub root: String,
    pub write: bool,
    pub network: bool,
    pub sandbox: bool,
    /// The folders of its caller's skills.
    #[serde(skip)]
    pub skills: Vec<PathBuf>,
    /// It gives stdout alone, or fails with any exit code but 0.
    #[serde(skip)]
    pub is_step: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Fetch {
    pub url: String,
    /// Counted from 1.
    pub from_line: usize,
    pub hosts: Vec<String>,
    #[serde(skip)]
    pub serving: Serving,
}

impl Script {
    pub fn only_reads(&self) -> bool {
        self.sandbox && !self.write && !self.network
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rights = match (self.sandbox, self.write, self.network) {
            (false, ..) => "with no sandbox, and all of your rights",
            (true, true, true) => "which it may change for good, with the network",
            (true, true, false) => "which it may change for good",
            (true, false, true) => "with the network",
            (true, false, false) => "which it may only read",
        };
        write!(f, "run this script in {}, {rights}:", Value::from(&*self.root))?;
        self.script.lines().try_for_each(|line| write!(f, "\n| {line}"))
    }
}
