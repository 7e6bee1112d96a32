//! Tests against programs and data that were not made here. They are ignored by default;
//! `.ci/run` installs what they need and runs them.

mod browser;
mod lm_studio;
mod mcp;
mod ollama;

use std::process::Command;

use crate::support::project;

/// A script in `tests/peers`, under the Python that has `requirements.txt` installed.
fn peer(script: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(project().join("tests/peers").join(script));
    command
}
