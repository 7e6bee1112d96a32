//! Calling a model's server.

pub(super) mod openai;
mod probe;
mod retry;

pub(super) use retry::Servers;
