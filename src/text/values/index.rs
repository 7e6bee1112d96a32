//! The values of one source, ready to be looked up.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::amount::{Number, ONE, real};
use super::calendar::{Date, Time, dotted_time};
use super::folded::{fold, searchable, unescaped};
use super::scanner::{Scanner, is_digit, is_word};
use super::units::Unit;
use super::{Mention, Reading, fragment, tokens};
use crate::text::words::NAME_ENDINGS;

/// A hash may be shortened to this many digits, as git does.
const SHORT_HASH: usize = 7;
const SMALL_HOURS: RangeInclusive<u8> = 1..=6;

#[derive(Debug, Default)]
pub(crate) struct Index {
    /// The source as it stands and, if that differs, with JSON's escapes undone.
    texts: Vec<String>,
    numbers: BTreeSet<(i128, Option<Unit>)>,
    /// The numbers within ids and paths, which are no amounts.
    numbers_in_ids: BTreeSet<i128>,
    /// Each date, and each less exact way to give it.
    dates: HashSet<Date>,
    /// The dates that the source gives without a year.
    yearless: HashSet<Date>,
    times: HashSet<Time>,
    ids: BTreeSet<String>,
    /// Each pair of capitals that stands alone, as the code of a state does.
    codes: BTreeSet<(char, char)>,
}

impl Index {
    pub fn of(source: &str) -> Self {
        let plain = unescaped(source);
        let mut index = Self { texts: vec![searchable(source)], ..Self::default() };
        if plain != source {
            index.texts.push(searchable(&plain));
        }
        let folded = fold(&plain);
        for token in tokens::find(&folded) {
            index.add_token(&token.readings);
            if let Some(readings) = dotted_time(&folded[token.range.clone()]) {
                index.add_token(&readings);
            }
            if matches!(token.readings[0], Reading::Id(_) | Reading::Phrase(_) | Reading::Url(_)) {
                index.add_parts(&folded[token.range]);
            }
        }
        index.add_cells(&folded);
        index.codes.extend(folded.split(|c| !is_word(c)).filter_map(
            |word| match word.as_bytes() {
                [first @ b'A'..=b'Z', second @ b'A'..=b'Z'] => {
                    Some((char::from(*first), char::from(second.to_ascii_lowercase())))
                }
                _ => None,
            },
        ));
        index
    }

    /// Whether the source has what `mention` says, or a number that rounds to it.
    pub fn supports(&self, mention: &Mention) -> bool {
        mention.readings.iter().any(|reading| self.has(reading))
    }

    /// The same for a number, which digits in an id or a path do not bear out.
    pub fn has_amount(&self, mention: &Mention) -> bool {
        mention.number().is_some_and(|number| self.has_as_amount(&number))
    }

    /// Whether `phrase` occurs, in any case and width, and not as part of a longer word or number.
    pub fn has_phrase(&self, phrase: &str) -> bool {
        self.has_uncut(phrase, |_, _, _| false)
    }

    /// The same, and not as a piece of a path, an address, an id or a signed number either.
    pub fn has_whole(&self, value: &str) -> bool {
        !value.trim().is_empty() && self.has_uncut(value, fragment::is_fragment)
    }

    fn has_uncut(&self, phrase: &str, is_cut: impl Fn(&str, &str, &str) -> bool) -> bool {
        let phrase = searchable(phrase);
        self.texts.iter().any(|text| {
            text.match_indices(&phrase).any(|(at, _)| {
                let (before, after) = (&text[..at], &text[at + phrase.len()..]);
                !runs_on(before, &phrase)
                    && !runs_on(&phrase, after)
                    && !is_cut(before, &phrase, after)
            })
        })
    }

    /// A source's 9:00 is taken as written, and does not give 9 pm. Its 2:15 is seldom at night.
    fn add_token(&mut self, readings: &[Reading]) {
        let kept = match readings[0] {
            Reading::Time(Time { hour, .. }) if !SMALL_HOURS.contains(&hour) => 1,
            _ => readings.len(),
        };
        for reading in &readings[..kept] {
            self.add(reading);
        }
    }

    /// Under a header with as many commas, `12,450` is two cells as well as one number.
    fn add_cells(&mut self, text: &str) {
        let mut header_commas = 0;
        for line in text.lines() {
            let commas = line.matches(',').count();
            if !line.contains(is_digit) {
                header_commas = if line.contains(", ") { 0 } else { commas };
            } else if commas > 0 && commas == header_commas {
                let numbers = line.split(',').filter(|cell| cell.parse::<f64>().is_ok());
                for token in numbers.flat_map(tokens::find) {
                    self.add(&token.readings[0]);
                }
            }
        }
    }

    fn add(&mut self, reading: &Reading) {
        match reading {
            Reading::Number(number) => {
                self.numbers.insert((number.amount, number.unit));
            }
            Reading::Date(date) => self.add_date(*date),
            Reading::Time(time) => self.times.extend([*time, Time { second: None, ..*time }]),
            Reading::Id(id) => {
                self.ids.insert(id.clone());
            }
            Reading::Phrase(_) | Reading::Url(_) | Reading::Name { .. } => {}
            Reading::All(parts) => {
                for part in parts {
                    self.add(part);
                }
            }
        }
    }

