//! `limits`.

use crate::workflow::Limits;
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::keys::{Keys, LimitsKeys};
use crate::workflow::load::scalars::{count, duration, numeric, positive};

pub(super) fn read(at: NodeCursor<'_>) -> Option<Limits> {
    let (keys, default) = (LimitsKeys::read(at)?, Limits::default());
    let size = |at| numeric(at, "a size such as 4096, 256 KiB or 1 MiB", parse_size);
    Some(Limits {
        max_rounds: keys.max_rounds.read(count).unwrap_or(default.max_rounds),
        max_stalls: keys.max_stalls.read(count).unwrap_or(default.max_stalls),
        max_resets: keys.max_resets.read(count).unwrap_or(default.max_resets),
        max_tool_rounds: keys.max_tool_rounds.read(positive).unwrap_or(default.max_tool_rounds),
        max_iterations: keys.max_iterations.read(positive).unwrap_or(default.max_iterations),
        max_model_calls: keys.max_model_calls.read(positive).unwrap_or(default.max_model_calls),
        max_tool_output: keys.max_tool_output.read(size).unwrap_or(default.max_tool_output),
        max_total_tokens: keys.max_total_tokens.read(positive),
        timeout: keys.timeout.read(duration),
    })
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
