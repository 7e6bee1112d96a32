//! Whether an answer repeats a value to the letter, and where a number starts and ends.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::amount::Number;
use super::mentions;
use super::scanner::{Scanner, ends_with_any, is_word};
use super::units::Unit;
use crate::text::words::{MINUS, SCALES};

const DASHES: [char; 7] = ['-', '−', '－', '‐', '‑', '‒', '–'];

/// Widens `range` so that a number at either end of it is whole, with its sign, decimals,
/// separators and scale.
pub(crate) fn whole_number(text: &str, range: Range<usize>) -> Range<usize> {
    let Range { mut start, mut end } = range;
    if start == end {
        return start..end;
    }
    while let Some(c) = text[..start].chars().next_back()
        && is_inside_number(text, start)
    {
        start -= c.len_utf8();
    }
    while let Some(c) = text[end..].chars().next()
        && is_inside_number(text, end)
    {
        end += c.len_utf8();
    }
    let mut after = Scanner::new(text, end);
    if text[..end].ends_with(is_digit) && after.any(SCALES).is_some() {
        end = after.at;
    }
    let number = text[start..].trim_start_matches(['$', '€', '£', '¥']);
    if number.starts_with(is_digit) {
        start -= sign_before(&text[..start]).len();
    }
    start..end
}

/// Whether `answer` has `value` whole. Width, spaces and the spelling of a minus sign may differ.
pub(crate) fn quotes(answer: &str, value: &str) -> bool {
    let answer = respelt(answer);
    let value: String = respelt(value).split_whitespace().collect();
    let Some(first) = value.chars().next() else { return true };
    answer.match_indices(first).any(|(start, _)| {
        let Some(end) = end_of(&value, &answer, start) else { return false };
        let whole = whole_number(&answer, start..end);
        let (before, after) = (&answer[..start], &answer[end..]);
        // A dash that starts a later line may be a bullet, and one in a range is no sign.
        let is_bulleted = whole.start + 1 == start && before.ends_with("\n-");
        let is_range = first == '-' && sign_before(&answer[..=start]).is_empty();
        (whole.start == start || is_bulleted)
            && whole.end == end
            && !(is_range && value[1..].starts_with(is_digit))
            && !before.ends_with(is_digit)
            && !after.starts_with(is_digit)
    })
}

/// Whether `value` is one number with a unit, and `answer` has that very number with the unit in
/// other words, as `24 degrees` has `24°C`.
pub(crate) fn restates(answer: &str, value: &str) -> bool {
    quantity_in(value).is_some_and(|wanted| {
        numbers_in(answer).any(|said| {
            said.amount == wanted.amount
                && said.unit.is_some()
                && Unit::agree(said.unit, wanted.unit)
        })
    })
}

/// Whether `value` is one number with a unit, and `answer` has its characters only with another
/// sign or scale, as `$5 million` has `$5`.
pub(crate) fn alters(answer: &str, value: &str) -> bool {
    quantity_in(value)
        .is_some_and(|wanted| numbers_in(answer).all(|said| said.amount != wanted.amount))
}

fn quantity_in(value: &str) -> Option<Number> {
    let [only] = &mentions(value)[..] else { return None };
    only.number().filter(|number| only.text == value.trim() && number.unit.is_some())
}

fn numbers_in(text: &str) -> impl Iterator<Item = Number> {
    mentions(text).into_iter().filter_map(|mention| mention.number())
}

fn respelt(text: &str) -> String {
    let mut text: String = text.nfkc().map(|c| if DASHES.contains(&c) { '-' } else { c }).collect();
    for word in MINUS {
        text = text.replace(word, " -");
    }
    text
}

/// Where `value` ends, if `text` has it from `start` on with nothing but spaces added.
fn end_of(value: &str, text: &str, start: usize) -> Option<usize> {
    let mut rest = &text[start..];
    for c in value.chars() {
        rest = rest.trim_start().strip_prefix(c)?;
    }
    Some(text.len() - rest.len())
}

fn is_digit(c: char) -> bool {
    matches!(c, '0'..='9' | '０'..='９')
}

/// Whether one number stands on both sides of `at`.
fn is_inside_number(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let joins = |whole: &str, marked: &str| {
        let mut rest = marked.chars();
        let mark = rest.next();
        let digits = rest.take_while(|c| is_digit(*c)).take(4).count();
        whole.ends_with(is_digit)
            && match mark {
                Some('.' | '．') => digits > 0,
                Some(',' | '，') => (1..=3).contains(&digits) && !is_in_row(whole, marked),
                Some('\'' | '’' | '\u{a0}' | '\u{202f}') => digits == 3,
                _ => false,
            }
    };
    let last = before.char_indices().next_back().map_or(0, |(last, _)| last);
    (before.ends_with(is_digit) && after.starts_with(is_digit))
        || joins(before, after)
        || joins(&text[..last], &text[last..])
}

