//! One message of a conversation, always well-formed.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Call, MessageContent, Reply};
use crate::text::names;

/// Fields that mean nothing to runner, and that a provider wants back as it sent them.
pub(crate) type Opaque = Map<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Message {
    pub role: Role,
    pub content: MessageContent,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub opaque: Opaque,
}

/// The arguments are parsed, so broken JSON can never go back to a server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub opaque: Opaque,
}

/// Reasoning, with the field it came in: servers only accept it back under the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reasoning {
    /// Empty for reasoning that came inside the text, which is never sent back.
    pub field: String,
    pub text: String,
}

impl Message {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self {
            role,
            content: text.into().into(),
            tool_calls: Vec::new(),
            tool_call_id: None,
            reasoning: None,
            opaque: Opaque::new(),
        }
    }

    /// The message that stands for `reply` and its calls in later requests.
    pub fn calls(tool_calls: Vec<ToolCall>, reply: &Reply) -> Self {
        let reasoning = reply.reasoning.clone().filter(|reasoning| !reasoning.field.is_empty());
        // The gpt-oss template takes text or reasoning beside calls, never both.
        let text = if reasoning.is_some() { "" } else { &reply.text };
        let opaque = reply.opaque.clone();
        Self { tool_calls, reasoning, opaque, ..Self::new(Role::Assistant, text) }
    }

    pub fn tool_result(call_id: &str, text: impl Into<String>) -> Self {
        Self { tool_call_id: Some(call_id.to_owned()), ..Self::new(Role::Tool, text) }
    }

    pub fn text(&self) -> Cow<'_, str> {
        self.content.text()
    }

    /// Drops the reasoning and the opaque fields, which are wanted back only within their turn.
    pub fn forget_reasoning(&mut self) {
        self.reasoning = None;
        self.opaque.clear();
        for call in &mut self.tool_calls {
            call.opaque.clear();
        }
    }
}

impl ToolCall {
    /// `call` in a form that any server takes back, for the result with this `id` to answer.
    pub fn answering(id: impl Into<String>, call: &Call) -> Self {
        Self {
            id: id.into(),
            name: names::acceptable(&call.name),
            arguments: call.arguments.clone().unwrap_or_default().into(),
            opaque: call.opaque.clone(),
        }
    }
}
