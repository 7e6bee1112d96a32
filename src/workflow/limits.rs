//! A workflow's `limits`.

use std::time::Duration;

#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub max_rounds: u64,
    pub max_stalls: u64,
    pub max_resets: u64,
    pub max_tool_rounds: u64,
    pub max_iterations: u64,
    pub max_model_calls: u64,
    /// In bytes.
    pub max_tool_output: usize,
    pub max_total_tokens: Option<u64>,
    pub timeout: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_rounds: 20,
            max_stalls: 3,
            max_resets: 2,
            max_tool_rounds: 8,
            max_iterations: 20,
            max_model_calls: 1000,
            max_tool_output: 256 << 10,
            max_total_tokens: None,
            timeout: None,
        }
    }
}