/// Whether the comma between `before` and `after` parts two cells, as in `[18,24]` or `Oslo,5,12`.
fn is_in_row(before: &str, after: &str) -> bool {
    let is_numeric = |c: char| is_digit(c) || c == ',' || c == '.';
    let start = before.chars().rev().take(40).take_while(|c| is_numeric(*c)).map(char::len_utf8);
    let (lead, number) = before.split_at(before.len() - start.sum::<usize>());
    let has_short_group = after[..after.floor_char_boundary(40)]
        .split(|c| !is_numeric(c))
        .next()
        .is_some_and(|rest| {
            rest.trim_end_matches(',').split(',').skip(1).filter(|g| g.len() < 3).count() > 1
        });
    lead.ends_with('[') || number.starts_with(',') || has_short_group
}

/// The minus sign that `before` ends with, if any. After a number, a unit or a word, a dash makes
/// a range or an id.
fn sign_before(before: &str) -> &str {
    let Some(lead) = before.strip_suffix(DASHES) else {
        let word = MINUS.iter().copied().find(|word| ends_with_any(before, &[word]));
        return &before[before.len() - word.map_or(0, str::len)..];
    };
    let unitless = lead.trim_end_matches([
        '℃', '℉', '°', '%', '％', '度', '円', '時', '分', '日', '月', '年', '€',
    ]);
    let is_joined =
        lead.ends_with(is_word) || lead.ends_with(DASHES) || unitless.ends_with(is_digit);
    if is_joined { "" } else { &before[lead.len()..] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_may_be_respelt_and_not_altered() {
        for answer in [
            "最高24℃",
            "２４°C",
            "24\u{202f}℃",
            "day 1 24℃",
            "18-24℃",
            "18℃–24℃",
            "x\n-24℃",
            "- 24℃",
            "124℃ or 24℃",
            "1. 24℃",
        ] {
            assert!(quotes(answer, "24℃"), "{answer}");
        }
        for answer in
            ["27℃", "124℃", "24℃5", "2.24℃", "2,24℃", "最低-24℃", "-24℃", "氷点下24℃", "24度"]
        {
            assert!(!quotes(answer, "24℃"), "{answer}");
        }
        assert!(!quotes("24.5", "24"));
    }

    #[test]
    fn a_unit_may_be_put_in_words() {
        for answer in ["最高気温は24度です", "up to 24 degrees Celsius", "摂氏24度"] {
            assert!(restates(answer, "24℃"), "{answer}");
        }
        for answer in ["24", "24°F", "マイナス24度", "24.5度", "about 25 degrees", "24 km"] {
            assert!(!restates(answer, "24℃"), "{answer}");
        }
        assert!(!restates("24 degrees", "high 24℃"));
    }

    #[test]
    fn a_quote_keeps_its_sign_and_its_thousands() {
        for answer in ["-5°C", "It is −5°C.", "minus 5°C", "気温はマイナス5℃", "Oslo:\n-5 °C"]
        {
            assert!(quotes(answer, "-5°C"), "{answer}");
        }
        for (answer, value) in [
            ("5°C", "-5°C"),
            ("2-5°C", "-5°C"),
            ("1,500 EUR", "500 EUR"),
            ("1,500", "1"),
            ("-$5", "$5"),
        ] {
            assert!(!quotes(answer, value), "{answer}");
        }
    }

    #[test]
    fn a_match_widens_to_whole_numbers() {
        for (text, found, whole) in [
            ("Oslo: -5°C", "5°C", "-5°C"),
            ("最低−３．５℃", "５℃", "−３．５℃"),
            ("1,500 EUR", "500 EUR", "1,500 EUR"),
            ("EUR 1.234,50.", "EUR 1", "EUR 1.234,50"),
            ("18-24°C", "24°C", "24°C"),
            ("18℃-24℃", "24℃", "24℃"),
            ("zone 1, 500", "500", "500"),
            ("T-12", "12", "12"),
            ("$5 million in all", "$5", "$5 million"),
            ("[18,24]", "24", "24"),
            ("Oslo,5,120", "120", "120"),
        ] {
            let start = text.find(found).unwrap();
            assert_eq!(&text[whole_number(text, start..start + found.len())], whole);
        }
    }
}
