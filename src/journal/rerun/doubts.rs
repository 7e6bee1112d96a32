//! A tool's recorded result may be out of date though neither its request nor a file that it names
//! has changed: this run has acted before it, or a secret may lead elsewhere.

use std::cell::RefCell;
use std::collections::HashMap;

use super::places::are_side_by_side;
use crate::host::{Action, EffectId, Job, enclosing_scopes};
use crate::model::Piece;

const MAX_DOUBTS: usize = 10;

#[derive(Default)]
pub(super) struct Doubts {
    /// The latest call of this run that may have changed the outside, and its tool.
    last_act: RefCell<Option<(EffectId, String)>>,
    /// The tool of the latest such call in each item, and under "" outside any.
    acts_by_item: RefCell<HashMap<String, String>>,
    found: RefCell<Vec<String>>,
}

impl Doubts {
    pub fn note_act(&self, id: &EffectId, job: &Job) {
        self.last_act.replace(Some((id.clone(), job.tool.clone())));
        let item = id.0.rfind(']').map_or("", |end| &id.0[..=end]);
        self.acts_by_item.borrow_mut().insert(item.to_owned(), job.tool.clone());
    }

    pub fn has_acted(&self) -> bool {
        self.last_act.borrow().is_some()
    }

    /// Whether `job` tells how things stand, as a run of tests does, and this run has changed them.
    pub fn is_overtaken(&self, id: &EffectId, job: &Job) -> bool {
        let observes = match &job.action {
            Action::Command { .. } | Action::Mcp { .. } | Action::A2a(_) => true,
            Action::Shell(_) | Action::Fetch(_) => true,
            // What any other request gave is the receipt of something that was done.
            Action::Http { method, .. } => job.read_only || method == "GET",
            Action::Local(_) => false,
        };
        observes && self.act_before(id).is_some()
    }

    pub fn note_reuse(&self, id: &EffectId, job: &Job) {
        if let (Some(tool), false) = (self.act_before(id), matches!(job.action, Action::Local(_))) {
            self.add(format!(
                "`{}` kept its recorded result, though `{tool}` has run before it and may have \
                 changed that; --fresh-tools runs it again",
                job.tool
            ));
        }
        for name in secrets_of(job) {
            self.add(format!(
                "a tool that uses the secret {name} kept its recorded result; if that secret \
                 has changed, --fresh-tools runs the tool again"
            ));
        }
    }

    /// The tool that has acted before `id` in this run, other than in another item of its batch.
    fn act_before(&self, id: &EffectId) -> Option<String> {
        let (last, by_item) = (self.last_act.borrow(), self.acts_by_item.borrow());
        let last = last.as_ref().filter(|(act, _)| !are_side_by_side(act, id));
        let around = || enclosing_scopes(&id.0).chain([""]).find_map(|item| by_item.get(item));
        last.map(|(_, tool)| tool).or_else(around).cloned()
    }

    pub fn take(&self) -> Vec<String> {
        self.found.take()
    }

    fn add(&self, doubt: String) {
        let mut found = self.found.borrow_mut();
        if found.len() < MAX_DOUBTS && !found.contains(&doubt) {
            found.push(doubt);
        }
    }
}

/// A journal holds nothing of a secret's value, by which a change could be told.
pub(super) fn secrets_of(job: &Job) -> impl Iterator<Item = String> {
    let pieces = job.action.sealed_texts().into_iter().flat_map(|text| text.0);
    pieces.filter_map(|piece| if let Piece::Secret(name) = piece { Some(name) } else { None })
}
