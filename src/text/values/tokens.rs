//! Walks a folded text, and hands each place where a value may start to the readers of values.

use std::collections::HashMap;
use std::ops::Range;

use super::scanner::{Scanner, is_word};
use super::{Reading, calendar, literal, number, numerals, structure};

pub(super) struct Token {
    pub range: Range<usize>,
    pub readings: Vec<Reading>,
    /// A word such as "one" or "noon". It gives a value in a source, but claims none in an answer.
    pub is_casual: bool,
}

pub(super) fn find(text: &str) -> impl Iterator<Item = Token> {
    let mut scanner = Scanner::new(text, 0);
    let mut last_end = None;
    let mut openers = HashMap::new();
    std::iter::from_fn(move || {
        loop {
            let next = scanner.rest().chars().next()?;
            // A dash that touches the value before it makes a range, and is no minus sign.
            let is_range = next == '-' && last_end == Some(scanner.at);
            if !is_range
                && may_start_value(scanner, &mut openers)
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

/// Rules out most of a text cheaply. `openers` remembers which words can stand before a number, as
/// "May" and "minus" can, or are one.
fn may_start_value<'a>(mut ahead: Scanner<'a>, openers: &mut HashMap<&'a str, bool>) -> bool {
    let word = ahead.take_while(|c| c.is_ascii_alphabetic());
    if word.is_empty() {
        return !ahead
            .rest()
            .starts_with([' ', '\n', '\t', ',', '"', ':', '(', ')', '[', ']', '{', '}', '|']);
    }
    !ahead.rest().starts_with([' ', ',', '"', '\n'])
        || *openers
            .entry(word)
            .or_insert_with(|| read(&mut Scanner::new(&format!("{word} 1"), 0)).is_some())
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
