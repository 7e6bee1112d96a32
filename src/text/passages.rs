//! Splitting prose into sentences, and into passages that are short enough for a small model.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// In bytes, which keeps a passage to a few hundred tokens in any script.
const LONGEST: usize = 1200;
/// A shorter paragraph, such as a heading, is joined to the next.
const SHORTEST: usize = 160;
/// In characters.
const LONGEST_PADDING: usize = 100;

#[derive(Debug, PartialEq)]
pub(crate) struct Piece<'t> {
    /// The number of lines above it.
    pub lines_above: usize,
    pub text: &'t str,
}

pub(crate) fn passages(text: &str) -> Vec<Piece<'_>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for paragraph in paragraphs(text) {
        let is_heading = text[paragraph.clone()].starts_with('#');
        let parts = if paragraph.len() > LONGEST {
            // A table's row stays whole, however many sentences it has.
            let is_table = text[paragraph.clone()].starts_with('|');
            let own = &text[paragraph.clone()];
            let sentences =
                if is_table { line_ranges(own) } else { sentence_ranges(own) }.into_iter();
            let shifted = sentences.map(|at| at.start + paragraph.start..at.end + paragraph.start);
            shifted.flat_map(|sentence| chopped(text, sentence)).collect()
        } else {
            vec![paragraph]
        };
        for (position, part) in parts.into_iter().enumerate() {
            match ranges.last_mut() {
                Some(last) if position > 0 && part.end - last.start <= LONGEST => {
                    last.end = part.end
                }
                Some(last) if last.len() < SHORTEST && !is_heading => last.end = part.end,
                _ => ranges.push(part),
            }
        }
    }
    pieces(text, ranges)
}

/// The passages with the number of lines above each. One from the middle of a table starts with the
/// table's header, which counts as the lines just above it. `is_table` says that all of `text` is one.
pub(crate) fn with_headers(text: &str, is_table: bool) -> Vec<(usize, Cow<'_, str>)> {
    if is_table {
        let (header, rows) = text.split_once('\n').unwrap_or((text, ""));
        let pieces = pieces(rows, chopped(rows, 0..rows.len())).into_iter();
        let header = &header[..header.floor_char_boundary(LONGEST)];
        return pieces
            .map(|it| (it.lines_above, format!("{header}\n{}", it.text).into()))
            .collect();
    }
    let mut header = None;
    let headed = passages(text).into_iter().map(|Piece { lines_above, text }| {
        let goes_on = text.starts_with('|') && header_in(text).is_none_or(|(at, _)| at > 0);
        let headed = match header.filter(|_| goes_on) {
            Some(header) => (lines_above.saturating_sub(2), format!("{header}\n{text}").into()),
            None => (lines_above, text.into()),
        };
        header = header_in(text).map(|(_, lines)| lines).or(header.filter(|_| goes_on));
        headed
    });
    headed.collect()
}

/// Where the last header of a Markdown table starts, and its two lines.
fn header_in(text: &str) -> Option<(usize, &str)> {
    if !text.contains("--") {
        return None;
    }
    let is_rule = |line: &str| line.contains("--") && line.chars().all(|c| "|-: \n".contains(c));
    let lines = line_ranges(text);
    let two = lines
        .windows(2)
        .rfind(|two| text[two[0].clone()].starts_with('|') && is_rule(&text[two[1].clone()]))?;
    Some((two[0].start, text[two[0].start..two[1].end].trim_end()))
}

fn line_ranges(text: &str) -> Vec<Range<usize>> {
    let lengths = text.split_inclusive('\n').map(str::len);
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end)).collect()
}

pub(crate) fn sentences(text: &str) -> Vec<Piece<'_>> {
    pieces(text, sentence_ranges(text))
}

pub(super) fn paragraphs(text: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut start, mut is_open) = (Vec::<Range<usize>>::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let (end, is_blank) = (start + line.len(), line.trim().is_empty());
        match ranges.last_mut() {
            _ if is_blank => {}
            Some(last) if is_open => last.end = end,
            _ => ranges.push(start..end),
        }
        (start, is_open) = (end, !is_blank);
    }
    ranges
}

