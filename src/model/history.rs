//! What was said before the task, in a conversation.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Role;
use crate::text::json::text_of;

/// One element of the `history` that templates see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct EarlierMessage {
    pub role: Role,
    pub content: String,
}

impl EarlierMessage {
    /// A person's message, and the workflow's answer to it.
    pub fn exchange(message: &str, answer: &Value) -> [Self; 2] {
        [
            Self { role: Role::User, content: message.to_owned() },
            Self { role: Role::Assistant, content: text_of(answer) },
        ]
    }

    pub fn is_by_person(&self) -> bool {
        self.role != Role::Assistant
    }
}
