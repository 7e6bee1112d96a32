//! Calling a model's server.

pub(super) mod openai;
mod probe;
mod retry;

pub(super) use probe::probe;
pub(super) use retry::{ModelCaller, Servers};
