//! Reading a server's response. A part that is absent, empty or of another type is taken at its
//! one clear meaning, and a part that says nothing is dropped.

use serde_json::{Map, Value};

use super::message::Reasoning;
use super::{ToolSpec, call_markup, markup};
use crate::text::{json, names};

pub(super) const REASONING_FIELDS: [&str; 3] = ["reasoning", "reasoning_content", "thinking"];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reply {
    /// What the model said, without reasoning or markup.
    pub text: String,
    pub reasoning: Option<Reasoning>,
    pub calls: Vec<Call>,
    /// The text was a call that could not be read, or to a tool that was not offered.
    pub garbled_call: bool,
    /// The output cap or the window ended the reply.
    pub cut_short: bool,
    /// The request carried a schema, which only the caller knows.
    pub under_schema: bool,
    pub tokens: Tokens,
    pub model: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub id: Option<String>,
    /// The offered tool's own name if one fits, else the name as written.
    pub name: String,
    /// The error holds what was written in place of an object.
    pub arguments: Result<Map<String, Value>, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tokens {
    pub prompt: Option<u64>,
    pub completion: Option<u64>,
}

impl Reply {
    pub fn read(response: &Value, tools: &[ToolSpec]) -> Self {
        let offered: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
        let (choice, message) = (first_choice(response), message_of(response));
        let content = message.get("content").or(choice.get("text")).unwrap_or(&Value::Null);
        let parts = markup::separate(&content_text(content));

        let mut calls: Vec<Call> =
            listed_calls(message).filter_map(|c| call(c, &offered)).collect();
        let (mut text, mut garbled_call) = (parts.text, false);
        let harmony = parts.calls.into_iter().map(|(name, arguments)| (name, arguments.into()));
        let written: Vec<Call> = (harmony.chain(call_markup::parse(&text).unwrap_or_default()))
            .map(|(name, arguments)| Call::new(None, &name, &arguments, &offered))
            .collect();
        if !written.is_empty() && written.iter().all(|call| offered.contains(&&*call.name)) {
            text.clear();
            if calls.is_empty() {
                calls = written;
            }
        } else if call_markup::is_attempt(&text)
            || (!offered.is_empty() && !written.is_empty() && text.contains("\"arguments\""))
        {
            text.clear();
            garbled_call = true;
        }

        let finish = json::text_of(finish_reason(response)).to_lowercase();
        let cut_short = finish.contains("length") || finish.starts_with("max_");
        if let Some(call) = calls
            .last_mut()
            .filter(|call| cut_short && call.arguments.as_ref().is_ok_and(Map::is_empty))
        {
            call.arguments = Err("the reply was cut off before them".into());
        }
        let count =
            |keys: [&str; 2]| keys.iter().find_map(|key| json::count(&response["usage"][key]));
        Self {
            text,
            reasoning: reasoning(message, parts.thinking),
            calls,
            garbled_call,
            cut_short,
            under_schema: false,
            tokens: Tokens {
                prompt: count(["prompt_tokens", "input_tokens"]).filter(|count| *count > 0),
                completion: count(["completion_tokens", "output_tokens"]),
            },
            model: response["model"].as_str().filter(|name| !name.is_empty()).map(str::to_owned),
        }
    }

    /// Where to look for JSON that was asked for: under a schema, some servers leave it in the reasoning field.
    pub fn json_text(&self) -> &str {
        match &self.reasoning {
            Some(reasoning) if self.under_schema && self.text.is_empty() && !self.cut_short => {
                &reasoning.text
            }
            _ => &self.text,
        }
    }
}

impl Call {
    fn new(id: Option<String>, written: &str, arguments: &Value, offered: &[&str]) -> Self {
        let bare = written.split('<').next().unwrap_or_default().trim().trim_end_matches("()");
        let unprefixed = bare.split_once(['.', ':']).map_or(bare, |(_, name)| name);
        let name = match offered {
            [only] if bare.is_empty() => Some(*only),
            _ => names::same(bare, offered).or_else(|| names::same(unprefixed, offered)),
        };
        Self { id, name: name.unwrap_or(bare).to_owned(), arguments: object_of(arguments) }
    }
}

fn object_of(arguments: &Value) -> Result<Map<String, Value>, String> {
    match arguments {
        Value::Object(fields) => Ok(fields.clone()),
        Value::Null => Ok(Map::new()),
        Value::Array(items) if items.len() < 2 => object_of(items.first().unwrap_or(&Value::Null)),
        Value::String(text) if text.trim().is_empty() => Ok(Map::new()),
        Value::String(text) => json::whole(&markup::separate(text).text)
            .and_then(|inner| object_of(&inner).ok())
            .ok_or_else(|| text.clone()),
        other => Err(other.to_string()),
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

fn call(call: &Value, offered: &[&str]) -> Option<Call> {
    let function = function_of(call);
    let name = json::text_of(&function["name"]);
    let arguments = function.get("arguments").unwrap_or(&function["parameters"]);
    let id = Some(json::text_of(&call["id"])).filter(|id| !id.trim().is_empty());
    let call = Call::new(id, &name, arguments, offered);
    let says_nothing = name.trim().is_empty() && call.arguments.as_ref().is_ok_and(Map::is_empty);
    (!says_nothing).then_some(call)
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

fn reasoning(message: &Value, in_text: String) -> Option<Reasoning> {
    let in_field = REASONING_FIELDS.iter().find_map(|field| {
        let text = message[field].as_str().filter(|text| !text.trim().is_empty())?;
        Some(Reasoning { field: (*field).to_owned(), text: text.to_owned() })
    });
    // With no field of its own, it is not sent back.
    in_field.or((!in_text.is_empty()).then_some(Reasoning { field: String::new(), text: in_text }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(message: Value) -> Reply {
        let tools = [ToolSpec::new("GetWeather", None, None)];
        Reply::read(&json!({"choices": [{"message": message}]}), &tools)
    }

    #[test]
    fn bent_text_is_read() {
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
    fn bent_calls_are_read() {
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
