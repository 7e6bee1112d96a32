//! One agent's conversation. It only grows at its end, so a server's prompt cache holds.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::memory::Memories;
use crate::model::{EarlierMessage, Entry, Priority};

#[derive(Clone, Default)]
pub(in crate::flow) struct Thread {
    entries: Vec<Entry>,
    /// Entries that matter more now than they will once the turn is over.
    fading: Vec<(usize, Priority)>,
    /// Where the current turn's input ends.
    pub input_end: usize,
    /// A remote agent keeps the conversation itself, under this id.
    pub remote_context: Option<String>,
    /// What the agent is shown of its memories in this turn.
    pub memories: Memories,
    call_ids: BTreeSet<String>,
}

impl Thread {
    /// A caller's system message is passed on as the person's, under the workflow's own.
    pub fn after(history: &[EarlierMessage]) -> Self {
        let entry = |message: &EarlierMessage| {
            let make = if message.is_by_person() { Entry::user } else { Entry::assistant };
            make(message.content.clone(), Priority::Old)
        };
        Self { entries: history.iter().map(entry).collect(), ..Self::default() }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The question that the current turn answers.
    pub fn question(&self) -> Cow<'_, str> {
        self.entries[..self.input_end].last().map(|entry| entry.message.text()).unwrap_or_default()
    }

    /// Returns the entry's position.
    pub fn push(&mut self, entry: Entry) -> usize {
        self.entries.push(entry);
        self.entries.len() - 1
    }

    /// Adds an entry whose priority is only `later` after this turn.
    pub fn push_fading(&mut self, entry: Entry, later: Priority) {
        let position = self.push(entry);
        self.fading.push((position, later));
    }

    /// Adds the question that a turn answers.
    pub fn push_question(&mut self, text: String, later: Priority) {
        self.push_fading(Entry::user(text, Priority::Essential), later);
        self.input_end = self.entries.len();
    }

    /// Takes back what was demanded of a model during this turn, since another now takes over.
    pub fn withdraw_demands(&mut self) {
        for (position, later) in &self.fading {
            if *position >= self.input_end && *later == Priority::Spent {
                // An empty message is left out of a request.
                self.entries[*position] = Entry::user("", Priority::Spent);
            }
        }
    }

    /// Takes these calls and their results out of the conversation.
    pub fn withdraw_calls(&mut self, ids: &[String]) {
        for entry in &mut self.entries {
            entry.message.tool_calls.retain(|call| !ids.contains(&call.id));
            if entry.message.tool_call_id.as_ref().is_some_and(|id| ids.contains(id)) {
                *entry = Entry::user("", Priority::Spent);
            }
        }
    }

    pub fn set_priority(&mut self, position: usize, priority: Priority) {
        if let Some(entry) = self.entries.get_mut(position) {
            entry.priority = priority;
        }
    }

    pub fn mark_results_read(&mut self) {
        for entry in self.entries.iter_mut().filter(|entry| entry.priority == Priority::Unread) {
            entry.priority = Priority::Context;
        }
    }

    /// Ends the turn.
    pub fn settle(&mut self) {
        for (position, priority) in self.fading.drain(..) {
            self.entries[position].settle(priority);
        }
    }

    /// For the time between two turns.
    pub fn forget_beyond(&mut self, window: u64) {
        crate::model::forget_beyond(&mut self.entries, window);
        self.input_end = self.input_end.min(self.entries.len());
    }

    pub fn truncate(&mut self, length: usize) {
        self.entries.truncate(length);
        self.fading.retain(|(position, _)| *position < length);
        self.input_end = self.input_end.min(length);
    }

    /// Forgets all that followed the turn's input.
    pub fn discard_reply(&mut self) {
        self.truncate(self.input_end);
    }

    /// The server's id for a call if it is new, else one of the form that Mistral demands.
    pub fn call_id(&mut self, given: Option<String>) -> String {
        let made_up = (self.call_ids.len()..).map(|serial| format!("call{serial:05}"));
        let id = given.into_iter().chain(made_up).find(|id| !self.call_ids.contains(id));
        let id = id.unwrap_or_default();
        self.call_ids.insert(id.clone());
        id
    }
}
