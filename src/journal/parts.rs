//! Each distinct message, tool list and schema is stored once, so that a journal grows with what
//! was said and not with how often it was sent.

use serde_json::Value;

/// The places in a stored effect that hold a part, or the number of one.
pub(super) fn slots(effect: &mut Value) -> Vec<&mut Value> {
    let is_chat = effect["kind"] == "chat";
    let fields = effect.as_object_mut().filter(|_| is_chat).into_iter().flatten();
    fields
        .flat_map(|(name, value)| match (name.as_str(), value) {
            ("messages", Value::Array(messages)) => messages.iter_mut().collect(),
            ("tools" | "schema", value) => vec![value],
            _ => Vec::new(),
        })
        .collect()
}
