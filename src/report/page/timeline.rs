//! Where the time went: a lane for each agent and tool, with a bar for each of its calls. The time
//! in which the run only waited for a person is cut out.

use indexmap::IndexMap;
use serde::Serialize;

use super::calls::ShownCall;

/// More calls than this at once share their rows.
const MOST_ROWS: usize = 8;

#[derive(Serialize)]
pub(super) struct Timeline<'a> {
    ms: u64,
    waited_ms: u64,
    lanes: IndexMap<&'a str, Lane<'a>>,
}

#[derive(Default, Serialize)]
struct Lane<'a> {
    /// When each row is free again. Calls that overlap get rows of their own.
    rows: Vec<u64>,
    bars: Vec<Bar<'a>>,
    /// How long at least one of its calls was under way.
    busy_ms: u64,
}

#[derive(Serialize)]
struct Bar<'a> {
    id: &'a str,
    anchor: &'a str,
    class: &'a str,
    row: usize,
    at_ms: u64,
    ms: u64,
}

/// `length_ms` also counts the calls that a sample leaves out.
pub(super) fn lay_out(calls: &[ShownCall], length_ms: u64) -> Timeline<'_> {
    let mut in_order: Vec<_> = calls.iter().collect();
    in_order.sort_by_key(|call| call.at_ms);
    let (mut busy_until, mut waited_ms, mut is_waiting) = (0, 0, false);
    let mut lanes = IndexMap::<_, Lane>::new();
    for call in in_order {
        if is_waiting {
            waited_ms += call.at_ms.saturating_sub(busy_until);
        }
        is_waiting = call.waited;
        busy_until = call.at_ms.saturating_add(call.ms).max(busy_until);
        if matches!(&*call.kind, "chat" | "tool") {
            lanes.entry(&*call.asker).or_default().add(call, call.at_ms - waited_ms);
        }
    }
    Timeline { ms: length_ms.saturating_sub(waited_ms), waited_ms, lanes }
}

impl<'a> Lane<'a> {
    fn add(&mut self, call: &'a ShownCall, at_ms: u64) {
        let end = at_ms.saturating_add(call.ms);
        self.busy_ms += end.saturating_sub(self.rows.iter().copied().fold(at_ms, u64::max));
        let free = self.rows.iter().position(|free| *free <= at_ms);
        let row = free.unwrap_or(match self.rows.len() {
            MOST_ROWS => self.bars.len() % MOST_ROWS,
            next => next,
        });
        self.rows.resize(self.rows.len().max(row + 1), 0);
        self.rows[row] = self.rows[row].max(end);
        let class = if call.failed { "failed" } else { &call.kind };
        self.bars.push(Bar { id: &call.id, anchor: &call.anchor, class, row, at_ms, ms: call.ms });
    }
}
