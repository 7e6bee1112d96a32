//! From what a model wrote, whichever wire brought it, to what it meant.

use serde_json::{Map, Value};

use super::{Call, Opaque, Reasoning, Reply, ToolSpec, call_markup, markup};
use crate::text::{json, names};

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
        let offered: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
        let parts = markup::separate(&self.content);
        let listed = self.calls.into_iter().filter(|call| !call.says_nothing());
        let mut calls: Vec<Call> = listed.map(|call| call.read(&offered)).collect();
        let (mut text, mut garbled_call) = (parts.text, false);
        let harmony = parts.calls.into_iter().map(|(name, arguments)| (name, arguments.into()));
        let written: Vec<Call> = (harmony.chain(call_markup::parse(&text).unwrap_or_default()))
            .map(|(name, arguments)| WrittenCall { name, arguments, ..Default::default() })
            .map(|call| call.read(&offered))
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
        if self.cut_short
            && let Some(call) = calls.last_mut()
            && call.arguments.as_ref().is_ok_and(Map::is_empty)
        {
            call.arguments = Err("the reply was cut off before them".into());
        }
        let in_text = Reasoning { field: String::new(), text: parts.thinking };
        let reasoning = self.reasoning.or((!in_text.text.is_empty()).then_some(in_text));
        Reply {
            text,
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
        self.name.trim().is_empty() && object_of(&self.arguments).is_ok_and(|map| map.is_empty())
    }

    fn read(self, offered: &[&str]) -> Call {
        let bare = self.name.split('<').next().unwrap_or_default().trim().trim_end_matches("()");
        let unprefixed = bare.split_once(['.', ':']).map_or(bare, |(_, name)| name);
        let name = match offered {
            [only] if bare.is_empty() => Some(*only),
            _ => names::same(bare, offered).or_else(|| names::same(unprefixed, offered)),
        };
        let (name, arguments) = (name.unwrap_or(bare).to_owned(), object_of(&self.arguments));
        Call { id: self.id, name, arguments, opaque: self.opaque }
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
