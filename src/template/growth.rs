//! Fuel pays for data too, but enough of it for a large table also pays for over a gigabyte, which a
//! value that doubles at each step reaches at once. So each value is measured as it goes into `~`,
//! `+` or a filter.

use minijinja::machinery::{Token, tokenize};
use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, Value};

use super::output::MAX_RENDER;

pub(super) const FILTER: &str = "_measured";
/// The memory that an item of a list takes.
const ITEM: usize = size_of::<Value>();
/// A short list can hide long texts, as in `[text, text] | join`.
const SHORT: usize = 16;

/// `template` with the measuring filter put in, which changes no value and no line.
pub(super) fn measured(template: &str) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for (token, span) in tokenize(template, false, Default::default()).map_while(Result::ok) {
        if matches!(token, Token::Tilde | Token::Plus | Token::Pipe) {
            let at = span.start_offset as usize;
            text.extend([&template[copied..at], "|", FILTER]);
            copied = at;
        }
    }
    text + &template[copied..]
}

pub(super) fn measure(value: &Value) -> Result<Value, Error> {
    let bytes = |value: &Value| value.as_str().map_or(ITEM, str::len);
    let size = match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => match value.len() {
            Some(..=SHORT) => value.try_iter()?.map(|item| bytes(&item)).sum(),
            length => length.unwrap_or(0).saturating_mul(ITEM),
        },
        _ => bytes(value),
    };
    if size > MAX_RENDER {
        return Err(Error::new(ErrorKind::WriteFailure, "a value is over the limit of 32 MiB"));
    }
    Ok(value.clone())
}
