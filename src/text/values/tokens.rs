//! Walks a folded text, and hands each place where a value may start to the readers of values.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use super::scanner::{Scanner, is_word};
use super::{Reading, calendar, literal, number, numerals, structure};
use crate::text::words::{LEADING_UNITS, MINUS, MONTHS, ORDINALS, SMALL, TENS};

pub(super) struct Token {
    pub range: Range<usize>,
    pub readings: Vec<Reading>,
    /// A word such as "one" or "noon". It gives a value in a source, but claims none in an answer.
    pub is_casual: bool,
}

pub(super) fn find(text: &str) -> impl Iterator<Item = Token> {
    let mut scanner = Scanner::new(text, 0);
    let mut last_end = None;
    std::iter::from_fn(move || {
        loop {
            let next = scanner.rest().chars().next()?;
            // A dash that touches the value before it makes a range, and is no minus sign.
            let is_range = next == '-' && last_end == Some(scanner.at);
            if !is_range
                && may_start_value(scanner)
                && let Some(token) = read(&mut scanner)
            {
                last_end = Some(scanner.at);
                if structure::is_numbering(text, &token.range) {
                    continue;
                }
                return Some(token);
            }
            if scanner.take_while(is_word).is_empty() {
                scanner.at += next.len_utf8();
            }
        }
    })
}

/// Rules out most of a text cheaply: the gaps, and each plain word that is no opener.
fn may_start_value(mut ahead: Scanner<'_>) -> bool {
    let word = ahead.take_while(|c| c.is_ascii_alphabetic());
    if word.is_empty() {
        return !ahead
            .rest()
            .starts_with([' ', '\n', '\t', ',', '"', ':', '(', ')', '[', ']', '{', '}', '|']);
    }
    ahead.eat(".");
    let is_plain = matches!(ahead.rest().as_bytes(), [] | [b' ' | b',' | b'"' | b'\n', ..]);
    !is_plain || is_opener(word)
}

/// Whether the word can stand before a number, as "May" and "minus" can, or is one.
fn is_opener(word: &str) -> bool {
    static OPENERS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let lists = [MINUS, LEADING_UNITS, SMALL, TENS, ORDINALS, numerals::IN_PASSING];
        lists.into_iter().chain(MONTHS).flatten().map(|word| word.trim_end()).collect()
    });
    match word.contains(|c: char| c.is_ascii_uppercase()) {
        true => OPENERS.contains(&*word.to_ascii_lowercase()),
        false => OPENERS.contains(word),
    }
}

fn read(scanner: &mut Scanner<'_>) -> Option<Token> {
    let start = scanner.at;
    let readers = [
        literal::address,
        calendar::date,
        calendar::time,
        literal::id,
        number::fraction,
        number::quantity,
        literal::digits,
    ];
    let written = readers.into_iter().find_map(|reader| scanner.attempt(reader));
    let (readings, is_casual) = match written {
        Some(readings) => (readings, false),
        None => scanner.attempt(numerals::casual).map(|readings| (readings, true))?,
    };
    Some(Token { range: start..scanner.at, readings, is_casual })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_that_a_reader_starts_at_is_an_opener() {
        let sources = [
            include_str!("../words.rs"),
            include_str!("calendar.rs"),
            include_str!("literal.rs"),
            include_str!("number.rs"),
            include_str!("numerals.rs"),
            include_str!("units.rs"),
        ];
        let words = sources.iter().flat_map(|text| text.split(|c: char| !c.is_ascii_alphabetic()));
        for word in words.filter(|word| !word.is_empty()).collect::<HashSet<_>>() {
            let is_read = read(&mut Scanner::new(&format!("{word} 1"), 0)).is_some();
            assert!(!is_read || is_opener(word), "{word}");
        }
    }
}
