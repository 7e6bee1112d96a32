//! Numbers that only arrange a text, and say nothing about the world.

use std::ops::Range;

use super::scanner::{Scanner, ends_with_any, is_digit};
use crate::text::words::PARTS;

/// Whether the number at `range` numbers an item of a list, or a heading.
pub(super) fn is_numbering(text: &str, range: &Range<usize>) -> bool {
    let (number, after) = (&text[range.clone()], &text[range.end..]);
    if !number.split('.').all(is_small) {
        return false;
    }
    if after.starts_with(['\u{fe0f}', '\u{20e3}']) {
        return true;
    }
    let before = &text[..range.start];
    let lead = before.trim_end_matches([' ', '\t', '#', '*', '_', '>', '-', '(', '【', '・', '•']);
    if !lead.is_empty() && !lead.ends_with('\n') {
        return false;
    }
    if number.contains('.') {
        return before[lead.len()..].contains('#');
    }
    // No list starts at 47.
    if lead.is_empty() && !matches!(number.trim_start_matches('0'), "" | "1") {
        return false;
    }
    // With nothing after it, "42." is an answer.
    after.strip_prefix(['.', ')', '】']).is_some_and(|item| {
        item.trim_start_matches([' ', '*']).starts_with(|c: char| !c.is_whitespace())
    })
}

/// Whether the number at `range` labels a part of the text, as in "step 2" and "[3]", or measures
/// the text itself.
pub(super) fn is_label(text: &str, range: &Range<usize>) -> bool {
    let (before, number) = (&text[..range.start], &text[range.clone()]);
    let mut after = Scanner::new(text, range.end);
    if after.any(&[" words", "-word"]).is_some() {
        return true;
    }
    if !is_small(number) {
        return false;
    }
    if counts_rows(before, number, after.rest()) {
        return true;
    }
    let is_footnote = ends_with_any(before, &["[", "[^"])
        && !ends_with_any(before, &[":[", ": ["])
        && after.eat("]").is_some();
    // "(2) the price" numbers a clause, where "in stock (2)." is a count.
    let is_inline_item = number.len() == 1
        && before.ends_with('(')
        && after.eat(") ").is_some()
        && ends_with_any(before, &[": (", ", (", "; (", "and (", "or ("]);
    is_footnote
        || is_inline_item
        || after.any(&["つ目", "つめ", "点目"]).is_some()
        || ends_with_any(without_earlier_numbers(before), PARTS)
}

/// Whether `number` is the first cell of a table's row, and says which row that is.
fn counts_rows(before: &str, number: &str, after: &str) -> bool {
    let Some(above) = before.trim_end_matches(' ').strip_suffix("\n|") else { return false };
    let rows_above = above
        .lines()
        .rev()
        .take(100)
        .take_while(|line| line.starts_with('|') && !line.contains("--"));
    after.trim_start_matches(' ').starts_with('|') && number.parse() == Ok(rows_above.count() + 1)
}

/// "passages 1, 2 and " without its numbers.
fn without_earlier_numbers(mut before: &str) -> &str {
    for _ in 0..5 {
        before = before.trim_end_matches(' ');
        let lead = before.strip_suffix("and").unwrap_or(before);
        let lead = lead.trim_end_matches([' ', ',', '&', '-']);
        if !lead.ends_with(is_digit) {
            break;
        }
        before = lead.trim_end_matches(is_digit);
    }
    before
}

fn is_small(number: &str) -> bool {
    (1..=2).contains(&number.len()) && number.chars().all(is_digit)
}
