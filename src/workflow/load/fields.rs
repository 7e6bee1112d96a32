//! Reading a map whose keys are fixed.

use indexmap::IndexMap;

use super::cursor::NodeCursor;
use super::substitute::is_left_out;
use crate::text::names;
use crate::workflow::yaml::{NodeKind, hint};

/// A map whose unknown keys have been reported.
pub(super) struct Fields<'a> {
    map: NodeCursor<'a>,
    /// The keys that a misspelt one was probably meant to be, which are not reported again.
    misspelt: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub fn read(map: NodeCursor<'a>, keys: &[&'static str]) -> Option<Self> {
        if !map.node.is_null() && !matches!(map.node.kind, NodeKind::Map(_)) {
            return map.refuse("expected a map", format!("its keys are: {}", keys.join(", ")));
        }
        check_keys_among(map, "key", keys);
        let unknown = map.node.entries().filter(|(key, _)| !keys.contains(key));
        let misspelt = unknown.filter_map(|(key, _)| names::nearest(key, keys)).collect();
        Some(Self { map, misspelt })
    }

    pub fn field(&self, key: &'static str) -> Field<'a> {
        Field { key, map: self.map, is_misspelt: self.misspelt.contains(&key) }
    }
}

/// One key of a map, which may be absent.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub key: &'static str,
    map: NodeCursor<'a>,
    is_misspelt: bool,
}

impl<'a> Field<'a> {
    pub fn in_server(self) -> Self {
        Self { map: self.map.in_server(), ..self }
    }

    pub fn get(self) -> Option<NodeCursor<'a>> {
        self.map.node.get(self.key).map(|node| self.map.to(node)).filter(|at| !is_left_out(*at))
    }

    pub fn is_set(self) -> bool {
        self.get().is_some()
    }

    /// Reports the key if it is absent.
    pub fn need(self) -> Option<NodeCursor<'a>> {
        let (key, found) = (self.key, self.get());
        if found.is_none() && !self.is_misspelt {
            self.map
                .report(format!("`{key}` is missing"), format!("add `{key}:` with a value here"));
        }
        found
    }

    pub fn read<T>(self, read: impl FnOnce(NodeCursor<'a>) -> Option<T>) -> Option<T> {
        self.get().and_then(read)
    }

    pub fn list<T>(self, read: impl FnMut(NodeCursor<'a>) -> Option<T>) -> Vec<T> {
        self.get().map(|at| at.list(read)).unwrap_or_default()
    }

    pub fn entries<T>(
        self,
        read: impl FnMut(&'a str, NodeCursor<'a>) -> Option<T>,
    ) -> IndexMap<String, T> {
        self.get().map(|at| at.entries(read)).unwrap_or_default()
    }

    pub fn only_with(self, partner: Self) {
        if let (Some(at), None) = (self.get(), partner.get()) {
            let (key, partner) = (self.key, partner.key);
            at.report(
                format!("`{key}` does nothing without `{partner}`"),
                format!("add `{partner}`, or remove `{key}`"),
            );
        }
    }
}

/// The one of a map's `kinds` that is present.
pub(super) fn one_of<'a, K: Copy>(kinds: &[(K, Field<'a>)]) -> Option<(K, NodeCursor<'a>)> {
    let present: Vec<_> =
        kinds.iter().filter_map(|(kind, field)| Some((*kind, field.key, field.get()?))).collect();
    match present[..] {
        [(kind, _, at)] => Some((kind, at)),
        [] if kinds.iter().any(|(_, field)| field.is_misspelt) => None,
        [] => {
            let keys: Vec<_> = kinds.iter().map(|(_, field)| field.key).collect();
            let (_, Field { map, .. }) = kinds.first()?;
            map.refuse("this does not say what it is", format!("add one of: {}", keys.join(", ")))
        }
        [(_, first, _), (_, second, at), ..] => {
            at.refuse(format!("`{first}` and `{second}` cannot be combined"), "keep one of them")
        }
    }
}

pub(super) fn check_keys_among(map: NodeCursor<'_>, what: &str, known: &[&str]) {
    map.check_keys(|key| {
        (!known.contains(&key)).then(|| (format!("unknown {what} `{key}`"), hint(what, key, known)))
    });
}