pub(super) fn sentence_ranges(text: &str) -> Vec<Range<usize>> {
    let (unwrapped, mut ranges) = (unwrapped(text), Vec::<Range<usize>>::new());
    let mut start = 0;
    for stretch in stretches(&unwrapped) {
        for (offset, sentence) in stretch.split_sentence_bound_indices() {
            let end = start + sentence.len();
            match ranges.last_mut() {
                Some(last) if offset == 0 || ends_in_abbreviation(&unwrapped[last.clone()]) => {
                    last.end = end
                }
                _ => ranges.push(start..end),
            }
            start = end;
        }
    }
    ranges
}

/// `text`, split inside each long run of padding. After a full stop, the segmenter looks ahead to
/// the end of such a run from every one of its characters.
fn stretches(text: &str) -> impl Iterator<Item = &str> {
    let mut run = 0;
    text.split_inclusive(move |c: char| {
        run = if c.is_alphanumeric() || c == '\n' { 0 } else { run + 1 };
        run > 0 && run % LONGEST_PADDING == 0 && !matches!(c, '.' | '!' | '?')
    })
}

/// `text` at the same length, with a space for each line break that only wraps a paragraph.
fn unwrapped(text: &str) -> String {
    let stands_alone = |line: &str| {
        let line = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        line.trim().is_empty() || line.starts_with(['#', '|', '-', '*', '•', '.', '>'])
    };
    let mut lines = text.split('\n').peekable();
    let mut unwrapped = String::with_capacity(text.len());
    while let Some(line) = lines.next() {
        unwrapped.push_str(line);
        let is_closed = line.trim().is_empty() || line.starts_with(['#', '|']);
        unwrapped.extend(lines.peek().map(|next| match is_closed || stands_alone(next) {
            true => '\n',
            false => ' ',
        }));
    }
    unwrapped
}

/// As "Dr. ", "J. " and a list's "1. " do.
fn ends_in_abbreviation(sentence: &str) -> bool {
    let Some(rest) = sentence.strip_suffix(". ") else { return false };
    let word = rest.rsplit([' ', '.']).next().unwrap_or(rest);
    let is_initial = word.len() == 1 && word.contains(char::is_uppercase);
    is_initial
        || rest.trim_start().parse::<u8>().is_ok()
        || ["Dr", "Mr", "Mrs", "Ms", "Mt", "No", "Prof", "St", "vs"].contains(&word)
}

/// For text with no end of a sentence in it, such as a log.
fn chopped(text: &str, mut range: Range<usize>) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    while range.len() > LONGEST {
        let head = &text[range.start..text.floor_char_boundary(range.start + LONGEST)];
        let gap = head.rfind('\n').or(head.rfind(' ')).map_or(head.len(), |gap| gap + 1);
        ranges.push(range.start..range.start + gap);
        range.start += gap;
    }
    ranges.push(range);
    ranges
}

fn pieces(text: &str, ranges: Vec<Range<usize>>) -> Vec<Piece<'_>> {
    let (mut counted, mut lines_above) = (0, 0);
    let piece = |range: Range<usize>| {
        let own = text[range.clone()].trim_start();
        let start = range.end - own.len();
        lines_above += text[counted..start].matches('\n').count();
        counted = start;
        Piece { lines_above, text: own.trim_end() }
    };
    ranges.into_iter().map(piece).filter(|piece| !piece.text.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded::seeded;

    #[test]
    fn a_sentence_goes_on_past_a_wrapped_line_and_a_title() {
        let found =
            sentences("# Leave\nAsk Dr. Lee, who\nsigns it. It is 2.5 days.\n- 短い。終わり。");
        let found: Vec<_> = found.iter().map(|piece| (piece.lines_above, piece.text)).collect();
        let expected = [
            (0, "# Leave"),
            (1, "Ask Dr. Lee, who\nsigns it."),
            (2, "It is 2.5 days."),
            (3, "- 短い。"),
            (3, "終わり。"),
        ];
        assert_eq!(found, expected);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn passages_lose_nothing_and_know_their_lines(text in "([a東]{0,500}[ .。#\n]{1,3}){0,8}") {
            let found = passages(&text);
            let joined: String = found.iter().flat_map(|piece| piece.text.split_whitespace()).collect();
            prop_assert_eq!(joined, text.split_whitespace().collect::<String>());
            for piece in found {
                let line = text.lines().nth(piece.lines_above).unwrap();
                prop_assert!(line.contains(piece.text.lines().next().unwrap()));
                prop_assert!(piece.text.trim().len() <= LONGEST + 2 * SHORTEST);
            }
        }
    }
}
