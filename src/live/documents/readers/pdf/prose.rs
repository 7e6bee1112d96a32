//! Lines of a page that are no table, as headings and paragraphs.

use unicode_bidi::{BidiClass, BidiInfo, Level, bidi_class};

use super::spans::{Line, Page, Span};
use crate::text::script::Script;

/// In bytes. A shorter line says nothing about whether it was wrapped.
const SHORTEST_FLOWING: usize = 25;
const LONGEST_HEADING: usize = 120;

/// The size that most of the page's text has.
pub(super) fn body_size(page: &Page) -> f64 {
    let each = page.spans.iter().flat_map(|it| std::iter::repeat_n(it.size, it.text.len() / 8 + 1));
    median(each.collect())
}

/// Whether these spans, one under the other, are wrapped to fill a column.
pub(super) fn is_flowing(spans: &[&Span]) -> bool {
    let width = |span: &Span| span.right - span.left;
    let mut widths: Vec<_> = spans.iter().map(|span| width(span)).collect();
    widths.sort_by(f64::total_cmp);
    let full = widths.get(widths.len() * 9 / 10).copied().unwrap_or_default();
    let fills = |span: &&&Span| {
        span.text.len() >= SHORTEST_FLOWING && width(span) > 0.75 * full && !span.is_figure()
    };
    let filled = spans.iter().filter(fills).count();
    // Each cell of a table starts anew, and most lines of prose do not.
    let starts = spans.iter().filter(|span| span.text.starts_with(char::is_uppercase)).count();
    filled >= 2 && filled * 5 >= spans.len() * 2 && starts * 4 <= spans.len() * 3
}

/// Whether most of these spans are too long for cells, as the items of a list are.
pub(super) fn is_wordy(spans: &[&Span]) -> bool {
    spans.iter().filter(|span| span.text.len() > SHORTEST_FLOWING).count() * 2 > spans.len()
}

pub(super) fn paragraphs(lines: &[Line<'_>], body_size: f64) -> Vec<String> {
    let size = |line: &Line<'_>| line.iter().map(|span| span.size).fold(0.0, f64::max);
    let step = |a: &Line<'_>, b: &Line<'_>| (b[0].baseline - a[0].baseline) / size(a).max(size(b));
    let pitch =
        median(lines.windows(2).map(|two| step(&two[0], &two[1])).collect()).clamp(1.2, 2.4);
    let is_same = |a: &Line<'_>, b: &Line<'_>| {
        step(a, b) < 1.25 * pitch && (0.88..1.14).contains(&(size(a) / size(b)))
    };
    let paragraph = |lines: &[Line<'_>]| {
        let text = joined(lines);
        match size(&lines[0]) > 1.25 * body_size && text.len() < LONGEST_HEADING {
            true => format!("# {}", text.replace('\n', " ")),
            false => text,
        }
    };
    lines.chunk_by(is_same).map(paragraph).collect()
}

fn joined(lines: &[Line<'_>]) -> String {
    let end = |line: &Line<'_>| line[line.len() - 1].right;
    let margin = lines.iter().map(end).fold(f64::MIN, f64::max);
    let (mut text, mut is_wrapped) = (String::new(), false);
    for line in lines {
        let spans: Vec<_> = line.iter().map(|span| span.text.as_str()).collect();
        let own = in_spoken_order(spans.join("  "));
        // Japanese and Chinese are wrapped in the middle of a word.
        let is_midword = is_wrapped
            && text.ends_with(|c| Script::Japanese.has(c))
            && own.starts_with(|c| Script::Japanese.has(c));
        if !text.is_empty() && !is_midword {
            text.push('\n');
        }
        text.push_str(&own);
        is_wrapped = own.len() >= SHORTEST_FLOWING && margin - end(line) < 1.5 * line[0].size;
    }
    text
}

pub(super) fn runs_leftward(letter: char) -> bool {
    letter >= '\u{590}' && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

/// Arabic and Hebrew stand on the page with their first letter last.
pub(super) fn in_spoken_order(text: String) -> String {
    let leftward = text.chars().filter(|letter| runs_leftward(*letter)).count();
    if leftward == 0 {
        return text;
    }
    let letters = text.chars().filter(|letter| letter.is_alphabetic()).count();
    let level = if leftward * 2 > letters { Level::rtl() } else { Level::ltr() };
    let bidi = BidiInfo::new(&text, Some(level));
    bidi.paragraphs.iter().map(|all| bidi.reorder_line(all, all.range.clone())).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or_default()
}
