//! Reading one node as the type that its key has.

use std::time::Duration;

use serde_json::Value;

use super::cursor::NodeCursor;
use super::keys;
use super::substitute::{Secrets, Segment, segments};
use crate::model::{Piece, Sealed};
use crate::template::{literal_in, parse_flag};
use crate::workflow::yaml::{Diagnostic, NodeKind, Spot};

pub(super) fn text(at: NodeCursor<'_>) -> Option<String> {
    let text = |(Segment::Text(text) | Segment::Data(text) | Segment::Secret(text))| text;
    Some(segments(at, Secrets::Refused)?.into_iter().map(text).collect())
}

/// Text that may refer to secrets.
pub(super) fn sealed(at: NodeCursor<'_>) -> Option<Sealed> {
    let piece = |segment| match segment {
        Segment::Text(text) | Segment::Data(text) => Piece::Text(text),
        Segment::Secret(name) => Piece::Secret(name),
    };
    Some(Sealed(segments(at, Secrets::Allowed)?.into_iter().map(piece).collect()))
}

/// Reads text with `parse`, naming `expected` if it fails.
pub(super) fn parsed<T>(
    at: NodeCursor<'_>,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Option<T> {
    let text = text(at)?;
    parse(text.trim())
        .or_else(|| at.refuse(format!("`{text}` does not fit here"), format!("write {expected}")))
}

/// The same for a key that takes a number, where `0x10` is as good as `16`.
pub(super) fn numeric<T>(
    at: NodeCursor<'_>,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Option<T> {
    if let NodeKind::Number { value, .. } = &at.node.kind
        && let Some(number) = parse(&value.to_string())
    {
        return Some(number);
    }
    parsed(at, expected, parse)
}

pub(super) fn flag(at: NodeCursor<'_>) -> Option<bool> {
    numeric(at, "true or false (or 1, yes, on, 0, no, off)", parse_flag)
}

pub(super) fn count(at: NodeCursor<'_>) -> Option<u64> {
    numeric(at, "a whole number, 0 or more", |text| text.replace('_', "").parse().ok())
}

pub(super) fn positive(at: NodeCursor<'_>) -> Option<u64> {
    numeric(at, "a whole number, 1 or more", |text| {
        text.replace('_', "").parse().ok().filter(|n| *n > 0)
    })
}

pub(super) fn duration(at: NodeCursor<'_>) -> Option<Duration> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    parsed(at, "a duration such as 30s or 5m", |text| {
        let duration = Duration::try_from(text.parse::<jiff::SignedDuration>().ok()?).ok()?;
        (!duration.is_zero()).then_some(duration.min(YEAR))
    })
}

pub(super) fn choice<T: Copy>(at: NodeCursor<'_>, choices: &[(&'static str, T)]) -> Option<T> {
    let names = keys::names(choices);
    // Some YAML tools take a bare `off` for a boolean, and write it back as `false`.
    let is_off = names.contains(&"off") && text(at)? == "false";
    let name = if is_off { "off".to_owned() } else { name_among(at, "value", &names)? };
    choices.iter().find(|(choice, _)| *choice == name).map(|(_, value)| *value)
}

pub(super) fn name_among(at: NodeCursor<'_>, what: &str, known: &[&str]) -> Option<String> {
    let name = text(at)?;
    if !known.contains(&name.as_str()) {
        at.file.loader.report(Diagnostic::unknown(at.place(), what, &name, known));
        return None;
    }
    Some(name)
}

/// A list of names, none of which may occur twice.
pub(super) fn distinct_names<'a>(
    at: NodeCursor<'a>,
    read: impl Fn(NodeCursor<'a>) -> Option<String>,
) -> Vec<String> {
    let mut names = Vec::new();
    for at in at.list(Some) {
        match read(at) {
            Some(name) if names.contains(&name) => {
                at.report(format!("`{name}` is listed twice"), "remove one")
            }
            name => names.extend(name),
        }
    }
    names
}

/// Any JSON value. Where no key gives a type, a variable or a `--set` that reads as a number or a
/// boolean is one.
pub(super) fn json(at: NodeCursor<'_>) -> Option<Value> {
    match &at.node.kind {
        NodeKind::Scalar(_) | NodeKind::Number { .. } => Some(at.node.to_json()),
        NodeKind::List(_) => Some(at.list(json).into()),
        NodeKind::Map(_) => Some(at.entries(|_, at| json(at)).into_iter().collect()),
        NodeKind::Text(_) if is_untyped(at) => {
            let text = text(at)?;
            Some(literal_in(&text).unwrap_or(text.into()))
        }
        NodeKind::Text(_) => text(at).map(Value::from),
    }
}

/// Whether the value came from outside the file, where quotes cannot say that it is text.
pub(super) fn is_untyped(at: NodeCursor<'_>) -> bool {
    let is_variable = |text: &str| text.starts_with("${") && text.ends_with('}');
    at.node.as_text().is_some_and(is_variable) || matches!(at.node.spot, Spot::Override(_))
}
