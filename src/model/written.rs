//! From what a model wrote, whichever wire brought it, to what it meant.

use serde_json::{Map, Value};

use super::{
    Call, Opaque, Reasoning, Reply, Schema, ToolSpec, call_markup, control, markup, stray_call,
};
use crate::text::{json, names};

/// What Harmony leaves after a tool's name, apart from its tokens.
const HEADER_WORDS: [&str; 6] = ["analysis", "assistant", "code", "commentary", "final", "json"];

/// A reply as it came off the wire, markup and all.
#[derive(Default)]
pub(crate) struct WrittenReply {
    pub content: String,
    /// From a field of its own.
    pub reasoning: Option<Reasoning>,
    pub calls: Vec<WrittenCall>,
    pub cut_short: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct WrittenCall {
    pub id: Option<String>,
    pub name: String,
    pub arguments: Value,
    pub opaque: Opaque,
}

impl WrittenReply {
    pub fn read(self, tools: &[ToolSpec]) -> Reply {
        let parts = markup::separate(&self.content);
        let listed = self.calls.into_iter().filter(|call| !call.says_nothing());
        let mut calls: Vec<Call> = listed.map(|call| call.read(tools)).collect();
        let (mut text, mut garbled_call) = (parts.text, false);
        let has_harmony_calls = !parts.calls.is_empty();
        let harmony = parts.calls.into_iter().map(|(name, arguments)| (name, arguments.into()));
        let in_text: Vec<Call> = (harmony.chain(call_markup::parse(&text).unwrap_or_default()))
            .map(|(name, arguments)| WrittenCall { name, arguments, ..Default::default() })
            .map(|call| call.read(tools))
            .collect();
        let is_offered = |call: &Call| tools.iter().any(|tool| tool.name == call.name);
        // Where no tool is offered, JSON in the shape of a call may be the answer that was wanted.
        let calls_unknown_tool =
            !tools.is_empty() && !in_text.is_empty() && text.contains("\"arguments\"");
        if !in_text.is_empty() && in_text.iter().all(is_offered) {
            text.clear();
            if calls.is_empty() {
                calls = in_text;
            }
        } else if has_harmony_calls || calls_unknown_tool || stray_call::is_in(&text, tools) {
            text.clear();
            garbled_call = true;
        }
        // A server may have closed the JSON of a call that the model never finished.
        if self.cut_short
            && let Some(call) = calls.last_mut()
            && call.arguments.is_ok()
        {
            call.arguments = Err("the reply was cut off before their end".into());
        }
        let thinking = Reasoning { field: String::new(), text: parts.thinking };
        let reasoning = self.reasoning.or((!thinking.text.is_empty()).then_some(thinking));
        Reply {
            text: control::own_words(&text),
            reasoning,
            calls,
            garbled_call,
            cut_short: self.cut_short,
            ..Reply::default()
        }
    }
}

impl WrittenCall {
    fn says_nothing(&self) -> bool {
        self.name.trim().is_empty()
            && object_of(&self.arguments, None).is_ok_and(|fields| fields.is_empty())
    }

    fn read(self, tools: &[ToolSpec]) -> Call {
        let end = self.name.find(['<', '(', '{', '[']).unwrap_or(self.name.len());
        let (bare, stuck) = (self.name[..end].trim(), self.name[end..].trim());
        let tool = tool_named(bare, tools);
        let mut arguments = object_of(&self.arguments, tool);
        if holds_arguments(stuck) {
            let inside = stuck.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            arguments = match (object_of(&inside.unwrap_or(stuck).into(), tool), arguments) {
                (Ok(stuck), Ok(own)) if own.is_empty() || own == stuck => Ok(stuck),
                _ => Err(format!("{stuck}{}", json::text_of(&self.arguments))),
            };
        }
        if let Ok(fields) = &mut arguments
            && let Err(token) = fields.values_mut().try_for_each(control::clean_argument)
        {
            arguments = Err(format!("a value ends in the control token {token}; leave that out"));
        }
        let name = tool.map_or(bare, |tool| &tool.name).to_owned();
        Call { id: self.id, name, arguments, opaque: self.opaque }
    }
}

fn tool_named<'a>(written: &str, tools: &'a [ToolSpec]) -> Option<&'a ToolSpec> {
    if let ([only], "") = (tools, written) {
        return Some(only);
    }
    let offered: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
    let unprefixed = written.split_once(['.', ':']).map_or(written, |(_, name)| name);
    let name = names::same(written, &offered).or_else(|| names::same(unprefixed, &offered))?;
    tools.iter().find(|tool| tool.name == name)
}

/// Whether what is stuck to a tool's name is more than leftover markup.
fn holds_arguments(stuck: &str) -> bool {
    let is_channel =
        stuck.strip_prefix("<|channel|>").is_some_and(|name| name.chars().all(char::is_alphabetic));
    if stuck.is_empty() || stuck == "()" || is_channel {
        return false;
    }
    let is_leftover = |word: &str| HEADER_WORDS.contains(&word.to_lowercase().as_str());
    let has_value_tags = stuck.contains("</") && !stuck.starts_with("</");
    stuck.contains(['"', '='])
        || has_value_tags
        || !stray_call::without_tags(stuck).split_whitespace().all(is_leftover)
}

fn object_of(arguments: &Value, tool: Option<&ToolSpec>) -> Result<Map<String, Value>, String> {
    match arguments {
        Value::Object(fields) => Ok(fields.clone()),
        Value::Null => Ok(Map::new()),
        Value::Array(items) if items.len() < 2 => {
            object_of(items.first().unwrap_or(&Value::Null), tool)
        }
        Value::String(text) if text.trim().is_empty() => Ok(Map::new()),
        Value::String(text) => value_of(text, tool)
            .and_then(|inner| object_of(&inner, tool).ok())
            .ok_or_else(|| text.clone()),
        other => Err(other.to_string()),
    }
}

/// Only here is it still known that 1.1 was written as 1.10, so a number that stands where the
/// tool takes a string becomes one now.
fn value_of(text: &str, tool: Option<&ToolSpec>) -> Option<Value> {
    let mut literal =
        json::whole_literal(text).or_else(|| json::whole_literal(&markup::separate(text).text))?;
    if !literal.spellings.is_empty()
        && let Some(schema) = tool.and_then(|tool| Schema::compile(tool.parameters.clone()).ok())
        && let Ok(accepted) = schema.accept_literal(&literal)
    {
        for pointer in literal.spellings.keys() {
            *literal.value.pointer_mut(pointer)? = accepted.pointer(pointer)?.clone();
        }
    }
    literal.exact().ok()
}
