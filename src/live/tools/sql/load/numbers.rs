//! A cell as a number, in the ways that people write one.

use rusqlite::types::ValueRef;
use unicode_normalization::UnicodeNormalization;

use crate::text::csv::DecimalMark;

pub(super) const UNITS: [char; 7] = ['$', '€', '£', '¥', '￥', '円', '%'];
const MINUS_SIGNS: [char; 5] = ['-', '−', '–', '△', '▲'];
/// These part thousands whatever the decimal mark is.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
/// A float holds no more digits than this.
const EXACT_DIGITS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Number {
    pub value: f64,
    pub unit: Option<char>,
    pub has_fraction: bool,
    /// It has a point or a comma.
    pub has_mark: bool,
    /// It is in an accountant's parentheses.
    pub is_bracketed: bool,
}

impl Number {
    /// A code with a leading zero or plus, as a postcode or a phone number has, is no number.
    pub fn read(cell: &str, decimal: DecimalMark) -> Option<Self> {
        if !cell.is_ascii() && cell.contains(|c| matches!(c, '０'..='９')) {
            return Self::read(&cell.nfkc().collect::<String>(), decimal);
        }
        let (mut rest, mut unit, mut signs, mut is_bracketed) = (cell, None, 0, false);
        // A sign and a unit come in either order, on either side.
        while !(rest.starts_with(is_digit) && rest.ends_with(is_digit)) {
            if let Some(inner) = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
                (rest, signs, is_bracketed) = (inner, signs + 1, true);
            } else if let Some(inner) = rest.strip_prefix(MINUS_SIGNS) {
                (rest, signs) = (inner, signs + 1);
            } else if let Some(inner) = rest.strip_suffix('-').filter(|it| it.contains(['.', ',']))
            {
                (rest, signs) = (inner, signs + 1);
            } else {
                let inner = rest.strip_prefix(UNITS).or(rest.strip_suffix(UNITS));
                rest = inner.filter(|_| unit.is_none())?;
                unit = cell.chars().find(|c| UNITS.contains(c));
            }
            rest = rest.trim();
        }
        let (point, grouping) = match decimal {
            DecimalMark::Point => ('.', ','),
            DecimalMark::Comma => (',', '.'),
        };
        let (whole, fraction) = rest.split_once(point).unwrap_or((rest, ""));
        let parts_groups = |c| c == grouping || SPACERS.contains(&c);
        let is_group = |(position, group): (usize, &str)| {
            are_digits(group) && (group.len() == 3 || (position == 0 && group.len() < 3))
        };
        let is_plain = are_digits(whole);
        let is_number = (is_plain || whole.split(parts_groups).enumerate().all(is_group))
            && (fraction.is_empty() || are_digits(fraction))
            && (whole == "0" || !whole.starts_with('0'))
            && whole.bytes().filter(u8::is_ascii_digit).count() <= EXACT_DIGITS
            && signs < 2;
        if !is_number {
            return None;
        }
        let size: f64 = match is_plain && (fraction.is_empty() || point == '.') {
            true => rest.parse().ok()?,
            false => format!("{}.{fraction}", whole.replace(parts_groups, "")).parse().ok()?,
        };
        Some(Self {
            value: if signs == 1 { -size } else { size },
            unit,
            has_fraction: !fraction.is_empty(),
            has_mark: !fraction.is_empty() || (!is_plain && whole.contains(grouping)),
            is_bracketed,
        })
    }

    pub fn stored(self) -> ValueRef<'static> {
        if self.has_fraction {
            ValueRef::Real(self.value)
        } else {
            ValueRef::Integer(self.value as i64)
        }
    }
}

fn is_digit(letter: char) -> bool {
    letter.is_ascii_digit()
}

fn are_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::*;

    #[test]
    fn a_cell_is_a_number_only_if_that_keeps_its_meaning() {
        for (cell, decimal, value) in [
            ("-$1,200.50", Point, Some(-1200.5)),
            ("$(300)", Point, Some(-300.0)),
            ("▲1,200円", Point, Some(-1200.0)),
            ("１，２００．５", Point, Some(1200.5)),
            ("1'234.5", Point, Some(1234.5)),
            ("1.234,56 €", Comma, Some(1234.56)),
            ("1\u{a0}234,50-", Comma, Some(-1234.5)),
            ("1.200", Comma, Some(1200.0)),
            ("0.125", Comma, None),
            ("1,5", Point, None),
            ("007", Point, None),
            ("+4930123456", Point, None),
            ("12345678901234567890", Point, None),
            ("2019-", Point, None),
            ("-(3)", Point, None),
            ("3 kg", Point, None),
            ("$", Point, None),
        ] {
            assert_eq!(Number::read(cell, decimal).map(|number| number.value), value, "{cell}");
        }
    }
}
