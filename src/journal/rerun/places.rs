//! Where a call of this run stood in an earlier one. The items of a batch are known by what they
//! hold, since a new row moves all those after it.

use std::collections::{HashMap, VecDeque};

use crate::host::{EffectId, Event, enclosing_scopes};

pub(super) struct Places<'a> {
    /// For each earlier batch, the scopes of its items by their fingerprints.
    batches: HashMap<&'a str, HashMap<&'a str, VecDeque<&'a str>>>,
    /// The earlier scope of each item under way. A new item has none.
    open: HashMap<String, Option<&'a str>>,
}

impl<'a> Places<'a> {
    pub fn new(earlier: &'a [(String, Event)]) -> Self {
        let mut batches = HashMap::<_, HashMap<_, VecDeque<_>>>::new();
        for (scope, event) in earlier {
            if let Event::BranchStarted { item: Some(fingerprint) } = event {
                let items = batches.entry(batch_of(scope)).or_default();
                items.entry(fingerprint.as_str()).or_default().push_back(scope.as_str());
            }
        }
        Self { batches, open: HashMap::new() }
    }

    pub fn follow(&mut self, scope: &str, event: &Event) {
        match event {
            Event::BranchStarted { item: Some(fingerprint) } => {
                // A journal without fingerprints leaves each item at its index.
                let Some(batch) = self.earlier_path(batch_of(scope)) else { return };
                let Some(items) = self.batches.get_mut(batch.as_str()) else { return };
                let earlier = items.get_mut(fingerprint.as_str()).and_then(VecDeque::pop_front);
                self.open.insert(scope.to_owned(), earlier);
            }
            Event::BranchEnded { .. } => _ = self.open.remove(scope),
            _ => {}
        }
    }

    /// `None` inside an item that the earlier run did not have.
    pub fn earlier_id(&self, id: &EffectId) -> Option<EffectId> {
        self.earlier_path(&id.0).map(EffectId)
    }

    fn earlier_path(&self, path: &str) -> Option<String> {
        let items = enclosing_scopes(path).filter_map(|scope| self.open.get_key_value(scope));
        match items.last() {
            Some((now, then)) => Some([(*then)?, &path[now.len()..]].concat()),
            None => Some(path.to_owned()),
        }
    }
}

/// `rows[3]`, as `rows` and `3`.
pub(in crate::journal) struct Item<'p> {
    pub scope: &'p str,
    pub batch: &'p str,
    pub name: &'p str,
}

/// The items that `path` lies in, outermost first.
pub(in crate::journal) fn items_around(path: &str) -> impl Iterator<Item = Item<'_>> {
    path.match_indices(']').filter_map(|(end, _)| {
        let (batch, name) = path[..end].rsplit_once('[').filter(|(_, name)| !name.contains(']'))?;
        Some(Item { scope: &path[..=end], batch, name })
    })
}

fn batch_of(item: &str) -> &str {
    item.rsplit_once('[').map_or(item, |(batch, _)| batch)
}

/// Whether two calls belong to different items of one batch.
pub(super) fn are_side_by_side(one: &EffectId, other: &EffectId) -> bool {
    let shared = one.0.bytes().zip(other.0.bytes()).take_while(|(a, b)| a == b);
    shared.filter(|(byte, _)| !byte.is_ascii_digit()).last().is_some_and(|(byte, _)| byte == b'[')
}
