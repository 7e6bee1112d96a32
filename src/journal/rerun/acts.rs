//! The calls of an earlier run that may have changed the outside. Until this run has made the same
//! request, any new call may be one of them in other words, under another name or in another place.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::places::items_around;
use crate::host::{EffectId, Event, LocalAction};
use crate::journal::Recording;
use crate::journal::format::EffectRecord;

/// An act is known by its id with a fingerprint for each index, as in `rows[9f2c…]/send/call#1`.
#[derive(Default)]
pub(super) struct Acts<'a> {
    /// The earlier run's own, whose requests this run has not made.
    unmatched: HashMap<&'a EffectId, String>,
    /// Those of the runs before it. Their requests are not known, so nothing matches them.
    inherited: &'a [String],
    /// How many of both lie in each item, in whichever batch.
    by_item: HashMap<String, usize>,
    /// For each batch, the items that acted.
    actors: HashMap<String, HashSet<String>>,
    /// The batches of this run that still have all those items.
    intact: HashSet<String>,
    under_way: Fingerprints,
}

impl<'a> Acts<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        let made = recording.effects.values().filter(|entry| acts(entry)).map(|entry| &entry.id);
        let ids: Vec<_> = made.chain(&recording.uncertain).collect();
        let mut then = Fingerprints::default();
        if !ids.is_empty() {
            for (scope, event) in &recording.events {
                then.note(scope, event);
            }
        }
        let mut acts = Self {
            unmatched: ids.into_iter().map(|id| (id, then.put_in(&id.0))).collect(),
            inherited: &recording.unmatched.acts,
            ..Self::default()
        };
        let all = acts.unmatched.values().chain(acts.inherited);
        for item in all.flat_map(|act| items_around(act)) {
            *acts.by_item.entry(item.name.to_owned()).or_default() += 1;
            acts.actors.entry(item.batch.to_owned()).or_default().insert(item.name.to_owned());
        }
        acts
    }

    pub fn follow(&mut self, scope: &str, event: &Event) {
        match event {
            _ if self.actors.is_empty() => {}
            Event::ItemsListed { batch, fingerprints } => {
                let batch = self.under_way.put_in(batch);
                let Some(actors) = self.actors.get(&batch) else { return };
                let items: HashSet<_> = fingerprints.iter().collect();
                if actors.iter().all(|actor| items.contains(actor)) {
                    self.intact.insert(batch);
                }
            }
            Event::BranchEnded { .. } => _ = self.under_way.0.remove(scope),
            _ => self.under_way.note(scope, event),
        }
    }

    /// This run has made the request that the earlier one made as `earlier`.
    pub fn note_match(&mut self, earlier: &EffectId) {
        let Some(act) = self.unmatched.remove(earlier) else { return };
        for item in items_around(&act) {
            self.by_item.entry(item.name.to_owned()).and_modify(|count| *count -= 1);
        }
    }

    /// In a batch that has lost no item that acted, an item can repeat only what it did itself.
    pub fn may_be_repeated_by(&self, id: &EffectId) -> bool {
        let is_clear = items_around(&self.under_way.put_in(&id.0)).any(|item| {
            self.intact.contains(item.batch)
                && matches!(self.by_item.get(item.name), None | Some(0))
        });
        !is_clear && self.left().next().is_some()
    }

    pub fn left(&self) -> impl Iterator<Item = &String> {
        self.inherited.iter().chain(self.unmatched.values())
    }
}

/// `Job::may_act`, for a request as it is stored.
fn acts(entry: &EffectRecord) -> bool {
    #[derive(Deserialize)]
    struct ToolRequest {
        action: String,
        #[serde(default)]
        read_only: bool,
    }
    entry.id.0.contains("/call#")
        && serde_json::from_str(entry.request.get()).is_ok_and(
            |ToolRequest { action, read_only }| {
                !read_only && !LocalAction::ONLY_READING.contains(&&*action)
            },
        )
}

/// Of the items of one run, by their scopes.
#[derive(Default)]
struct Fingerprints(HashMap<String, String>);

impl Fingerprints {
    fn note(&mut self, scope: &str, event: &Event) {
        if let Event::BranchStarted { item: Some(fingerprint) } = event {
            self.0.insert(scope.to_owned(), fingerprint.clone());
        }
    }

    /// `path`, with each item's fingerprint in place of its index.
    fn put_in(&self, path: &str) -> String {
        let (mut named, mut done) = (String::new(), 0);
        for item in items_around(path) {
            if let Some(fingerprint) = self.0.get(item.scope) {
                named += &format!("{}[{fingerprint}]", &item.batch[done..]);
                done = item.scope.len();
            }
        }
        named + &path[done..]
    }
}
