//! Every key of a workflow file, declared once. The loader refuses any other, and the JSON Schema
//! for editors is made from the same tables.

// A key that is declared and never read is a field that is never read.
#![deny(dead_code)]

/// Declares a section as a struct with a [`Field`](super::fields::Field) for each key.
///
/// With `one of Kind`, the keys that end in `=> Variant` exclude each other, and make up the enum
/// `Kind`. With `shares field: Other`, the section also takes the keys of `Other`.
macro_rules! section {
    ($keys:ident $name:literal $(, shares $shared:ident: $other:ident)?, one of $kind:ident {
        $($key:ident: $shape:expr, $description:expr $(=> $variant:ident)?;)*
    }) => {
        section! { $keys $name $(, shares $shared: $other)? {
            $($key: $shape, $description $(=> $variant)?;)*
        }}

        #[derive(Clone, Copy, PartialEq)]
        pub enum $kind {
            $($($variant,)?)*
        }

        impl<'a> $keys<'a> {
            pub fn kinds(&self) -> Vec<($kind, Field<'a>)> {
                vec![$($(($kind::$variant, self.$key),)?)*]
            }
        }
    };
    ($keys:ident $name:literal $(, shares $shared:ident: $other:ident)? {
        $($key:ident: $shape:expr, $description:expr $(=> $variant:ident)?;)*
    }) => {
        pub(in crate::workflow::load) struct $keys<'a> {
            $(pub $key: Field<'a>,)*
            $(pub $shared: $other<'a>,)?
        }

        impl<'a> Keys<'a> for $keys<'a> {
            fn section() -> Section {
                const KEYS: &[Key] = &[$(Key {
                    name: super::unraw(stringify!($key)),
                    shape: $shape,
                    description: $description,
                    is_kind: !stringify!($($variant)?).is_empty(),
                },)*];
                Section { name: $name, keys: KEYS, shares: vec![$($other::section())?] }
            }

            fn of(fields: &Fields<'a>) -> Self {
                Self {
                    $($key: fields.field(super::unraw(stringify!($key))),)*
                    $($shared: $other::of(fields),)?
                }
            }
        }
    };
}

mod json_schema;
#[rustfmt::skip]
mod tables;

pub(crate) use json_schema::json_schema;
pub(super) use tables::*;

use super::cursor::NodeCursor;
use super::fields::Fields;

/// The keys of one section, as they stand in one map.
pub(super) trait Keys<'a>: Sized {
    fn section() -> Section;

    fn of(fields: &Fields<'a>) -> Self;

    /// Reports each key of the map that is not the section's.
    fn read(at: NodeCursor<'a>) -> Option<Self> {
        Some(Self::of(&Fields::read(at, &Self::section().names())?))
    }
}

/// A map whose keys are fixed.
pub(super) struct Section {
    name: &'static str,
    keys: &'static [Key],
    /// The sections whose keys it takes too.
    shares: Vec<Section>,
}

struct Key {
    name: &'static str,
    shape: Shape,
    description: &'static str,
    /// Exactly one key of this sort says what the map is.
    is_kind: bool,
}

enum Shape {
    Text,
    Prose,
    Flag,
    Count,
    Number,
    Duration,
    Schema,
    Any,
    Choice(fn() -> Vec<&'static str>),
    Prompts,
    Map(fn() -> Section),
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
        self.keys.iter().chain(self.shared_keys())
    }

    fn shared_keys(&self) -> impl Iterator<Item = &Key> {
        self.shares.iter().flat_map(|shared| shared.keys)
    }

    fn kinds(&self) -> Vec<&'static str> {
        self.shared_keys().chain(self.keys).filter(|key| key.is_kind).map(|key| key.name).collect()
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.all_keys().map(|key| key.name).collect()
    }
}

pub(super) fn names<T>(choices: &[(&'static str, T)]) -> Vec<&'static str> {
    choices.iter().map(|(name, _)| *name).collect()
}

/// `loop` and `match` are Rust's words too, so their fields are raw identifiers.
const fn unraw(identifier: &'static str) -> &'static str {
    match identifier.as_bytes() {
        [b'r', b'#', ..] => identifier.split_at(2).1,
        _ => identifier,
    }
}