    fn add_date(&mut self, date: Date) {
        for year in [date.year, None] {
            self.dates.extend([Date { year, ..date }, Date { year, day: None, ..date }]);
        }
        self.dates.insert(Date { year: None, month: None, ..date });
        match date.year {
            Some(year) => {
                self.add(&Reading::Number(Number::exactly(year.into(), Some(Unit::YEARS))))
            }
            None => self.yearless.extend([date, Date { day: None, ..date }]),
        }
    }

    /// Ticket T-123 is also ticket 123, and `logs/2026-05-05.txt` has a date.
    fn add_parts(&mut self, literal: &str) {
        let mut scanner = Scanner::new(literal, 0);
        while !scanner.rest().is_empty() {
            if let Some(dates) = scanner.attempt(super::calendar::date) {
                self.add(&Reading::All(dates));
            }
            let word = scanner.take_while(is_word);
            if let Ok(number) =
                word.trim_start_matches(|c: char| c.is_uppercase() || c == 'x').parse()
            {
                self.numbers_in_ids.insert(Number::exactly(number, None).amount);
            }
            scanner.take_while(|c| !is_word(c));
        }
    }

    fn has(&self, reading: &Reading) -> bool {
        match reading {
            Reading::Number(number) => self.has_number(number),
            Reading::Date(date) => self.has_date(*date),
            Reading::Time(time) => {
                self.times.contains(&Time { second: time.second.filter(|s| *s > 0), ..*time })
            }
            Reading::Id(id) => self.has_id(id),
            Reading::Phrase(phrase) => self.has_phrase(phrase),
            Reading::Url(url) => {
                self.has_uncut(url, |_, found, after| fragment::goes_on(found, after))
            }
            Reading::Name { word, is_region } => self.has_name(word, *is_region),
            Reading::All(parts) => parts.iter().all(|part| self.has(part)),
        }
    }

    fn has_number(&self, number: &Number) -> bool {
        self.has_as_amount(number)
            || (number.unit.is_none_or(|unit| unit == Unit::YEARS)
                && self.numbers_in_ids.contains(&number.amount))
    }

    fn has_as_amount(&self, number: &Number) -> bool {
        let (least, most) = number.stands_for;
        let within = |least, most| self.numbers.range((least, None)..(most + 1, None));
        // A share of 0.25 is 25%.
        let is_share = |(amount, unit): &(i128, Option<Unit>)| unit.is_none() && amount % ONE != 0;
        within(least, most).any(|(_, unit)| Unit::agree(*unit, number.unit))
            || (number.unit == Some(Unit::PERCENT) && within(least / 100, most / 100).any(is_share))
            || self.has_in_another_unit(number)
    }

    fn has_in_another_unit(&self, number: &Number) -> bool {
        let Some(wanted) = number.unit else { return false };
        // A year of the calendar is no length of time.
        let is_year = |amount: i128, unit| unit == Unit::YEARS && amount >= 1000 * ONE;
        self.numbers.iter().any(|(amount, unit)| {
            let unit = unit.filter(|unit| *unit != wanted && !is_year(*amount, *unit));
            let converted = unit.and_then(|unit| unit.convert(real(*amount), wanted));
            converted.is_some_and(|value| number.admits(value))
        })
    }

    /// "Korea" gives "Korean", and "Reno, NV" gives "Reno, Nevada".
    fn has_name(&self, word: &str, is_region: bool) -> bool {
        let mut stems = NAME_ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
        let is_code = |(first, second): &(char, char)| {
            word.strip_prefix(*first).is_some_and(|rest| rest.contains(*second))
        };
        self.has_phrase(word)
            || self.has_phrase(&format!("{word}s"))
            || stems.any(|stem| stem.len() > 3 && self.has_phrase(stem))
            || (is_region && self.codes.iter().any(is_code))
    }

    /// A source may give the year once, apart from its dates.
    fn has_date(&self, date: Date) -> bool {
        self.dates.contains(&date)
            || (self.yearless.contains(&Date { year: None, ..date })
                && date
                    .year
                    .is_some_and(|year| self.has_number(&Number::exactly(year.into(), None))))
    }

    fn has_id(&self, id: &str) -> bool {
        let is_hash =
            |id: &str| id.len() >= SHORT_HASH && id.chars().all(|c| c.is_ascii_hexdigit());
        self.ids
            .range(id.to_owned()..)
            .take_while(|known| known.starts_with(id))
            .any(|known| known == id || (is_hash(id) && is_hash(known) && known.len() >= 32))
    }
}

/// Whether the end of `left` and the start of `right` are one Latin word, or one number.
fn runs_on(left: &str, right: &str) -> bool {
    let is_one_number = |whole: &str, mark: char, rest: &str| {
        let digits = rest.chars().take_while(|c| is_digit(*c)).count();
        whole.ends_with(is_digit) && if mark == '.' { digits > 0 } else { digits == 3 }
    };
    (left.ends_with(is_word) && right.starts_with(is_word))
        || ['.', ','].into_iter().any(|mark| {
            // After an id, as in the row "T-12,500", a comma parts two cells.
            let is_cell = |whole: &str| {
                mark == ','
                    && whole.trim_end_matches(is_digit).trim_end_matches('-').ends_with(is_word)
            };
            let split = match left.strip_suffix(mark) {
                Some(whole) => Some((whole, right)),
                None => right.strip_prefix(mark).map(|rest| (left, rest)),
            };
            split.is_some_and(|(whole, rest)| is_one_number(whole, mark, rest) && !is_cell(whole))
        })
}
