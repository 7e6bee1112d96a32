//! Units, and the ways in which they are written.

use super::scanner::{Scanner, is_latin};
use crate::text::words::{LEADING_UNITS, UNIT_LETTERS, UNITS};

/// A unit, by the first of its spellings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unit(pub &'static str);

/// The units that measure one thing, each with its size in the first of them.
#[rustfmt::skip]
const SCALES: &[&[(&str, f64)]] = &[
    &[("meters", 1.0), ("km", 1e3), ("cm", 0.01), ("mm", 1e-3), ("miles", 1609.344), ("feet", 0.3048), ("inches", 0.0254)],
    &[("grams", 1.0), ("kg", 1e3), ("mg", 1e-3), ("lb", 453.592_37), ("oz", 28.349_523)],
    &[("km/h", 1.0), ("mph", 1.609_344), ("m/s", 3.6)],
    &[("liters", 1.0), ("ml", 1e-3)],
    &[("seconds", 1.0), ("ms", 1e-3), ("minutes", 60.0), ("hours", 3600.0), ("days", 86_400.0), ("weeks", 604_800.0)],
    &[("months", 1.0), ("years", 12.0)],
];

impl Unit {
    pub const PERCENT: Self = Self("%");
    pub const EURO: Self = Self("eur");
    pub const YEARS: Self = Self("years");

    pub fn read(scanner: &mut Scanner<'_>) -> Option<Self> {
        if !scanner.rest().starts_with(|c: char| c.is_alphabetic() || "°%$€£¥".contains(c)) {
            return None;
        }
        if let Some(spellings) = UNITS.iter().find(|spellings| scanner.any(spellings).is_some()) {
            return Some(Self(spellings[0]));
        }
        scanner.attempt(|ahead| {
            let word = ahead.take_while(is_latin);
            UNIT_LETTERS.iter().find(|(letter, _)| *letter == word).map(|(_, unit)| Self(unit))
        })
    }

    /// Reads a unit that stands before its number.
    pub fn read_leading(scanner: &mut Scanner<'_>) -> Option<Self> {
        match scanner.any(LEADING_UNITS)? {
            "摂氏" => Some(Self("°c")),
            "華氏" => Some(Self("°f")),
            currency => Self::read(&mut Scanner::new(currency, 0)),
        }
    }

    /// The unit in the key that `before` ends with, as in `"temp_c": `.
    pub fn of_key(before: &str) -> Option<Self> {
        let key = before.trim_end_matches([' ', '"']).strip_suffix([':', '='])?;
        let key = key.trim_end_matches('"');
        let stem = key.trim_end_matches(is_latin);
        let is_rate = stem.ends_with("per_");
        match &key[stem.len()..] {
            _ if !stem.ends_with('_') || is_rate => None,
            "c" => Some(Self("°c")),
            "f" => Some(Self("°f")),
            "g" => Some(Self("grams")),
            // In a key these are more often a minimum, or part of a date.
            "min" | "second" | "minute" | "hour" | "day" | "week" | "month" | "m" | "h" => None,
            suffix => Self::read(&mut Scanner::new(suffix, 0)),
        }
    }

    /// `amount` of this unit in another, if the two measure the same thing.
    pub fn convert(self, amount: f64, to: Self) -> Option<f64> {
        match (self.0, to.0) {
            ("°c", "°f") => Some(amount * 1.8 + 32.0),
            ("°f", "°c") => Some((amount - 32.0) / 1.8),
            (from, to) => SCALES.iter().find_map(|scale| {
                let size = |unit| Some(scale.iter().find(|(name, _)| *name == unit)?.1);
                Some(amount * size(from)? / size(to)?)
            }),
        }
    }

    pub fn is_currency(self) -> bool {
        matches!(self.0, "usd" | "eur" | "gbp" | "jpy" | "chf")
    }

    /// Whether two numbers may be in the same unit. A number with none may be in any.
    pub fn agree(one: Option<Self>, other: Option<Self>) -> bool {
        let (Some(one), Some(other)) = (one, other) else { return true };
        one == other || matches!((one.0, other.0), ("°", "°c" | "°f") | ("°c" | "°f", "°"))
    }
}
