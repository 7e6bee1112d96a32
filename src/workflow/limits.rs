//! A workflow's `limits`.

use std::time::Duration;

use super::keys;
use super::reader::At;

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

impl Limits {
    pub(super) fn read(at: At<'_>) -> Option<Self> {
        let fields = at.section(&keys::LIMITS)?;
        let default = Self::default();
        let size = |at: At<'_>| at.parsed("a size such as 4096, 256 KiB or 1 MiB", parse_size);
        Some(Self {
            max_rounds: fields.read("max_rounds", At::count).unwrap_or(default.max_rounds),
            max_stalls: fields.read("max_stalls", At::count).unwrap_or(default.max_stalls),
            max_resets: fields.read("max_resets", At::count).unwrap_or(default.max_resets),
            max_tool_rounds: fields
                .read("max_tool_rounds", At::positive)
                .unwrap_or(default.max_tool_rounds),
            max_iterations: fields
                .read("max_iterations", At::positive)
                .unwrap_or(default.max_iterations),
            max_model_calls: fields
                .read("max_model_calls", At::positive)
                .unwrap_or(default.max_model_calls),
            max_tool_output: fields
                .read("max_tool_output", size)
                .unwrap_or(default.max_tool_output),
            max_total_tokens: fields.read("max_total_tokens", At::positive),
            timeout: fields.read("timeout", At::duration),
        })
    }
}

fn parse_size(text: &str) -> Option<usize> {
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit.trim().to_lowercase().as_str() {
        "" | "b" => 1,
        "kb" => 1000,
        "kib" => 1 << 10,
        "mb" => 1_000_000,
        "mib" => 1 << 20,
        _ => return None,
    };
    number.parse::<usize>().ok()?.checked_mul(unit).filter(|size| *size > 0)
}
