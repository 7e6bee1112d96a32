//! Assembling streamed chunks into the response that the server would have sent whole.

use serde_json::{Map, Value, json};

use super::response::{self, REASONING_FIELDS};
use crate::model::Opaque;
use crate::text::json::{count, text_of, whole};

/// What one chunk adds for a person to watch.
#[derive(Debug, Default)]
pub(in crate::live::model) struct Delta {
    pub text: String,
    pub reasoning: String,
}

#[derive(Default)]
pub(in crate::live::model) struct Assembler {
    envelope: Map<String, Value>,
    message: Map<String, Value>,
    calls: Vec<PartialCall>,
    opaque: Opaque,
    finish_reason: Value,
    size: usize,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    opaque: Opaque,
}

impl Assembler {
    pub fn push(&mut self, chunk: &Value) -> Delta {
        let said = |value: &Value| !value.is_null() && value != "";
        for (key, value) in chunk.as_object().into_iter().flatten() {
            if said(value) && key != "choices" && self.envelope.get(key) != Some(value) {
                self.size +=
                    if self.envelope.contains_key(key) { 0 } else { value.to_string().len() };
                self.envelope.insert(key.clone(), value.clone());
            }
        }
        if said(response::finish_reason(chunk)) {
            self.finish_reason = response::finish_reason(chunk).clone();
        }

        // A chunk with a whole `message` beside its `delta` repeats what was already streamed.
        let choice = response::first_choice(chunk);
        let message = if choice["delta"].is_object() {
            &choice["delta"]
        } else {
            response::message_of(chunk)
        };
        if choice["delta"].is_null() && self.is_repeated_by(message) {
            self.message.clear();
            self.calls.clear();
            self.opaque.clear();
        }
        let mut delta = Delta::default();
        for (key, value) in message.as_object().into_iter().flatten() {
            let text = match (key.as_str(), value) {
                ("content", content) => response::content_text(content),
                ("role" | "tool_calls" | "function_call", _) => continue,
                (_, Value::String(text)) => text.clone(),
                _ => continue,
            };
            self.size += text.len() + if self.message.contains_key(key) { 0 } else { key.len() };
            if let Value::String(so_far) = self.message.entry(key).or_insert_with(|| "".into()) {
                so_far.push_str(&text);
            }
            if key == "content" {
                delta.text = text;
            } else if REASONING_FIELDS.contains(&key.as_str()) {
                delta.reasoning = text;
            }
        }
        self.size += gather(&mut self.opaque, message);
        for piece in response::listed_calls(message) {
            self.push_call(piece);
        }
        delta
    }

    /// Some servers end a stream with the whole message once more.
    fn is_repeated_by(&self, message: &Value) -> bool {
        let so_far = self.message.get("content").and_then(Value::as_str).unwrap_or_default();
        self.has_finished()
            && !so_far.is_empty()
            && message["content"].as_str().is_some_and(|whole| whole.starts_with(so_far))
    }

