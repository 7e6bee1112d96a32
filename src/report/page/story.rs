//! A run's events sorted into their branches, which a journal holds interleaved.

use std::collections::HashMap;

use serde::Serialize;

use crate::host::{Event, enclosing_scopes};

/// The first storyline is the run itself.
#[derive(Default, Serialize)]
pub(super) struct Storyline<'a> {
    scope: &'a str,
    /// How the branch ended, if it did.
    end: Option<&'a Event>,
    entries: Vec<StoryEntry<'a>>,
}

#[derive(Serialize)]
struct StoryEntry<'a> {
    #[serde(flatten)]
    event: &'a Event,
    /// Its place among all of the run's events.
    position: usize,
    /// For a fork, the positions of its branches' storylines.
    storylines: Vec<usize>,
}

pub(super) fn arrange(events: &[(String, Event)]) -> Vec<Storyline<'_>> {
    let mut storylines = vec![Storyline::default()];
    let mut open = HashMap::new();
    for (position, (scope, event)) in events.iter().enumerate() {
        let owner = enclosing_scopes(scope)
            .filter_map(|outer| open.get(outer).copied())
            .last()
            .unwrap_or(0);
        match event {
            Event::BranchStarted => {
                let branch = storylines.len();
                if let Some(fork) = storylines[owner]
                    .entries
                    .iter_mut()
                    .rfind(|entry| matches!(entry.event, Event::Forked { .. }))
                {
                    fork.storylines.push(branch);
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
            }),
        }
    }
    storylines
}
