//! Values and names in prose: finding them, and telling whether a source has them.

mod calendar;
mod derived;
mod folded;
mod fragment;
mod index;
mod literal;
mod number;
mod numerals;
mod proper_names;
mod quote;
mod scanner;
mod structure;
#[cfg(test)]
mod tests;
mod tokens;
mod units;

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use calendar::{Date, Time};
use folded::Folded;
pub(crate) use index::Index;
use number::Number;
pub(crate) use quote::{alters, quotes, restates, whole_number};

/// A value or a name, as a text spells it.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub text: String,
    /// Where it stands, in bytes of the text as it was given.
    pub range: Range<usize>,
    pub kind: MentionKind,
    /// What it may mean. A source need have only one of these.
    readings: Vec<Reading>,
}

/// What sort of thing an answer mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MentionKind {
    /// A number, date, time, id, path, URL or e-mail address.
    Value,
    /// The name of a place or a person.
    Name,
}

/// One meaning of a mention, whatever its spelling.
#[derive(Clone, Debug)]
enum Reading {
    Number(Number),
    Date(Date),
    Time(Time),
    /// An id or an e-mail address, in lower case and without idle hyphens.
    Id(String),
    /// Text that a source must have as it stands.
    Phrase(String),
    /// Several things at once, as in `4/5`.
    All(Vec<Reading>),
}

/// The values and names in `text`, in order.
pub(crate) fn mentions(text: &str) -> Vec<Mention> {
    let folded = Folded::new(text);
    let mut values: Vec<_> = tokens::find(&folded.text).collect();
    let names = proper_names::find(&folded.text, &values);
    values.retain(|token| !token.is_casual && !structure::is_label(&folded.text, &token.range));

    let values = values.into_iter().map(|token| (token, MentionKind::Value));
    let names = names.into_iter().map(|token| (token, MentionKind::Name));
    let mut found = Vec::new();
    for (token, kind) in values.chain(names) {
        let range = folded.original(token.range);
        let text = text[range.clone()].to_owned();
        found.push(Mention { text, range, kind, readings: token.readings });
    }
    found.sort_by_key(|mention| mention.range.start);
    found
}

/// What `answer` mentions that was not given, each text once. A sum, difference or percentage of
/// given numbers that the answer shows counts as given.
pub(crate) fn unsupported(answer: &str, is_given: impl Fn(&Mention) -> bool) -> Vec<Mention> {
    let (given, mut missing): (Vec<_>, Vec<_>) = mentions(answer).into_iter().partition(is_given);
    let mut shown = derived::Operands::of(&given);
    let mut seen = HashSet::new();
    missing.retain(|mention| seen.insert(mention.text.clone()) && !shown.derive(mention));
    missing
}

impl Mention {
    fn number(&self) -> Option<Number> {
        match self.readings.first() {
            Some(Reading::Number(number)) => Some(*number),
            _ => None,
        }
    }
}
