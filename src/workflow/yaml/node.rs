//! One node of a YAML file.

use indexmap::IndexMap;
use serde_json::{Number, Value};

use super::Spot;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub spot: Spot,
    pub kind: NodeKind,
}

#[derive(Clone, Debug)]
pub(crate) enum NodeKind {
    /// Null or a boolean.
    Scalar(Value),
    /// `written` is what the file says: `3.10`, where the value is 3.1.
    Number {
        value: Number,
        written: String,
    },
    Text(String),
    List(Vec<Node>),
    /// Each key comes with its own spot.
    Map(Box<IndexMap<String, (Spot, Node)>>),
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().find(|(name, _)| *name == key).map(|(_, node)| node)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let map = if let NodeKind::Map(map) = &self.kind { Some(map.iter()) } else { None };
        map.into_iter().flatten().map(|(key, (_, node))| (key.as_str(), node))
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.entries_mut().find(|(name, _)| *name == key).map(|(_, node)| node)
    }

    pub fn entries_mut(&mut self) -> impl Iterator<Item = (&str, &mut Self)> {
        let map = if let NodeKind::Map(map) = &mut self.kind { Some(map.iter_mut()) } else { None };
        map.into_iter().flatten().map(|(key, (_, node))| (key.as_str(), node))
    }

    /// This node and every node inside it.
    pub fn with_inner(&self) -> Vec<&Self> {
        let inner = self.entries().map(|(_, node)| node).chain(self.items());
        std::iter::once(self).chain(inner.flat_map(Self::with_inner)).collect()
    }

    /// Whether `key` comes from `--set`, and is not in the file at all.
    pub fn was_added(&self, key: &str) -> bool {
        matches!(&self.kind, NodeKind::Map(map) if matches!(map.get(key), Some((Spot::Override(_), _))))
    }

    pub fn items(&self) -> &[Self] {
        if let NodeKind::List(items) = &self.kind { items } else { &[] }
    }

    /// A single value counts as a list of one.
    pub fn as_list(&self) -> &[Self] {
        if let NodeKind::List(items) = &self.kind { items } else { std::slice::from_ref(self) }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let NodeKind::Text(text) = &self.kind { Some(text) } else { None }
    }

    /// The number as it is written, if its value prints differently.
    pub fn unusual_spelling(&self) -> Option<&str> {
        match &self.kind {
            NodeKind::Number { value, written } if value.to_string() != *written => Some(written),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, NodeKind::Scalar(Value::Null))
    }

    /// The node as JSON, with no variables looked up.
    pub fn to_json(&self) -> Value {
        match &self.kind {
            NodeKind::Scalar(value) => value.clone(),
            NodeKind::Number { value, .. } => value.clone().into(),
            NodeKind::Text(text) => text.as_str().into(),
            NodeKind::List(items) => items.iter().map(Self::to_json).collect(),
            NodeKind::Map(_) => self.entries().map(|(key, value)| (key, value.to_json())).collect(),
        }
    }
}
