//! Each distinct message, tool list and schema is stored once, so that a journal grows with what
//! was said and not with how often it was sent.

use serde::Serialize;
use serde_json::Value;

use crate::model::{Sampling, ToolChoice};

/// A model call as it is stored, with a number for each part.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "chat")]
pub(super) struct StoredChat<'r> {
    pub model: &'r str,
    pub messages: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_choice: Option<ToolChoice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<usize>,
    #[serde(flatten)]
    pub sampling: &'r Sampling,
}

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
