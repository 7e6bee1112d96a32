//! Reading maps and lists.

use indexmap::IndexMap;

use super::diagnostic::{Diagnostic, hint};
use super::keys::Section;
use super::reader::At;
use super::source::Place;
use super::yaml::Kind;
use crate::text::names;

/// A map whose keys are fixed.
pub(super) struct Fields<'a> {
    pub at: At<'a>,
    /// The keys that a misspelt one was probably meant to be, which are not reported again.
    misspelt: Vec<&'static str>,
}

impl<'a> At<'a> {
    pub fn section(self, section: &Section) -> Option<Fields<'a>> {
        self.fields(&section.names())
    }

    pub fn fields(self, keys: &[&'static str]) -> Option<Fields<'a>> {
        let mut misspelt = Vec::new();
        match &self.node.kind {
            Kind::Map(map) => {
                for (key, (spot, _)) in map.iter().filter(|(key, _)| !keys.contains(&key.as_str()))
                {
                    let place = Place { spot: spot.clone(), ..self.place() };
                    self.file.loader.report(Diagnostic::unknown(place, "key", key, keys));
                    misspelt.extend(names::nearest(key, keys));
                }
            }
            _ if self.node.is_null() => {}
            _ => {
                return self.refuse("expected a map", format!("its keys are: {}", keys.join(", ")));
            }
        }
        Some(Fields { at: self, misspelt })
    }

    /// A map whose keys are the user's own names, null values included.
    pub fn all_entries<T>(
        self,
        mut read: impl FnMut(&'a str, Self) -> Option<T>,
    ) -> IndexMap<String, T> {
        if !matches!(self.node.kind, Kind::Map(_)) {
            self.report("expected a map", "write one `name: …` entry a line, without dashes");
        }
        (self.node.entries())
            .map(|(name, node)| (name, At { node, ..self }))
            .filter(|(_, at)| at.node.is_null() || !at.is_left_out())
            .filter_map(|(name, at)| Some((name.to_owned(), read(name, at)?)))
            .collect()
    }

    /// The same, without the entries that are null.
    pub fn set_entries<T>(self, mut read: impl FnMut(Self) -> Option<T>) -> IndexMap<String, T> {
        self.all_entries(|_, at| if at.node.is_null() { None } else { read(at) })
    }

    /// Reports each key of this map that `objection` has a message and a cure for.
    pub fn check_keys(self, objection: impl Fn(&str) -> Option<(String, String)>) {
        let Kind::Map(map) = &self.node.kind else { return };
        for (key, (spot, _)) in map.iter() {
            if let Some((message, help)) = objection(key) {
                let place = Place { spot: spot.clone(), ..self.place() };
                self.file.loader.report(Diagnostic::new(place, message, help).underline(key));
            }
        }
    }

    pub fn check_keys_among(self, what: &str, known: &[&str]) {
        self.check_keys(|key| {
            (!known.contains(&key))
                .then(|| (format!("unknown {what} `{key}`"), hint(what, key, known)))
        });
    }

    pub fn list<T>(self, read: impl FnMut(Self) -> Option<T>) -> Vec<T> {
        let items = self.node.as_list().iter().map(|node| At { node, ..self });
        items.filter(|at| at.node.is_null() || !at.is_left_out()).filter_map(read).collect()
    }
}

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Option<At<'a>> {
        self.at.node.get(key).map(|node| At { node, ..self.at }).filter(|at| !at.is_left_out())
    }

    pub fn need(&self, key: &str) -> Option<At<'a>> {
        let found = self.get(key);
        if found.is_none() && !self.misspelt.contains(&key) {
            self.at
                .report(format!("`{key}` is missing"), format!("add `{key}:` with a value here"));
        }
        found
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(At<'a>) -> Option<T>) -> Option<T> {
        self.get(key).and_then(read)
    }

    pub fn list<T>(&self, key: &str, read: impl FnMut(At<'a>) -> Option<T>) -> Vec<T> {
        self.get(key).map(|at| at.list(read)).unwrap_or_default()
    }

    pub fn entries<T>(
        &self,
        key: &str,
        read: impl FnMut(&'a str, At<'a>) -> Option<T>,
    ) -> IndexMap<String, T> {
        self.get(key).map(|at| at.all_entries(read)).unwrap_or_default()
    }

    pub fn only_with(&self, key: &str, partner: &str) {
        if let (Some(at), None) = (self.get(key), self.get(partner)) {
            at.report(
                format!("`{key}` does nothing without `{partner}`"),
                format!("add `{partner}`, or remove `{key}`"),
            );
        }
    }

    /// The one of `keys` that is present.
    pub fn one_of(&self, keys: &[&'static str]) -> Option<(&'static str, At<'a>)> {
        let present: Vec<_> = keys.iter().filter_map(|key| Some((*key, self.get(key)?))).collect();
        match present[..] {
            [only] => Some(only),
            [] if keys.iter().any(|key| self.misspelt.contains(key)) => None,
            [] => self
                .at
                .refuse("this does not say what it is", format!("add one of: {}", keys.join(", "))),
            [(first, _), (second, at), ..] => at
                .refuse(format!("`{first}` and `{second}` cannot be combined"), "keep one of them"),
        }
    }
}
