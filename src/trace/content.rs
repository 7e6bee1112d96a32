//! The attributes that hold message text. All of them pass through here, and only if asked for.

use opentelemetry::KeyValue;
use serde_json::{Value, json};

use super::attributes::finish_reason;
use crate::model::{Message, Reply, Request};
use crate::text::cut_middle;

const INPUT: &str = "gen_ai.input.messages";
const OUTPUT: &str = "gen_ai.output.messages";
/// A collector drops a whole batch that is too large.
const MAX_TEXT: usize = 16 << 10;

pub(super) struct Content {
    pub is_wanted: bool,
}

impl Content {
    pub fn text(&self, key: &'static str, text: &str) -> Option<KeyValue> {
        self.is_wanted.then(|| KeyValue::new(key, cut_middle(text, MAX_TEXT)))
    }

    pub fn input(&self, text: &str) -> Option<KeyValue> {
        self.json(INPUT, || json!([{"role": "user", "parts": text_parts(text)}]))
    }

    pub fn output(&self, text: &str) -> Option<KeyValue> {
        self.json(
            OUTPUT,
            || json!([{"role": "assistant", "parts": text_parts(text), "finish_reason": "stop"}]),
        )
    }

    pub fn request(&self, request: &Request) -> Option<KeyValue> {
        self.json(INPUT, || request.messages.iter().map(message).collect())
    }

    pub fn reply(&self, reply: &Reply) -> Option<KeyValue> {
        self.json(OUTPUT, || {
            let mut parts = text_parts(&reply.text);
            parts.extend(reply.calls.iter().map(|call| {
                call_part(call.id.as_deref(), &call.name, json!(call.arguments.as_ref().ok()))
            }));
            json!([{"role": "assistant", "parts": parts, "finish_reason": finish_reason(reply)}])
        })
    }

    fn json(&self, key: &'static str, value: impl FnOnce() -> Value) -> Option<KeyValue> {
        self.is_wanted.then(|| KeyValue::new(key, value().to_string()))
    }
}

fn text_parts(text: &str) -> Vec<Value> {
    let part = json!({"type": "text", "content": cut_middle(text, MAX_TEXT)});
    if text.is_empty() { Vec::new() } else { vec![part] }
}

fn call_part(id: Option<&str>, name: &str, arguments: Value) -> Value {
    let text = arguments.to_string();
    let arguments =
        if text.len() > MAX_TEXT { cut_middle(&text, MAX_TEXT).into() } else { arguments };
    json!({"type": "tool_call", "id": id, "name": name, "arguments": arguments})
}

fn message(message: &Message) -> Value {
    let mut parts = match &message.tool_call_id {
        Some(id) => vec![
            json!({"type": "tool_call_response", "id": id, "response": cut_middle(&message.text(), MAX_TEXT)}),
        ],
        None => text_parts(&message.text()),
    };
    parts.extend(
        message
            .tool_calls
            .iter()
            .map(|call| call_part(Some(&call.id), &call.name, call.arguments.clone())),
    );
    json!({"role": message.role, "parts": parts})
}
