//! A recorded run, as a report is given it.

use serde_json::Value;

use super::summary::answer_text;
use crate::host::{Event, Omitted, Outcome};
use crate::text::cut_middle;

/// How much a sample shows of a list, and of a text.
const SHOWN_ENTRIES: usize = 200;
const SHOWN_BYTES: usize = 100_000;

pub(crate) struct Trace<'a> {
    pub workflow: &'a str,
    /// The requests were rewritten after the run.
    pub accepted: bool,
    pub events: &'a [(String, Event)],
    pub omitted: &'a Omitted,
    pub outcome: Option<&'a Outcome>,
}

impl Trace<'_> {
    /// Where items are left out, so is most of whatever grows with them.
    pub(super) fn is_sample(&self) -> bool {
        !self.omitted.items.is_empty()
    }

    pub(super) fn shown_answer(&self) -> String {
        self.outcome.map(|outcome| self.shown(&outcome.answer, answer_text)).unwrap_or_default()
    }

    pub(super) fn shown(&self, value: &Value, write: fn(&Value) -> String) -> String {
        match value {
            _ if !self.is_sample() => write(value),
            Value::Array(entries) => cut_middle(&write(&self.first(entries).into()), SHOWN_BYTES),
            _ => cut_middle(&write(value), SHOWN_BYTES),
        }
    }

    /// A step after a long batch may be given all of its answers.
    pub(super) fn longest_text(&self) -> usize {
        if self.is_sample() { SHOWN_BYTES } else { usize::MAX }
    }

    /// The entries to show, the last of which says how many are left out.
    pub(super) fn first<T: Clone + From<String>>(&self, entries: &[T]) -> Vec<T> {
        match entries.split_at_checked(SHOWN_ENTRIES) {
            Some((first, rest @ [_, ..])) if self.is_sample() => {
                [first, &[format!("… and {} more", rest.len()).into()]].concat()
            }
            _ => entries.to_vec(),
        }
    }
}
