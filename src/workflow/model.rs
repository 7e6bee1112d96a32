//! A workflow's `models`.

use crate::model::{Endpoint, Sampling};

#[derive(Clone, Debug)]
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
    pub tool_calls: ToolCalls,
    /// Whether it sees pictures, if the workflow says.
    pub vision: Option<bool>,
}

/// How a model is asked for its tool calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ToolCalls {
    /// Natively, until a call is skipped, swallowed or left as text; then under a schema.
    #[default]
    Auto,
    Native,
    /// As JSON under a schema.
    Schema,
}
