//! A recorded run, as a report is given it.

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::summary::answer_text;
use crate::host::{Event, Exchange, ItemTable, Omitted, Outcome, Output};
use crate::model::EarlierMessage;
use crate::text::cut_middle;

/// How much a sample shows of a list, and of a text.
const SHOWN_ENTRIES: usize = 200;
const SHOWN_BYTES: usize = 100_000;

pub(crate) struct Trace<'a> {
    pub workflow: &'a str,
    pub began: Option<Timestamp>,
    pub inputs: &'a Map<String, Value>,
    /// What was said before the run.
    pub history: &'a [EarlierMessage],
    pub is_chat: bool,
    /// The requests were rewritten after the run.
    pub accepted: bool,
    pub events: &'a [(String, Event)],
    pub exchanges: Vec<Exchange>,
    pub omitted: &'a Omitted,
    pub items: &'a ItemTable,
    pub outcome: Option<&'a Outcome>,
    pub is_running: bool,
}

impl Trace<'_> {
    /// From the start to the end of the last call, so calls that overlapped count once.
    pub(super) fn length_ms(&self) -> u64 {
        let ends = self.exchanges.iter().map(|call| call.at_ms.saturating_add(call.ms));
        ends.fold(self.omitted.until_ms, u64::max)
    }

    /// Each message of a chat, with its answer's position among the events, if it got one.
    pub(super) fn turns(&self) -> Vec<(&str, Option<(usize, &Value)>)> {
        let messages = self.exchanges.iter().filter_map(|call| match &call.result {
            Ok(Output::Answer(said)) if call.request["about"] == "message" => Some(&*said.text),
            _ => None,
        });
        let mut replies =
            self.events.iter().enumerate().filter_map(|(position, (_, event))| match event {
                Event::Answered { answer } => Some(Some((position, answer))),
                Event::ReplyCancelled => Some(None),
                _ => None,
            });
        messages.map(|message| (message, replies.next().flatten())).collect()
    }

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
