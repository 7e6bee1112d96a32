//! Tests against programs and data that were not made here. They are ignored by default;
//! `.ci/run` installs what they need and runs them.

#[cfg(feature = "a2a")]
mod a2a;
#[cfg(all(unix, feature = "postgres", feature = "a2a"))]
mod copies;
mod junit;
mod llama_cpp;
mod lm_studio;
mod mcp;
mod nginx;
mod ollama;
#[cfg(feature = "a2a")]
mod openai;
mod otlp;
#[cfg(all(unix, feature = "postgres", feature = "a2a"))]
mod postgres;
#[cfg(unix)]
mod release;
mod released;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(unix)]
mod terminal;
#[cfg(target_os = "linux")]
mod wine;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::{Value, project};

/// A script in `tests/peers`, under the Python that has `requirements.txt` installed.
fn peer(script: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(project().join("tests/peers").join(script));
    command
}

/// What a script prints, as JSON.
#[track_caller]
fn report_of(script: &mut Command) -> Value {
    let output = script.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A program that serves until this is dropped.
struct Listening {
    child: Child,
    url: String,
}

impl Listening {
    /// For a script that prints its address.
    fn start(script: &mut Command) -> Self {
        let mut child = script.stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, url }
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
