//! Runs a team of LLM agents that is declared in YAML, records the run, and replays it with no
//! model. See the README for the command line.

mod chat;
mod cli;
mod flow;
mod host;
mod journal;
mod live;
mod report;
mod run;
mod workflow;

pub use cli::main;
