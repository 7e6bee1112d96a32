//! `--from`: the step or the call at which a rerun goes live.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::places::items_around;
use crate::host::{Event, Stop};
use crate::journal::Recording;
use crate::text::names;

const MAX_LISTED: usize = 30;

/// How far a run has come. The items of a batch stand side by side, so each comes to it by itself.
pub(super) struct Start<'a> {
    from: Option<&'a str>,
    /// For the whole run and for each item that has come to it, the batch in which it first did.
    reached: HashMap<String, Option<String>>,
}

impl<'a> Start<'a> {
    pub fn new(from: Option<&'a str>) -> Self {
        Self { from, reached: HashMap::new() }
    }

    pub fn reach(&mut self, path: &str) {
        if self.from.is_some_and(|from| lies_in(from, path)) {
            for (scope, batch) in levels(path) {
                self.reached.entry(scope.to_owned()).or_insert_with(|| batch.map(str::to_owned));
            }
        }
    }

    /// Whether `path` is the start, or follows it.
    pub fn precedes(&self, path: &str) -> bool {
        levels(path).any(|(scope, batch)| {
            let first = self.reached.get(scope);
            first.is_some_and(|first| batch.is_none() || first.as_deref() != batch)
        })
    }

    pub fn missed(&self) -> Option<&str> {
        self.from.filter(|_| self.reached.is_empty())
    }
}

/// The whole run and each item around `path`, with the batch through which `path` goes on from there.
fn levels(path: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let scopes = [""].into_iter().chain(items_around(path).map(|item| item.scope));
    scopes.zip(items_around(path).map(|item| Some(item.batch)).chain([None]))
}

/// Whether `from` is `path`, or whole names within it: `draft` names `rows[2]/draft/A/chat#1`.
fn lies_in(from: &str, path: &str) -> bool {
    !from.is_empty()
        && path.match_indices(from).any(|(at, _)| {
            let (before, after) = (&path[..at], &path[at + from.len()..]);
            (before.is_empty() || before.ends_with('/'))
                && (after.is_empty() || after.starts_with(['/', '[', '(', '~', '#']))
        })
}

impl Recording {
    /// Objects, with what there is, if `from` names no step and no call of this run.
    pub fn check_start(&self, from: &str) -> Result<(), Stop> {
        let ids = || self.effects.keys().map(|id| id.0.as_str());
        let scopes = self.events.iter().map(|(scope, _)| scope.as_str());
        if ids().chain(scopes).any(|path| lies_in(from, path)) {
            return Ok(());
        }
        let steps = self.events.iter().filter_map(|(_, event)| match event {
            Event::Step { id } | Event::StepSkipped { id } => Some(id.as_str()),
            _ => None,
        });
        let steps = Vec::from_iter(IndexSet::<_>::from_iter(steps));
        let mut message = format!("--from {from} names nothing in {}", self.path.display());
        if let Some(nearest) = names::nearest(from, &steps) {
            message += &format!("; did you mean `{nearest}`?");
        }
        message += &listed("steps", &steps);
        message += &listed("calls", &Vec::from_iter(ids()));
        Err(Stop::Invalid(message))
    }
}

fn listed(what: &str, names: &[&str]) -> String {
    match names.split_at_checked(MAX_LISTED) {
        _ if names.is_empty() => format!("\nit has no {what}"),
        Some((first, rest @ [_, ..])) => {
            format!("\nits {what}: {}, and {} more", first.join(", "), rest.len())
        }
        _ => format!("\nits {what}: {}", names.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_count() {
        let path = "rows[12]/draft/Writer/chat#10";
        for from in ["rows", "rows[12]", "draft", "draft/Writer", "Writer/chat#10", path] {
            assert!(lies_in(from, path), "{from}");
        }
        for from in ["", "row", "rows[1]", "rows[1", "raft", "Writer/chat#1"] {
            assert!(!lies_in(from, path), "{from}");
        }
    }
}
