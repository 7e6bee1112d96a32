//! Text that spells a boolean or a number.

use serde_json::Value;

pub(crate) fn parse_flag(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// The number or boolean that `text` spells exactly.
pub(crate) fn literal_in(text: &str) -> Option<Value> {
    let value =
        text.parse::<Value>().ok().filter(|value| value.is_number() || value.is_boolean())?;
    let spelling = value.to_string();
    (spelling == text).then_some(value)
}
