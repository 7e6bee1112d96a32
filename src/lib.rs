//! Runs a team of LLM agents that is declared in YAML, records the run, and replays it with no
//! model. The README describes the program; [`Run`] does the same from Rust.
//!
//! ```
#![doc = include_str!("../examples/replay.rs")]
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod chat;
mod cli;
mod flow;
mod host;
mod journal;
mod live;
mod report;
mod run;
mod workflow;

#[doc(hidden)]
pub use cli::main;
pub use run::embed::{Error, ErrorKind, Outcome, Run};
