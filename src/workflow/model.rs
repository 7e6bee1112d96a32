//! A workflow's `models`.

use crate::model::{Endpoint, Sampling};

#[derive(Debug)]
pub(crate) struct Model {
    /// Tells it from every other model of the run, included workflows' too.
    pub number: usize,
    /// Its name under `models`.
    pub entry: String,
    /// Its name on the server.
    pub name: String,
    pub endpoint: Endpoint,
    pub context_length: Option<u64>,
    pub structured_output: bool,
    pub sampling: Sampling,
}
