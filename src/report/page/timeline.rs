//! A lane for each agent and tool, with a bar for each of its calls.

use indexmap::IndexMap;
use serde::Serialize;

use super::calls::ShownCall;

#[derive(Serialize)]
pub(super) struct Timeline<'a> {
    ms: u64,
    lanes: IndexMap<&'a str, Lane>,
}

#[derive(Default, Serialize)]
struct Lane {
    /// When each row is free again. Calls that overlap get rows of their own.
    rows: Vec<u64>,
    bars: Vec<Bar>,
}

#[derive(Serialize)]
struct Bar {
    /// Its position among the calls.
    call: usize,
    row: usize,
    /// As percentages of the run.
    left: f64,
    width: f64,
}

pub(super) fn lay_out(calls: &[ShownCall]) -> Timeline<'_> {
    let end = |call: &ShownCall| call.at_ms.saturating_add(call.ms);
    let ms = calls.iter().map(end).max().unwrap_or(0);
    let percent = |part: u64| (part as f64 * 1e4 / ms.max(1) as f64).round() / 100.0;
    let mut shown: Vec<_> = calls
        .iter()
        .enumerate()
        .filter(|(_, call)| matches!(&*call.kind, "chat" | "tool"))
        .collect();
    shown.sort_by_key(|(_, call)| call.at_ms);

    let mut lanes = IndexMap::<_, Lane>::new();
    for (position, call) in shown {
        let lane = lanes.entry(call.asker()).or_default();
        let row = lane.rows.iter().position(|free| *free <= call.at_ms).unwrap_or(lane.rows.len());
        lane.rows.resize(lane.rows.len().max(row + 1), 0);
        lane.rows[row] = end(call);
        lane.bars.push(Bar {
            call: position,
            row,
            left: percent(call.at_ms),
            width: percent(call.ms),
        });
    }
    Timeline { ms, lanes }
}
