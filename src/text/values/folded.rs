//! One spelling for characters that have several.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

/// A folded text that knows where each of its bytes came from.
pub(super) struct Folded {
    pub text: String,
    origins: Vec<Range<usize>>,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        let (mut text, mut origins) = (String::new(), Vec::new());
        for (at, c) in original.char_indices() {
            push_folded(&mut text, c, &original[at + c.len_utf8()..]);
            origins.resize(text.len(), at..at + c.len_utf8());
        }
        Self { text, origins }
    }

    /// The bytes of the original that gave `range`, which is not empty.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        self.origins[range.start].start..self.origins[range.end - 1].end
    }
}

/// `original` with digits, signs and letters in their usual width.
pub(super) fn fold(original: &str) -> String {
    if original.is_ascii() {
        return original.to_owned();
    }
    let mut text = String::with_capacity(original.len());
    for (at, c) in original.char_indices() {
        push_folded(&mut text, c, &original[at + c.len_utf8()..]);
    }
    text
}

fn push_folded(text: &mut String, c: char, after: &str) {
    if c.is_ascii() {
        return text.push(c);
    }
    let is_digit = |c: char| matches!(c, '0'..='9' | '０'..='９');
    let groups_digits =
        text.ends_with(is_digit) && after.chars().take_while(|c| is_digit(*c)).take(4).count() == 3;
    match c {
        '−' | '‐' | '‑' | '‒' | '–' => text.push('-'),
        '，' if !groups_digits => text.push('、'),
        '\u{a0}' | '\u{2009}' | '\u{202f}' | '’' if groups_digits => text.push('\''),
        '’' => text.push('\''),
        'º' | '˚' => text.push('°'),
        // NFKC would turn 10² into 102, and ① into a number.
        _ if c.is_numeric() && !is_digit(c) => text.push(c),
        _ => text.extend(c.nfkc()),
    }
}

/// `text` without case or width, and with one space for each run of white space.
pub(super) fn searchable(text: &str) -> String {
    let folded = fold(text).to_lowercase();
    let composed = if folded.is_ascii() { folded } else { folded.nfc().collect() };
    composed.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` with JSON's escapes undone, wherever they stand.
pub(super) fn unescaped(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('\\') {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        // An escape is two bytes long, or six, or twelve for a pair of surrogates.
        let escape = [2, 6, 12].into_iter().find_map(|length| {
            let quoted = format!("\"{}\"", rest.get(..length)?);
            Some((serde_json::from_str::<String>(&quoted).ok()?, length))
        });
        let (meaning, length) = escape.unwrap_or(("\\".into(), 1));
        plain.push_str(&meaning);
        rest = &rest[length..];
    }
    plain + rest
}
