//! Whether a column of text holds numbers. It does only if every cell reads as one, in one unit.

use std::borrow::Cow;

/// What people write in a column of numbers where they have none.
const NO_VALUE: [&str; 9] = ["-", "–", "—", "−", "?", "n/a", "na", "null", "#n/a"];
const UNITS: [char; 7] = ['$', '€', '£', '¥', '￥', '円', '%'];
/// A float holds no more digits than this.
const EXACT_DIGITS: usize = 15;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Empty,
    Numbers {
        unit: Option<char>,
        has_fractions: bool,
    },
    Text,
}

struct Number<'c> {
    digits: Cow<'c, str>,
    is_negative: bool,
    unit: Option<char>,
}

impl Kind {
    /// The kind of a column that also holds `cell`.
    pub fn with(self, cell: &str, may_group: bool) -> Self {
        if self == Self::Text || is_missing(cell) {
            return self;
        }
        let Some(Number { digits, unit, .. }) = number(cell, may_group) else { return Self::Text };
        match self {
            Self::Numbers { unit: known, .. } if known != unit => Self::Text,
            Self::Numbers { has_fractions: true, .. } => self,
            _ => Self::Numbers { unit, has_fractions: digits.contains('.') },
        }
    }

    pub fn declaration(self) -> &'static str {
        match self {
            Self::Numbers { has_fractions: false, .. } => "INTEGER",
            Self::Numbers { has_fractions: true, .. } => "REAL",
            Self::Empty | Self::Text => "TEXT COLLATE NOCASE",
        }
    }

    pub fn unit(self) -> Option<char> {
        if let Self::Numbers { unit, .. } = self { unit } else { None }
    }

    pub fn value(self, cell: &str) -> Option<Cow<'_, str>> {
        match (self, number(cell, true)) {
            (Self::Empty | Self::Text, _) if !cell.is_empty() => Some(cell.into()),
            // The column's type makes a number of the digits.
            (Self::Numbers { .. }, Some(Number { digits, is_negative, .. })) => {
                Some(if is_negative { format!("-{digits}").into() } else { digits })
            }
            _ => None,
        }
    }
}

pub(super) fn is_missing(cell: &str) -> bool {
    cell.is_empty() || NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// A code with a leading zero or plus, as a postcode or a phone number has, is no number.
fn number(cell: &str, may_group: bool) -> Option<Number<'_>> {
    let unsigned = cell.strip_prefix(['-', '−']).unwrap_or(cell);
    let bare = unsigned.strip_prefix(UNITS).or(unsigned.strip_suffix(UNITS)).unwrap_or(unsigned);
    let (whole, fraction) = bare.trim().split_once('.').unwrap_or((bare.trim(), "0"));
    let are_digits =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_group = |(position, group): (usize, &str)| {
        are_digits(group) && (group.len() == 3 || (position == 0 && group.len() < 3))
    };
    let is_grouped = may_group && whole.contains(',') && whole.split(',').enumerate().all(is_group);
    let is_number = (are_digits(whole) || is_grouped)
        && are_digits(fraction)
        && (whole == "0" || !whole.starts_with('0'))
        && whole.bytes().filter(u8::is_ascii_digit).count() <= EXACT_DIGITS;
    is_number.then(|| Number {
        digits: if is_grouped { bare.trim().replace(',', "").into() } else { bare.trim().into() },
        is_negative: unsigned.len() < cell.len(),
        unit: unsigned.chars().find(|c| UNITS.contains(c)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_is_numbers_only_if_no_cell_would_change_its_meaning() {
        for (cells, declared) in [
            (&["1,200", "-3", "N/A", ""][..], "INTEGER"),
            (&["$1,200.50", "-$3"], "REAL"),
            (&["$3", "€3"], "TEXT"),
            (&["12", "007"], "TEXT"),
            (&["+4930123456"], "TEXT"),
            (&["1,5"], "TEXT"),
            (&["12345678901234567890"], "TEXT"),
            (&["3", "3 kg"], "TEXT"),
        ] {
            let kind = cells.iter().fold(Kind::Empty, |kind, cell| kind.with(cell, true));
            assert!(kind.declaration().starts_with(declared), "{cells:?}");
        }
        assert!(Kind::Empty.with("1,200", false) == Kind::Text);
    }
}
