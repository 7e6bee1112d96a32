//! Calling a model's server.

mod attempt;
mod caller;
mod embeddings;
mod gate;
pub(super) mod openai;
mod probe;
mod retries;
mod verdict;

pub(super) use caller::{ModelCaller, Servers};
pub(super) use embeddings::{EmbeddingCaller, TextRole, embedders_at};
pub(super) use probe::probe;
