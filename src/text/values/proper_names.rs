//! The names of places and people. They are found by their look.

use std::ops::Range;

use super::Reading;
use super::scanner::{Scanner, is_latin};
use super::tokens::Token;
use crate::text::words::{
    CAPITALISED, COMMON_ENDINGS, GERMAN, MONTHS, NOT_NAMES, PARTS, PLACES, SMALL,
};

/// The names in `text` that are no part of one of its `values`.
pub(super) fn find(text: &str, values: &[Token]) -> Vec<Token> {
    let is_in_value = |range: &Range<usize>| {
        let next = values.partition_point(|value| value.range.end <= range.start);
        values.get(next).is_some_and(|value| !value.is_casual && value.range.start < range.end)
    };
    let (mut names, is_german) = (Vec::new(), is_german(text));
    let mut scanner = Scanner::new(text, 0);
    while let Some(next) = scanner.rest().chars().next() {
        let start = scanner.at;
        let found = if is_latin(next) { english(&mut scanner) } else { japanese(&mut scanner) };
        let is_noun = is_german && is_latin(next) && !text[start..scanner.at].contains(' ');
        match found.filter(|_| !is_noun) {
            Some(reading) if !is_in_value(&(start..scanner.at)) => {
                names.push(Token {
                    range: start..scanner.at,
                    readings: vec![reading],
                    is_casual: false,
                });
            }
            _ if scanner.at == start => scanner.at += next.len_utf8(),
            _ => {}
        }
    }
    names
}

/// Reads a word, or a run of capitalised words. It is a name unless its place explains the capitals.
fn english(scanner: &mut Scanner<'_>) -> Option<Reading> {
    let is_name = |word: &&str| {
        word.starts_with(char::is_uppercase)
            && word.chars().count() > 2
            && word.chars().nth(1).is_some_and(char::is_lowercase)
            && !COMMON_ENDINGS.iter().any(|ending| word.ends_with(ending))
            && !([CAPITALISED, PARTS, SMALL].iter().chain(&MONTHS))
                .any(|words| words.iter().any(|common| common.eq_ignore_ascii_case(word)))
    };
    let before = scanner.before();
    let mut words = vec![Some(scanner.take_while(is_latin)).filter(is_name)?];
    while let Some(word) = scanner.attempt(|ahead| {
        ahead.eat(" ")?;
        Some(ahead.take_while(is_latin)).filter(is_name)
    }) {
        words.push(word);
    }
    let nearby = &before[before.ceil_char_boundary(before.len().saturating_sub(200))..];
    let line = nearby.rsplit('\n').next().unwrap_or(nearby);
    let after = scanner.rest().trim_start_matches('*');
    let is_in_sentence = line
        .trim_end_matches([' ', '*', '_'])
        .ends_with(|c: char| c.is_alphabetic() || c == ',' || c == '、');
    let is_title = !line.contains(char::is_lowercase) && line.contains("**");
    if line.starts_with('#') || is_title || after.starts_with(':') {
        return None;
    }
    // Any word has a capital at the start of a sentence.
    let telling = if is_in_sentence { &words[..] } else { &words[1..] };
    let is_region = before.ends_with(", ") && words.len() == 1;
    let names: Vec<_> =
        telling.iter().map(|word| Reading::Name { word: (*word).into(), is_region }).collect();
    (!names.is_empty()).then_some(Reading::All(names))
}

/// German gives every noun a capital, so there only two such words in a row make a name.
fn is_german(text: &str) -> bool {
    let mut found =
        text.split(' ').filter(|word| GERMAN.iter().any(|it| it.eq_ignore_ascii_case(word)));
    found.next().is_some_and(|first| found.any(|other| other != first))
}

/// Reads a run of kanji and katakana, as far as a suffix that makes it a name.
fn japanese(scanner: &mut Scanner<'_>) -> Option<Reading> {
    let start = *scanner;
    let run = scanner.take_while(|c| matches!(c, '一'..='鿿' | 'ァ'..='ヺ' | 'ー' | '々'));
    for (at, _) in run.char_indices().skip(2) {
        let (stem, rest) = start.rest().split_at(at);
        if let Some(place) = PLACES.iter().find(|place| rest.starts_with(**place)) {
            scanner.at = start.at + at + place.len();
            return (!NOT_NAMES.contains(&stem)).then(|| Reading::Phrase([stem, place].concat()));
        }
    }
    let name = run.strip_suffix('氏').or_else(|| scanner.eat("さん").map(|()| run))?;
    (name.chars().count() > 1 && !NOT_NAMES.contains(&name)).then(|| Reading::Phrase(name.into()))
}
