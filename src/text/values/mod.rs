//! Values and names in prose: finding them, and telling whether a source has them.

mod amount;
mod calendar;
mod derived;
mod folded;
mod fragment;
mod index;
mod labelled;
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

use amount::{Number, real};
use calendar::{Date, Time};
pub(crate) use derived::Operands;
use folded::Folded;
pub(crate) use index::Index;
pub(crate) use labelled::{Labelled, labelled};
pub(crate) use quote::{alters, quotes, restates, whole_number};
pub(crate) use scanner::ends_with_any;

use crate::text::without_float_noise;
use crate::text::words::{BEFORE_A_PRONOUN, LEADING_UNITS, SMALL};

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
    /// Without its scheme.
    Url(String),
    /// One word of a name. A region follows its town, after a comma.
    Name {
        word: String,
        is_region: bool,
    },
    /// Several things at once, as in `4/5`.
    All(Vec<Reading>),
}

/// The values and names in `text`, in order.
pub(crate) fn mentions(text: &str) -> Vec<Mention> {
    find(text, false)
}

/// The same, with the numbers that are said in passing, such as "three".
pub(crate) fn mentions_and_counts(text: &str) -> Vec<Mention> {
    find(text, true)
}

/// The value that is the whole of `text`.
pub(crate) fn sole_value(text: &str) -> Option<Mention> {
    const LONGEST: usize = 300;
    let text = Some(text.trim()).filter(|text| text.len() <= LONGEST)?;
    let [only] = <[Mention; 1]>::try_from(mentions(text)).ok()?;
    let is_prefix_only = text[only.range.end..].chars().all(|c| c == '/');
    (only.kind == MentionKind::Value && only.range.start == 0 && is_prefix_only).then_some(only)
}

fn find(text: &str, with_counts: bool) -> Vec<Mention> {
    let folded = Folded::new(text);
    let mut values: Vec<_> = tokens::find(&folded.text).collect();
    let names = proper_names::find(&folded.text, &values);
    let is_count = |token: &tokens::Token| {
        let word = folded.text[token.range.clone()].to_lowercase();
        let (before, after) = (&folded.text[..token.range.start], &folded.text[token.range.end..]);
        let is_pronoun = word == "one"
            && (after.starts_with(" of") || ends_with_any(before.trim_end(), BEFORE_A_PRONOUN));
        with_counts && !is_pronoun && SMALL.contains(&word.as_str())
    };
    values.retain(|token| {
        (!token.is_casual || is_count(token)) && !structure::is_label(&folded.text, &token.range)
    });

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
    let mut shown = Operands::of(&given);
    let mut seen = HashSet::new();
    missing.retain(|mention| seen.insert(mention.text.clone()) && !shown.derive(mention));
    missing
}

/// What a value is, whatever its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Number,
    Date,
    Time,
    /// An id or an e-mail address.
    Id,
    Url,
    /// A name, a path or a word.
    Text,
}

impl Mention {
    /// The word at `range`, which stands for a value, as a status does.
    pub fn word(text: &str, range: Range<usize>) -> Self {
        let text = text[range.clone()].to_owned();
        let readings = vec![Reading::Phrase(text.clone())];
        Self { text, range, kind: MentionKind::Value, readings }
    }

    pub fn form(&self) -> Form {
        match self.readings.first() {
            Some(Reading::Number(_)) => Form::Number,
            Some(Reading::Date(_)) => Form::Date,
            Some(Reading::Time(_)) => Form::Time,
            Some(Reading::Id(_)) => Form::Id,
            Some(Reading::Url(_)) => Form::Url,
            Some(Reading::Phrase(_) | Reading::Name { .. } | Reading::All(_)) | None => Form::Text,
        }
    }

    pub fn amount(&self) -> Option<f64> {
        self.number().map(|number| without_float_noise(real(number.amount)))
    }

    /// In its first spelling, such as "gbp".
    pub fn unit(&self) -> Option<&'static str> {
        Some(self.number()?.unit?.0)
    }

    pub fn is_money(&self) -> bool {
        self.unit().is_some_and(|unit| LEADING_UNITS.contains(&unit))
    }

    /// Whether it is the number `value`, or a rounding of it.
    pub fn admits(&self, value: f64) -> bool {
        self.number().is_some_and(|number| number.admits(value))
    }

    /// How far apart the numbers lie that it may be a rounding of.
    pub fn spread(&self) -> f64 {
        self.number().map_or(0.0, |number| real(number.stands_for.1 - number.stands_for.0))
    }

    /// Each whole date that it may be, as YYYY-MM-DD.
    pub fn iso_dates(&self) -> Vec<String> {
        let iso = |reading: &Reading| match reading {
            Reading::Date(Date { year: Some(year), month: Some(month), day: Some(day) }) => {
                Some(format!("{year:04}-{month:02}-{day:02}"))
            }
            _ => None,
        };
        let mut dates: Vec<_> = self.readings.iter().filter_map(iso).collect();
        dates.dedup();
        dates
    }

    fn number(&self) -> Option<Number> {
        match self.readings.first() {
            Some(Reading::Number(number)) => Some(*number),
            _ => None,
        }
    }
}
