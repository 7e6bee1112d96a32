//! Walks a folded text, and hands each place where a value may start to the readers of values.

use std::ops::Range;

use super::cursor::{Cursor, is_word};
use super::{Reading, calendar, literal, number, numerals, structure};

pub(super) struct Token {
    pub range: Range<usize>,
    pub readings: Vec<Reading>,
    /// A word such as "one" or "noon". It gives a value in a source, but claims none in an answer.
    pub is_casual: bool,
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut cursor = Cursor::new(text, 0);
    let mut last_end = None;
    std::iter::from_fn(move || {
        loop {
            let next = cursor.rest().chars().next()?;
            // A dash that touches the value before it makes a range, and is no minus sign.
            let is_range = next == '-' && last_end == Some(cursor.at);
            if !is_range
                && !next.is_whitespace()
                && let Some(token) = read(&mut cursor)
            {
                last_end = Some(cursor.at);
                if structure::is_numbering(text, &token.range) {
                    continue;
                }
                return Some(token);
            }
            if cursor.take_while(is_word).is_empty() {
                cursor.at += next.len_utf8();
            }
        }
    })
}

fn read(cursor: &mut Cursor<'_>) -> Option<Token> {
    let start = cursor.at;
    let readers = [
        literal::address,
        calendar::date,
        calendar::time,
        literal::id,
        number::fraction,
        number::quantity,
        literal::digits,
    ];
    let written = readers.into_iter().find_map(|reader| cursor.attempt(reader));
    let (readings, is_casual) = match written {
        Some(readings) => (readings, false),
        None => cursor.attempt(numerals::casual).map(|readings| (readings, true))?,
    };
    Some(Token { range: start..cursor.at, readings, is_casual })
}
