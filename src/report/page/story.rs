//! A run's events sorted into their branches, which a journal holds interleaved.

use std::collections::HashMap;

use serde::Serialize;

use crate::host::{Event, enclosing_scopes};

/// The first strand is the run itself.
#[derive(Default, Serialize)]
pub(super) struct Strand<'a> {
    scope: &'a str,
    /// How the branch ended, if it did.
    end: Option<&'a Event>,
    moments: Vec<Moment<'a>>,
}

#[derive(Serialize)]
struct Moment<'a> {
    #[serde(flatten)]
    event: &'a Event,
    /// For a fork, the positions of its branches' strands.
    strands: Vec<usize>,
}

pub(super) fn arrange(events: &[(String, Event)]) -> Vec<Strand<'_>> {
    let mut strands = vec![Strand::default()];
    let mut open = HashMap::new();
    for (scope, event) in events {
        let owner = enclosing_scopes(scope)
            .filter_map(|outer| open.get(outer).copied())
            .last()
            .unwrap_or(0);
        match event {
            Event::BranchStarted => {
                let position = strands.len();
                if let Some(fork) = strands[owner]
                    .moments
                    .iter_mut()
                    .rfind(|moment| matches!(moment.event, Event::Forked { .. }))
                {
                    fork.strands.push(position);
                    open.insert(scope.as_str(), position);
                    strands.push(Strand { scope, ..Strand::default() });
                }
            }
            Event::BranchEnded { .. } => open
                .remove(scope.as_str())
                .into_iter()
                .for_each(|position| strands[position].end = Some(event)),
            _ => strands[owner].moments.push(Moment { event, strands: Vec::new() }),
        }
    }
    strands
}
