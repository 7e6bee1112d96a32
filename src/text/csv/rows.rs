//! Splits a table into rows and cells. Readers that never fail drop a stray quote, or run rows
//! together; this one keeps every character or marks the row.

use std::borrow::Cow;

pub(super) struct Row<'a> {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// The row as it is written.
    pub text: &'a str,
    pub cells: Vec<Cow<'a, str>>,
    /// An empty row stands above it.
    pub is_after_gap: bool,
    /// A quote opens a cell, and does not close it.
    pub has_stray_quote: bool,
}

impl Row<'_> {
    fn is_empty(&self) -> bool {
        self.cells.iter().all(|cell| cell.trim().is_empty())
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }
}

/// The rows that are not empty. With no `separator`, each has one cell.
pub(super) fn split(
    text: &str,
    first_line: usize,
    separator: Option<char>,
) -> impl Iterator<Item = Row<'_>> {
    let (mut rest, mut line, mut is_after_gap) = (text, first_line, false);
    let all = std::iter::from_fn(move || {
        let row = Row { line, is_after_gap, ..first_row(rest, separator)? };
        rest = &rest[row.text.len()..];
        line += row.text.matches('\n').count();
        is_after_gap = row.is_empty();
        Some(row)
    });
    all.filter(|row| !row.is_empty())
}

fn first_row(text: &str, separator: Option<char>) -> Option<Row<'_>> {
    if text.is_empty() {
        return None;
    }
    let (mut rest, mut cells, mut has_stray_quote) = (text, Vec::with_capacity(8), false);
    loop {
        let (cell, after) = cell(rest, separator).unwrap_or_else(|| {
            has_stray_quote = true;
            bare(rest, separator)
        });
        cells.push(cell);
        let mut after = after.chars();
        let end = after.next();
        rest = after.as_str();
        if matches!(end, None | Some('\n')) {
            let text = &text[..text.len() - rest.len()];
            return Some(Row { line: 1, text, cells, is_after_gap: false, has_stray_quote });
        }
    }
}

/// The cell that `text` starts with, and what follows it. `None` if it is unclear where it ends.
fn cell(text: &str, separator: Option<char>) -> Option<(Cow<'_, str>, &str)> {
    let ends_cell = |c: char| c == '\n' || Some(c) == separator;
    let is_padding = |c: char| c.is_whitespace() && !ends_cell(c);
    let Some(opened) = text.trim_start_matches(is_padding).strip_prefix('"') else {
        return Some(bare(text, separator));
    };
    let mut end = opened.find('"')?;
    while let Some(beyond) = opened[end..].strip_prefix("\"\"") {
        end += 2 + beyond.find('"')?;
    }
    let (inner, after) = (&opened[..end], opened[end + 1..].trim_start_matches(is_padding));
    if after.is_empty() || after.starts_with(ends_cell) {
        Some((
            if inner.contains('"') { inner.replace("\"\"", "\"").into() } else { inner.into() },
            after,
        ))
    } else if inner.contains(ends_cell) {
        None
    } else {
        // The quotes enclose only some words of the cell, so they are part of its text.
        Some(bare(text, separator))
    }
}

fn bare(text: &str, separator: Option<char>) -> (Cow<'_, str>, &str) {
    let end = text.find(|c| c == '\n' || Some(c) == separator).unwrap_or(text.len());
    (text[..end].trim().into(), &text[end..])
}