    /// Servers omit the index, give every call the same one, or repeat the id and name each time.
    fn push_call(&mut self, piece: &Value) {
        let function = response::function_of(piece);
        let (index, id) = (count(&piece["index"]), text_of(&piece["id"]));
        let (name, arguments) = (text_of(&function["name"]), text_of(&function["arguments"]));
        self.size += id.len() + name.len() + arguments.len() + 1;

        let open = self.calls.iter().rposition(|call| index.is_none() || call.index == index);
        let continued = open.filter(|open| {
            let call = &self.calls[*open];
            let has_ids = !id.is_empty() && !call.id.is_empty();
            let starts_another = || {
                whole(&call.arguments).is_some_and(|value| value.is_object())
                    && (name != call.name || !arguments.is_empty())
            };
            name.is_empty()
                || call.name.is_empty()
                || if has_ids { id == call.id } else { !starts_another() }
        });
        let position = continued.unwrap_or_else(|| {
            self.calls.push(PartialCall { index, ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[position];
        if call.id.is_empty() {
            call.id = id;
        }
        if call.name != name {
            call.name.push_str(&name);
        }
        if call.arguments == "{}" && !arguments.trim().is_empty() {
            call.arguments.clear();
        }
        call.arguments.push_str(&arguments);
        self.size += gather(&mut call.opaque, piece);
    }

    pub fn has_finished(&self) -> bool {
        !self.finish_reason.is_null()
    }

    /// The bytes of text held so far.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn call_count(&self) -> usize {
        self.calls.len()
    }

    pub fn into_response(mut self) -> Value {
        self.message.shift_insert(0, "role".into(), "assistant".into());
        self.message.extend(self.opaque);
        if !self.calls.is_empty() {
            let calls = self.calls.into_iter().map(
                |PartialCall { id, name, arguments, opaque, .. }| {
                    let function = json!({"name": name, "arguments": arguments});
                    let mut call = json!({"id": id, "type": "function", "function": function});
                    for (field, value) in opaque {
                        call[field] = value;
                    }
                    call
                },
            );
            self.message.insert("tool_calls".into(), calls.collect());
        }
        let mut choice = json!({"index": 0, "message": null, "finish_reason": self.finish_reason});
        choice["message"] = self.message.into();
        self.envelope.insert("choices".into(), Value::Array(vec![choice]));
        self.envelope.into()
    }
}

/// Adds the opaque fields of a piece to those so far, and gives their size. A list comes an item
/// at a time; anything else comes whole.
fn gather(so_far: &mut Opaque, piece: &Value) -> usize {
    let mut size = 0;
    for (field, value) in response::opaque_fields(piece) {
        size += value.to_string().len();
        match (so_far.entry(field).or_insert(Value::Null), value) {
            (Value::Array(items), Value::Array(more)) => {
                for item in more {
                    push_item(items, item);
                }
            }
            (slot, value) => *slot = value,
        }
    }
    size
}

/// A signature covers an item's whole text, so the pieces of one item are joined again.
fn push_item(items: &mut Vec<Value>, piece: Value) {
    const TEXTS: [&str; 3] = ["text", "summary", "thinking"];
    let continues = |last: &&mut Value| {
        last["type"] == piece["type"]
            && last["index"] == piece["index"]
            && TEXTS.iter().any(|key| last[key].is_string())
    };
    let (Some(Value::Object(last)), Value::Object(fields)) =
        (items.last_mut().filter(continues), &piece)
    else {
        return items.push(piece);
    };
    for (key, value) in fields {
        match (last.get_mut(key), value) {
            (Some(Value::String(text)), Value::String(more)) if TEXTS.contains(&key.as_str()) => {
                text.push_str(more);
            }
            _ if value.is_null() || value == "" => {}
            _ => {
                last.insert(key.clone(), value.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls(pieces: &[Value]) -> Vec<(String, String)> {
        let mut assembler = Assembler::default();
        for piece in pieces {
            assembler.push(&json!({"choices": [{"delta": {"tool_calls": [piece]}}]}));
        }
        assembler.calls.into_iter().map(|call| (call.name, call.arguments)).collect()
    }

    #[test]
    fn calls_are_told_apart_whatever_the_index_says() {
        let piece = |index: Value, id: &str, name: &str, arguments: &str| json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
        let (none, zero, one) = (|| json!(null), || json!(0), || json!(1));
        for pieces in [
            [
                piece(zero(), "1", "a", "{\"x\""),
                piece(one(), "2", "b", "{}"),
                piece(zero(), "", "", ":1}"),
            ],
            [
                piece(none(), "", "a", "{\"x\""),
                piece(none(), "", "", ":1}"),
                piece(none(), "", "b", "{}"),
            ],
            [
                piece(zero(), "1", "a", "{\"x\""),
                piece(zero(), "1", "a", ":1}"),
                piece(zero(), "2", "b", "{}"),
            ],
        ] {
            assert_eq!(
                calls(&pieces),
                [("a".into(), "{\"x\":1}".into()), ("b".into(), "{}".into())]
            );
        }
    }
}
