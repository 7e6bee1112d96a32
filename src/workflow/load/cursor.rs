//! A node with the file that it is in: the way to its children, and to report a mistake at it.

use indexmap::IndexMap;

use super::file::YamlFile;
use super::substitute::is_left_out;
use crate::text::json::text_of;
use crate::workflow::yaml::{Diagnostic, Node, NodeKind, Place};

#[derive(Clone, Copy)]
pub(super) struct NodeCursor<'a> {
    pub node: &'a Node,
    pub file: &'a YamlFile<'a>,
    /// Whether the node is part of a server's settings, which a resumed run may change.
    pub describes_server: bool,
}

impl<'a> NodeCursor<'a> {
    pub fn root(file: &'a YamlFile<'a>) -> Self {
        Self { node: file.root, file, describes_server: false }
    }

    pub fn to<'b>(self, node: &'b Node) -> NodeCursor<'b>
    where
        'a: 'b,
    {
        NodeCursor { node, file: self.file, describes_server: self.describes_server }
    }

    pub fn in_server(self) -> Self {
        Self { describes_server: true, ..self }
    }

    pub fn place(self) -> Place {
        Place { source: self.file.source.clone(), spot: self.node.spot.clone() }
    }

    pub fn report(self, message: impl Into<String>, help: impl Into<String>) {
        let written = match &self.node.kind {
            NodeKind::Text(text) if !text.contains('\n') => text.clone(),
            NodeKind::Number { written, .. } => written.clone(),
            NodeKind::Scalar(value) => text_of(value),
            _ => String::new(),
        };
        self.file.loader.report(Diagnostic::new(self.place(), message, help).underline(&written));
    }

    pub fn refuse<T>(self, message: impl Into<String>, help: impl Into<String>) -> Option<T> {
        self.report(message, help);
        None
    }

    /// Reports each key of this map that `objection` has a message and a cure for.
    pub fn check_keys(self, objection: impl Fn(&str) -> Option<(String, String)>) {
        let NodeKind::Map(map) = &self.node.kind else { return };
        for (key, (spot, _)) in map.iter() {
            if let Some((message, help)) = objection(key) {
                let place = Place { spot: spot.clone(), ..self.place() };
                self.file.loader.report(Diagnostic::new(place, message, help).underline(key));
            }
        }
    }

    /// A map whose keys are the user's own names, null values included.
    pub fn entries<T>(
        self,
        mut read: impl FnMut(&'a str, Self) -> Option<T>,
    ) -> IndexMap<String, T> {
        if !matches!(self.node.kind, NodeKind::Map(_)) {
            self.report("expected a map", "write one `name: …` entry a line, without dashes");
        }
        (self.node.entries())
            .map(|(name, node)| (name, self.to(node)))
            .filter(|(_, at)| at.is_written())
            .filter_map(|(name, at)| Some((name.to_owned(), read(name, at)?)))
            .collect()
    }

    /// The same, without the entries that are null.
    pub fn set_entries<T>(self, mut read: impl FnMut(Self) -> Option<T>) -> IndexMap<String, T> {
        self.entries(|_, at| if at.node.is_null() { None } else { read(at) })
    }

    /// A single value counts as a list of one.
    pub fn list<T>(self, read: impl FnMut(Self) -> Option<T>) -> Vec<T> {
        let items = self.node.as_list().iter().map(|node| self.to(node));
        items.filter(|at| at.is_written()).filter_map(read).collect()
    }

    /// In a list or under a name a null counts, but a variable that came to nothing does not.
    fn is_written(self) -> bool {
        self.node.is_null() || !is_left_out(self)
    }
}
