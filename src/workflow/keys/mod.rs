//! Every key of a workflow file, declared once. The loader refuses any other, and the JSON Schema
//! for editors is made from the same tables.

mod json_schema;
#[rustfmt::skip]
mod tables;

pub(crate) use json_schema::json_schema;
pub(super) use tables::*;

/// A map whose keys are fixed.
pub(super) struct Section {
    name: &'static str,
    /// Keys that it has in common with another section.
    shares: Option<&'static Section>,
    /// Exactly one of these says what it is.
    pub kinds: &'static [&'static str],
    keys: &'static [Key],
}

/// A name, what it takes, and what it is for.
struct Key(&'static str, Shape, &'static str);

enum Shape {
    Text,
    Prose,
    Flag,
    Count,
    Number,
    Duration,
    Schema,
    Any,
    Choice(&'static [&'static str]),
    Prompts,
    Map(&'static Section),
    /// A single value counts as a list of one.
    List(&'static Shape),
    /// A list, or one expression that gives it.
    Computed(&'static Shape),
    /// A map whose keys are the user's own names.
    Named(&'static Shape),
    Required(&'static Shape),
}

impl Section {
    fn all_keys(&self) -> impl Iterator<Item = &Key> {
        self.keys.iter().chain(self.shares.into_iter().flat_map(|shared| shared.keys))
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.all_keys().map(|Key(name, ..)| *name).collect()
    }
}
