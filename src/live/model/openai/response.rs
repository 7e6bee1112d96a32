//! Reading a server's response. A part that is absent, empty or of another type is taken at its
//! one clear meaning, and a part that says nothing is dropped.

use serde_json::Value;

use super::finish::Finish;
use crate::model::{Opaque, Reasoning, Reply, Tokens, ToolSpec, WrittenCall, WrittenReply};
use crate::text::json;

pub(super) const REASONING_FIELDS: [&str; 3] = ["reasoning", "reasoning_content", "thinking"];
/// What providers need back to go on after a call. Any other field stays behind, since strict
/// servers refuse a request that has one.
const OPAQUE_FIELDS: [&str; 7] = [
    "reasoning_details",
    "reasoning_opaque",
    "extra_content",
    "encrypted_content",
    "thought_signature",
    "thinking_blocks",
    "provider_specific_fields",
];

/// Reads the response to a request that offered `tools`.
pub(crate) fn read_reply(response: &Value, tools: &[ToolSpec], under_schema: bool) -> Reply {
    let (choice, message) = (first_choice(response), message_of(response));
    let content = message.get("content").or(choice.get("text")).unwrap_or(&Value::Null);
    let written = WrittenReply {
        content: content_text(content),
        reasoning: reasoning(message),
        calls: listed_calls(message).map(call).collect(),
        cut_short: Finish::of(finish_reason(response)) != Finish::Whole,
    };
    let count = |keys: [&str; 2]| keys.iter().find_map(|key| json::count(&response["usage"][key]));
    let name =
        |key: &str| response[key].as_str().filter(|name| !name.is_empty()).map(str::to_owned);
    Reply {
        under_schema,
        tokens: Tokens {
            prompt: count(["prompt_tokens", "input_tokens"]).filter(|count| *count > 0),
            completion: count(["completion_tokens", "output_tokens"]),
        },
        model: name("model"),
        id: name("id"),
        opaque: opaque_fields(message),
        ..written.read(tools)
    }
}

pub(super) fn first_choice(response: &Value) -> &Value {
    match &response["choices"] {
        Value::Array(choices) => choices.first().unwrap_or(&Value::Null),
        Value::Null => response,
        single => single,
    }
}

pub(super) fn message_of(response: &Value) -> &Value {
    let choice = first_choice(response);
    if choice["message"].is_object() { &choice["message"] } else { &choice["delta"] }
}

pub(super) fn finish_reason(response: &Value) -> &Value {
    let reason = &first_choice(response)["finish_reason"];
    if matches!(reason.as_str(), Some("null" | "none" | "None")) { &Value::Null } else { reason }
}

pub(super) fn listed_calls(message: &Value) -> impl Iterator<Item = &Value> {
    let listed = match &message["tool_calls"] {
        Value::Array(calls) if !calls.is_empty() => calls.as_slice(),
        single @ Value::Object(_) => std::slice::from_ref(single),
        _ => std::slice::from_ref(&message["function_call"]),
    };
    listed.iter().filter(|call| call.is_object())
}

pub(super) fn function_of(call: &Value) -> &Value {
    if call["function"].is_object() { &call["function"] } else { call }
}

fn call(call: &Value) -> WrittenCall {
    let function = function_of(call);
    WrittenCall {
        id: Some(json::text_of(&call["id"])).filter(|id| !id.trim().is_empty()),
        name: json::text_of(&function["name"]),
        arguments: function.get("arguments").unwrap_or(&function["parameters"]).clone(),
        opaque: opaque_fields(call),
    }
}

/// Those of a message or of a call.
pub(super) fn opaque_fields(holder: &Value) -> Opaque {
    let is_empty = |value: &Value| json::leaves(value).iter().all(String::is_empty);
    let present = OPAQUE_FIELDS.into_iter().filter(|field| !is_empty(&holder[field]));
    present.map(|field| (field.to_owned(), holder[field].clone())).collect()
}

/// Content as a string, as typed parts, or as the JSON value that a schema asked for.
pub(super) fn content_text(content: &Value) -> String {
    let is_part =
        |part: &Value| part.is_string() || part["type"].is_string() || part["text"].is_string();
    match content {
        Value::Array(parts) if parts.iter().all(|part| part.is_null() || is_part(part)) => {
            parts.iter().map(part_text).collect()
        }
        Value::Object(part) if part.get("type").is_some_and(|kind| kind == "text") => {
            part_text(content)
        }
        other => json::text_of(other),
    }
}

fn part_text(part: &Value) -> String {
    match (part, part["type"].as_str()) {
        (Value::String(text), _) => text.clone(),
        (_, None | Some("text" | "output_text")) => json::text_of(&part["text"]),
        _ => String::new(),
    }
}

fn reasoning(message: &Value) -> Option<Reasoning> {
    REASONING_FIELDS.iter().find_map(|field| {
        let text = message[field].as_str().filter(|text| !text.trim().is_empty())?;
        Some(Reasoning { field: (*field).to_owned(), text: text.to_owned() })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(message: Value) -> Reply {
        let tools = [ToolSpec::new("GetWeather", None, None)];
        read_reply(&json!({"choices": [{"message": message}]}), &tools, false)
    }

    #[test]
    fn oddly_shaped_text_is_read() {
        for content in [
            json!("\n\nhi"),
            json!([{"type": "thinking", "text": "hm"}, {"type": "text", "text": "h"}, "i"]),
            json!({"type": "text", "text": "hi"}),
        ] {
            let reply = read(json!({"content": content, "tool_calls": [{}, null]}));
            assert_eq!((&*reply.text, reply.calls.len()), ("hi", 0), "{content}");
        }
    }

    #[test]
    fn oddly_shaped_calls_are_read() {
        let function = |name, arguments| json!({"name": name, "arguments": arguments});
        let city = || json!(r#"{"city":"東京"}"#);
        for message in [
            json!({"tool_calls": [{"id": 7, "function": function("get_weather", city())}]}),
            json!({"tool_calls": [function("functions.GetWeather", json!({"city": "東京"}))]}),
            json!({"tool_calls": {"function": function("GetWeather<|channel|>x", city())}}),
            json!({"tool_calls": [], "function_call": function("", json!(city().to_string()))}),
            json!({"content": "<|start|>assistant<|channel|>commentary to=functions.GetWeather \
                <|constrain|>json<|message|>{\"city\":\"東京\"}<|call|>"}),
        ] {
            let calls = read(message.clone()).calls;
            assert_eq!(calls.len(), 1, "{message}");
            assert_eq!(calls[0].name, "GetWeather");
            assert_eq!(calls[0].arguments.clone().map(Value::from), Ok(json!({"city": "東京"})));
        }
    }

    #[test]
    fn markup_for_a_tool_that_was_not_offered_is_neither_call_nor_answer() {
        let reply = read(json!({"content": "<tool_call>{\"name\": \"rm\"}</tool_call>"}));
        assert_eq!((&*reply.text, reply.calls.len(), reply.garbled_call), ("", 0, true));
    }
}
