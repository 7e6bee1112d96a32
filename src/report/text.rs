//! Making other people's text fit for a terminal.

use std::borrow::Cow;

use console::measure_text_width;

/// Shows control characters instead of letting the terminal obey them.
pub(crate) fn harmless(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t'))
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_control) {
        return text.into();
    }
    let shown =
        |c: char| if is_control(c) { c.escape_default().collect() } else { String::from(c) };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// The start of `text` on one line.
pub(super) fn one_line(text: &str, characters: usize) -> String {
    let head = &text[..text.floor_char_boundary(characters.saturating_mul(8))];
    let line = harmless(head).split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None if head.len() < text.len() => format!("{line}…"),
        None => line,
    }
}

/// Breaks at any character, as Japanese needs.
pub(super) fn rows(text: &str, width: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for line in harmless(text).replace('\t', " ").lines() {
        let (mut row, mut used) = (String::new(), 0);
        for c in line.chars() {
            let columns = measure_text_width(c.encode_utf8(&mut [0; 4]));
            if used + columns > width {
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
            row.push(c);
            used += columns;
        }
        rows.push(row);
    }
    rows
}

pub(crate) fn duration(ms: u64) -> String {
    match ms / 1000 {
        0..10 => format!("{:.1}s", ms as f64 / 1000.0),
        seconds @ 10..60 => format!("{seconds}s"),
        seconds => format!("{}m {:02}s", seconds / 60, seconds % 60),
    }
}

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
