//! Finding JSON in a model's text: in a fence, among prose, or written like Python or JavaScript.
//! A value is taken whole or not at all: never completed, never a part, never with other digits.

mod halves;
mod number;
mod parser;
#[cfg(test)]
mod properties;
mod scan;

use serde_json::Value;

pub(crate) use halves::without_half_characters;
pub(crate) use parser::{Flaw, Literal, hex};
pub(crate) use scan::{Found, bracketed, scan};

/// Every outermost object and list in `text`, or the text itself if it is one JSON value. Those
/// before a broken one are left out, since the broken one may have been meant to replace them.
pub(crate) fn values_in(text: &str) -> Vec<Value> {
    let mut values = Vec::new();
    for found in scan(text) {
        match found.literal.and_then(Literal::exact) {
            Ok(value) => values.push(value),
            Err(_) => values.clear(),
        }
    }
    values
}

/// `text` as one value, with nothing but a code fence around it.
pub(crate) fn whole(text: &str) -> Option<Value> {
    whole_literal(text)?.exact().ok()
}

pub(crate) fn whole_literal(text: &str) -> Option<Literal> {
    let text = unfenced(text);
    // Outside brackets, `None` and `'a'` are more likely words than Python.
    if text.starts_with(['\'', 'N', 'T', 'F', '/', '+']) || text.ends_with('.') {
        return None;
    }
    let (literal, rest) = parser::parse(text).ok()?;
    rest.is_empty().then_some(literal)
}

/// Strict JSON that a person or a program gave. An integer too long for 64 bits becomes text, so
/// that it keeps its digits, and a key with two values is refused.
pub(crate) fn data(text: &str) -> Result<Value, String> {
    let mut value: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    match parser::parse(text.trim_start()) {
        Ok((literal, _)) => {
            for (pointer, written) in literal.spellings {
                if let Some(read) = value.pointer_mut(&pointer)
                    && read.as_number().is_some_and(|read| number::is_huge_integer(&written, read))
                {
                    *read = written.into();
                }
            }
        }
        Err(flaw @ Flaw::Duplicate(_)) => return Err(flaw.to_string()),
        // That parser has narrower limits, and only the strict one decides what is JSON.
        Err(Flaw::Syntax | Flaw::Backslash | Flaw::Digits(_)) => {}
    }
    Ok(value)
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
    let Some(inside) = inside else { return text };
    let is_language = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let code = inside.trim_start_matches(is_language);
    // In ```12.5```, nothing names a language.
    let has_language = inside.starts_with(|c: char| c.is_ascii_alphabetic()) && !code.is_empty();
    if has_language { code.trim() } else { inside.trim() }
}

/// The object or list that `text` starts with, and what follows it.
pub(crate) fn leading(text: &str) -> Option<(Value, &str)> {
    if !text.starts_with(['{', '[']) {
        return None;
    }
    let (literal, rest) = parser::parse(text).ok()?;
    Some((literal.exact().ok()?, rest))
}

/// A value as text: a string as it is, null as nothing, anything else as JSON.
pub(crate) fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// The text of each string, number and boolean in `value`, without the keys.
pub(crate) fn leaves(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
        Value::Bool(_) | Value::Number(_) | Value::String(_) => vec![text_of(value)],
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
        (Value::Number(number), Some("string")) if !number.is_f64() => {
            Some(number.to_string().into())
        }
        _ => None,
    };
    if let Some(reading) = reading {
        *value = reading;
    }
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                coerce(field, &schema["properties"][name]);
            }
        }
        Value::Array(items) => {
            for item in items {
                coerce(item, &schema["items"]);
            }
        }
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
    fn no_part_of_a_broken_value_is_a_value() {
        for text in [
            r#"{"ok": false, "more": {"ok": true}"#,
            r#"[{"title": "a "b"", "refs": []}]"#,
            r#"{"ok": false}, "more": {"ok": true}}"#,
            r#""ok": false, "more": {"ok": true}"#,
            r#"{"a": "}" "more": {"ok": true}"#,
            r#"[first, {"ok": true}, last]"#,
            r#"{"a": 1}, {"a": 2}]"#,
        ] {
            assert_eq!(values_in(text), [] as [Value; 0], "{text}");
        }
    }

    #[test]
    fn a_backslash_is_kept_or_the_value_refused() {
        assert_eq!(whole(r#"["\w+\.rs", "C:\users"]"#), Some(json!([r"\w+\.rs", r"C:\users"])));
        assert_eq!(whole(r#""a\tb\\n\ud83d\ude00""#), Some(json!("a\tb\\n😀")));
        for text in [r#""C:\temp\docs""#, r#"["\alpha", "\theta"]"#, r#""\frac12""#, r#""\\a\c""#] {
            assert_eq!(whole(text), None, "{text}");
        }
    }

    #[test]
    fn a_number_keeps_its_digits_or_is_refused() {
        assert_eq!(
            whole("[2.50, 1e3, .5, -9007199254740993]"),
            Some(json!([2.5, 1e3, 0.5, -9007199254740993i64]))
        );
        for text in
            ["18446744073709551616", "0.12345678901234567890123", "1e-999", "[NaN]", "[010]"]
        {
            assert_eq!(whole(text), None, "{text}");
        }
    }

    #[test]
    fn a_value_that_was_cut_is_not_completed() {
        assert!(values_in(r#"{"city": "Tok"#).is_empty());
        assert!(values_in(&"[".repeat(100_000)).is_empty());
    }
}
