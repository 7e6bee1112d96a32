//! The tasks that were answered in each context. A conversation outlasts the store's memory of its
//! tasks, since their journals stay.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;

use crate::serve::a2a::tasks::TASKS_OF_CONTEXT;
use crate::text::sha256;

const MAX_CONTEXTS: usize = 100_000;

/// By the digest of each context's id, whose length is the caller's choice. The last used is last.
#[derive(Default)]
pub(super) struct Contexts(Mutex<IndexMap<String, VecDeque<String>>>);

impl Contexts {
    pub fn note_answer(&self, context_id: &str, task_id: &str) {
        let (mut contexts, key) = (self.all(), sha256(context_id.as_bytes()));
        let mut tasks = contexts.shift_remove(&key).unwrap_or_default();
        if tasks.len() >= TASKS_OF_CONTEXT {
            tasks.pop_front();
        }
        tasks.push_back(task_id.to_owned());
        if contexts.len() >= MAX_CONTEXTS {
            contexts.drain(..MAX_CONTEXTS / 10);
        }
        contexts.insert(key, tasks);
    }

    /// The ids of its latest tasks, in the order of their answers.
    pub fn answered_in(&self, context_id: &str) -> Vec<String> {
        self.all().get(&sha256(context_id.as_bytes())).cloned().unwrap_or_default().into()
    }

    fn all(&self) -> MutexGuard<'_, IndexMap<String, VecDeque<String>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
