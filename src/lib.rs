//! Runs a team of LLM agents that is declared in YAML, records the run, and replays it with no
//! model. The README describes the program; [`Run`] does the same from Rust.
//!
//! ```
#![doc = include_str!("../examples/replay.rs")]
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]
// Small helpers for an optional part stay unconditional.
#![cfg_attr(
    not(all(feature = "a2a", feature = "mcp-server", feature = "otel")),
    allow(dead_code, unused_imports)
)]

mod cli;
mod doctor;
mod flow;
mod host;
mod journal;
mod live;
mod model;
mod report;
mod run;
#[cfg(test)]
mod seeded;
#[cfg(any(feature = "a2a", feature = "mcp-server"))]
mod serve;
mod template;
mod text;
#[cfg(feature = "otel")]
mod trace;
mod workflow;

#[doc(hidden)]
pub use cli::main;
pub use run::embed::{Error, ErrorKind, Outcome, Run};
