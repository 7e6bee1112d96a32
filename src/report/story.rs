//! A run's events sorted into their branches, which a journal holds interleaved.

use std::collections::HashMap;

use serde::Serialize;

use crate::host::{Event, ItemCount, Omitted, enclosing_scopes};

/// The first storyline is the run itself.
#[derive(Default, Serialize)]
pub(super) struct Storyline<'a> {
    pub scope: &'a str,
    /// How the branch ended, if it did.
    pub end: Option<&'a Event>,
    pub entries: Vec<StoryEntry<'a>>,
}

#[derive(Serialize)]
pub(super) struct StoryEntry<'a> {
    #[serde(flatten)]
    pub event: &'a Event,
    /// Its place among all of the run's events.
    position: usize,
    /// For a fork, the positions of its branches' storylines.
    pub storylines: Vec<usize>,
    /// For a batch, the items that a sample leaves out.
    pub omitted: Option<ItemCount>,
}

pub(super) fn arrange<'a>(events: &'a [(String, Event)], omitted: &Omitted) -> Vec<Storyline<'a>> {
    let mut storylines = vec![Storyline::default()];
    let mut open = HashMap::new();
    for (position, (scope, event)) in events.iter().enumerate() {
        let owner = enclosing_scopes(scope)
            .filter_map(|outer| open.get(outer).copied())
            .last()
            .unwrap_or(0);
        match event {
            Event::BranchStarted { .. } => {
                let branch = storylines.len();
                if let Some(fork) = storylines[owner]
                    .entries
                    .iter_mut()
                    .rfind(|entry| matches!(entry.event, Event::Forked { .. }))
                {
                    fork.storylines.push(branch);
                    let batch = scope.rsplit_once('[').map(|(batch, _)| batch);
                    fork.omitted = batch.and_then(|batch| omitted.items.get(batch)).copied();
                    open.insert(scope.as_str(), branch);
                    storylines.push(Storyline { scope, ..Storyline::default() });
                }
            }
            Event::BranchEnded { .. } => {
                if let Some(branch) = open.remove(scope.as_str()) {
                    storylines[branch].end = Some(event);
                }
            }
            _ => storylines[owner].entries.push(StoryEntry {
                event,
                position,
                storylines: Vec::new(),
                omitted: None,
            }),
        }
    }
    storylines
}
