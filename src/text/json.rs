//! Finding JSON in a model's text: in a fence, among prose, or written like Python or JavaScript.
//! A value that was cut short is never completed.

use serde_json::Value;

const MAX_DEPTH: usize = 64;
/// Bounds the work on text that is full of stray brackets.
const MAX_FALSE_STARTS: usize = 64;

/// Every outermost object and list in `text`, or the text itself if it is one JSON value.
pub(crate) fn values_in(text: &str) -> Vec<Value> {
    if let Some(whole) = whole(text) {
        return vec![whole];
    }
    let (mut values, mut rest, mut false_starts) = (Vec::new(), text, 0);
    while let Some(start) = rest.find(['{', '[']).filter(|_| false_starts < MAX_FALSE_STARTS) {
        if let Some((value, after)) = leading(&rest[start..]) {
            values.push(value);
            rest = after;
        } else {
            false_starts += 1;
            rest = &rest[start + 1..];
        }
    }
    values
}

/// `text` as one value, with nothing but a code fence around it.
pub(crate) fn whole(text: &str) -> Option<Value> {
    let text = unfenced(text);
    let lenient = || leading(text).filter(|(_, rest)| rest.is_empty()).map(|(value, _)| value);
    serde_json::from_str(text).ok().filter(|value| depth(value) <= MAX_DEPTH).or_else(lenient)
}

pub(crate) fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// `text` without a code fence around it.
pub(crate) fn unfenced(text: &str) -> &str {
    let text = text.trim();
    let inside = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let is_language = |c: char| c.is_ascii_alphanumeric() || c == '_';
    inside.map_or(text, |inside| inside.trim_start_matches(is_language).trim())
}

/// The object or list that `text` starts with, and what follows it.
pub(crate) fn leading(text: &str) -> Option<(Value, &str)> {
    if !text.starts_with(['{', '[']) {
        return None;
    }
    let (mut json5, mut depth, mut rest) = (String::new(), 0, text);
    loop {
        rest = match rest.chars().next()? {
            quote @ ('"' | '\'') => copy_string(rest, quote, &mut json5)?,
            '/' if rest.starts_with("//") => &rest[rest.find('\n')?..],
            '/' if rest.starts_with("/*") => rest[2..].split_once("*/")?.1,
            c if c.is_ascii_alphabetic() => copy_word(rest, &mut json5),
            c => {
                depth += usize::from(matches!(c, '{' | '['));
                depth -= usize::from(matches!(c, '}' | ']'));
                json5.push(c);
                &rest[c.len_utf8()..]
            }
        };
        match depth {
            0 => return json5::from_str(&json5).ok().map(|value| (value, rest)),
            1..=MAX_DEPTH => {}
            _ => return None,
        }
    }
}

fn copy_string<'a>(text: &'a str, quote: char, json5: &mut String) -> Option<&'a str> {
    let mut chars = text.chars();
    json5.push(chars.next()?);
    loop {
        match chars.next()? {
            '\\' => json5.extend(['\\', chars.next()?]),
            '\n' => json5.push_str("\\n"),
            '\r' => json5.push_str("\\r"),
            c => {
                json5.push(c);
                if c == quote {
                    return Some(chars.as_str());
                }
            }
        }
    }
}

fn copy_word<'a>(text: &'a str, json5: &mut String) -> &'a str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    json5.push_str(match &text[..end] {
        "True" => "true",
        "False" => "false",
        "None" => "null",
        word => word,
    });
    &text[end..]
}

/// A value as text: a string as it is, null as nothing, anything else as JSON.
pub(crate) fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// A count, whether it was written as an integer, a float or a string.
pub(crate) fn count(value: &Value) -> Option<u64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number >= 0.0).then_some(number as u64)
}

/// Makes `value` the type that `schema` asks for wherever it has one clear reading, such as
/// `"3"` for an integer.
pub(crate) fn coerce(value: &mut Value, schema: &Value) {
    let reading = match (&*value, schema["type"].as_str()) {
        (Value::String(text), Some("integer" | "number" | "boolean" | "array" | "object")) => {
            whole(text).or_else(|| text.to_lowercase().parse().ok().map(Value::Bool))
        }
        (Value::Number(number), Some("string")) => Some(number.to_string().into()),
        _ => None,
    };
    if let Some(reading) = reading {
        *value = reading;
    }
    match value {
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, field)| coerce(field, &schema["properties"][name]));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| coerce(item, &schema["items"])),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_is_found_however_it_is_dressed() {
        for text in [
            r#"{"a": true, "b": "x}\ny"}"#,
            "```json\n{\"a\": true, \"b\": \"x}\\ny\"}\n```",
            "Fields are {a, b}, it's easy:\n{\"a\": true, \"b\": \"x}\ny\",}\nDone.",
            r"{'a': True, 'b': 'x}\ny'}",
            "{a: true, // it's so\n b: \"x}\\ny\"}",
        ] {
            assert_eq!(values_in(text), [json!({"a": true, "b": "x}\ny"})], "{text}");
        }
    }

    #[test]
    fn a_value_that_was_cut_is_not_completed() {
        assert!(values_in(r#"{"city": "Tok"#).is_empty());
        assert!(values_in(&"[".repeat(100_000)).is_empty());
    }
}
