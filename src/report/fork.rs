//! The outermost fork of a run: its tally, and each branch's lines, held until the branch ends.

use std::time::Instant;

use indexmap::IndexMap;

use super::lines::paint;
use super::text::{duration, one_line};

pub(super) struct Fork {
    /// An `each`, whose items get one line each unless more is asked for.
    pub of_items: bool,
    pub tally: Tally,
    open: IndexMap<String, Vec<String>>,
}

impl Fork {
    pub fn new(branches: u64, of_items: bool) -> Self {
        Self { of_items, tally: Tally::new(branches), open: IndexMap::new() }
    }

    pub fn start(&mut self, scope: &str) {
        self.open.insert(scope.to_owned(), Vec::new());
    }

    pub fn is_open(&self, scope: &str) -> bool {
        self.open.contains_key(scope)
    }

    /// The held lines of the branch that `scope` lies in.
    pub fn branch_of(&mut self, scope: &str) -> Option<&mut Vec<String>> {
        let position =
            crate::host::enclosing_scopes(scope).find_map(|outer| self.open.get_index_of(outer))?;
        Some(&mut self.open[position])
    }

    /// All that is to be shown of a branch.
    pub fn end(&mut self, scope: &str, ok: bool, answer: &str) -> String {
        self.tally.count(ok);
        let mark = if ok { paint("green", "✓") } else { paint("red", "✗") };
        let place = format!("{scope} ({}/{})", self.tally.done, self.tally.total);
        let mut lines = self.open.swap_remove(scope).unwrap_or_default();
        let answer = if lines.is_empty() { one_line(answer, 120) } else { String::new() };
        lines.push(format!("  {mark} {} {answer}", paint("dim", &place)).trim_end().to_owned());
        lines.join("\n")
    }

    /// The lines of branches that never ended.
    pub fn abandon(self) -> impl Iterator<Item = String> {
        self.open.into_values().flatten()
    }
}

/// How far a batch has come.
pub(crate) struct Tally {
    total: u64,
    done: u64,
    failed: u64,
    /// The pace is measured from this time, with this many done.
    since: (Instant, u64),
}

impl Tally {
    pub fn new(total: u64) -> Self {
        Self { total, done: 0, failed: 0, since: (Instant::now(), 0) }
    }

    pub fn count(&mut self, ok: bool) {
        self.done += 1;
        self.failed += u64::from(!ok);
    }

    pub fn restart_clock(&mut self) {
        self.since = (Instant::now(), self.done);
    }

    pub fn words(&self) -> String {
        let Self { total, done, failed, since: (start, done_before) } = *self;
        let left = (start.elapsed().as_millis() * u128::from(total.saturating_sub(done)))
            .checked_div((done - done_before).into());
        let left = left
            .and_then(|ms| u64::try_from(ms).ok())
            .map(|ms| format!(", about {} left", duration(ms)));
        format!("{done}/{total} done, {failed} failed{}", left.unwrap_or_default())
    }

    pub fn bar(&self) -> String {
        const WIDTH: u64 = 24;
        let filled = (self.done * WIDTH).checked_div(self.total).unwrap_or(WIDTH).min(WIDTH);
        let [full, empty] = [filled, WIDTH - filled].map(|length| "━".repeat(length as usize));
        format!("  {}{} {}", paint("cyan", &full), paint("dim", &empty), self.words())
    }
}
