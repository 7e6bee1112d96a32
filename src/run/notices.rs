//! Warnings about how a run was given its data. They come from outside the flow, so a replay takes
//! them from the recorded outcome.

use std::cell::RefCell;

use indexmap::IndexSet;

use crate::host::{EffectId, Event, Outcome, Pulse, Watcher};
use crate::live::Vault;

/// Stands before a watcher, and tells it of each notice once, as soon as it is known.
pub(super) struct Notices<'a> {
    watcher: &'a dyn Watcher,
    vault: &'a Vault,
    told: RefCell<IndexSet<String>>,
}

impl<'a> Notices<'a> {
    pub fn new(watcher: &'a dyn Watcher, vault: &'a Vault) -> Self {
        Self { watcher, vault, told: RefCell::default() }
    }

    pub fn tell(&self, notices: impl IntoIterator<Item = String>) {
        for message in notices {
            if self.told.borrow_mut().insert(message.clone()) {
                self.watcher.event("", &Event::Warning { message });
            }
        }
    }

    pub fn add_to(&self, mut outcome: Outcome) -> Outcome {
        self.tell(self.vault.take_warnings());
        outcome.notices = self.told.borrow().iter().cloned().collect();
        outcome.warnings.extend_from_slice(&outcome.notices);
        outcome
    }
}

impl Watcher for Notices<'_> {
    fn event(&self, scope: &str, event: &Event) {
        self.tell(self.vault.take_warnings());
        self.watcher.event(scope, event);
    }

    fn pulse(&self, id: &EffectId, pulse: Pulse<'_>) {
        self.watcher.pulse(id, pulse);
    }
}
