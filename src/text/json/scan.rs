//! Finding the JSON values among prose. Nothing inside a broken value is ever one of them.

use serde_json::Value;

use super::parser::{Flaw, Literal, parse};
use super::whole_literal;

/// Bounds the work on text that is full of stray brackets.
const MAX_FALSE_STARTS: usize = 256;
const OPENERS: [char; 2] = ['{', '['];
const CLOSERS: [char; 2] = ['}', ']'];
const QUOTES: [char; 3] = ['"', '\'', '“'];

/// A value, or an attempt at one.
pub(crate) struct Found {
    pub literal: Result<Literal, Flaw>,
    /// It has its lines to itself.
    pub stands_alone: bool,
}

/// The text itself if it is one value, or else each outermost object and list, in order.
pub(crate) fn scan(text: &str) -> Vec<Found> {
    if let Some(literal) = whole_literal(text) {
        return vec![Found { literal: Ok(literal), stands_alone: true }];
    }
    let (mut found, mut position, mut false_starts) = (Vec::new(), 0, 0);
    while let Some(offset) = text[position..].find(OPENERS) {
        let (before, from) = text.split_at(position + offset);
        let flaw = match parse(from) {
            Ok((literal, after)) => {
                let place = Surroundings { before, after };
                position = text.len() - after.len();
                if place.is_remark(&literal.value) {
                    continue;
                } else if place.is_inside_a_value() {
                    found.push(Found { literal: Err(Flaw::Syntax), stands_alone: true });
                    break;
                }
                found.push(Found { literal: Ok(literal), stands_alone: place.stands_alone() });
                continue;
            }
            Err(flaw) => flaw,
        };
        false_starts += 1;
        let end = bracketed(from, false);
        let place = Surroundings { before, after: &from[end.unwrap_or(from.len())..] };
        if false_starts < MAX_FALSE_STARTS && is_prose(from, end, &place) {
            position = before.len() + end.unwrap_or(1);
            continue;
        }
        found.push(Found { literal: Err(flaw), stands_alone: place.stands_alone() });
        // Where a broken value ends is known only if its quotes make no difference to that.
        match end {
            Some(end) if false_starts < MAX_FALSE_STARTS && bracketed(from, true) == Some(end) => {
                position = before.len() + end;
            }
            _ => break,
        }
    }
    found
}

/// The length of the bracket that `text` starts with, up to and with the one that closes it.
pub(crate) fn bracketed(text: &str, minds_quotes: bool) -> Option<usize> {
    let (mut depth, mut in_string, mut is_escaped) = (0usize, false, false);
    let counts_parentheses = text.starts_with('(');
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' if in_string => is_escaped = true,
            b'"' if minds_quotes => in_string = !in_string,
            _ if in_string => {}
            b'(' | b')' if !counts_parentheses => {}
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' if depth <= 1 => return Some(at + 1),
            b'}' | b']' | b')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Whether a bracket that does not parse was never meant as JSON, as `{a, b}` and `[1-3]` are not.
fn is_prose(from: &str, end: Option<usize>, place: &Surroundings<'_>) -> bool {
    let inside = from[1..end.unwrap_or(from.len())].trim_start();
    if inside.starts_with(QUOTES) || inside.starts_with(OPENERS) || inside.starts_with("//") {
        false
    } else if from.starts_with('{') {
        let after_key = inside.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        !after_key.trim_start().starts_with(':') && !inside.contains("\":")
    } else if inside.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        end.is_some() && !place.is_presented()
    } else {
        !inside.is_empty() && !inside.contains("\",")
    }
}

/// The text on both sides of a value.
struct Surroundings<'a> {
    before: &'a str,
    after: &'a str,
}

impl Surroundings<'_> {
    fn ends_line(&self) -> bool {
        let after = self.after.trim_start_matches([' ', '\t', '\r']);
        after.is_empty() || after.starts_with('\n') || after.starts_with("```")
    }

    fn stands_alone(&self) -> bool {
        let before = self.before.trim_end_matches([' ', '\t']);
        let starts_line = ["\n", "```", "```json"].iter().any(|start| before.ends_with(start));
        (before.is_empty() || starts_line) && self.ends_line()
    }

    fn is_presented(&self) -> bool {
        self.stands_alone() || (self.before.trim_end().ends_with([':', '：']) && self.ends_line())
    }

    /// A citation, a box to tick, an index or the like.
    fn is_remark(&self, value: &Value) -> bool {
        let follows_name = self.before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        match value {
            _ if self.stands_alone() => false,
            Value::Array(items) if items.len() == 1 && items[0].is_u64() => true,
            Value::Array(items) => follows_name || (items.is_empty() && !self.is_presented()),
            Value::Object(fields) => fields.is_empty() && !self.is_presented(),
            _ => false,
        }
    }

    /// Whether the brackets of a larger value were left out, or closed too early.
    fn is_inside_a_value(&self) -> bool {
        let (before, after) = (self.before.trim_end(), self.after.trim_start());
        let goes_on = after.strip_prefix(',').map(str::trim_start).is_some_and(|next| {
            let after_key = next.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            next.starts_with(QUOTES) || next.starts_with(OPENERS) || after_key.starts_with(':')
        });
        let follows_key = before.strip_suffix("\":").and_then(|key| key.rsplit_once('"'));
        let follows_key = follows_key.is_some_and(|(lead, _)| {
            let lead = lead.trim_end_matches([' ', '\t']);
            lead.is_empty() || lead.ends_with(['\n', ','])
        });
        // One closing bracket too many, after the only value, loses nothing.
        let is_surplus = || {
            !before.contains(['{', '[', '"', ','])
                && after.chars().all(|c| CLOSERS.contains(&c) || c.is_whitespace() || c == '`')
        };
        // A quote straight after the bracket shows that the bracket lay in a string.
        let ends_in_string = self.after.starts_with('"') && !self.before.ends_with('"');
        goes_on || follows_key || ends_in_string || (after.starts_with(CLOSERS) && !is_surplus())
    }
}
