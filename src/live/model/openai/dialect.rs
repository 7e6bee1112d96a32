//! Other spellings of the same request, for servers that refuse the usual one. They change nothing
//! that a model is told, so they are not recorded.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use crate::model::{Message, Reasoning, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::live) enum Quirk {
    OtherCapName,
    NoStreamOptions,
    /// Mistral's templates take nine letters and digits, even from a server that made other ids.
    ShortCallIds,
    /// Llama 3's templates.
    OneCallAMessage,
    /// DeepSeek and Kimi want the field even where the model did not reason.
    ReasoningBesideEveryCall,
    /// Some servers send fields that they do not take back, or get those of another model.
    NoProviderFields,
}

pub(in crate::live) type Dialect = BTreeSet<Quirk>;

pub(super) fn respell<'m>(messages: &'m [Message], dialect: &Dialect) -> Cow<'m, [Message]> {
    let mut messages = Cow::Borrowed(messages);
    for quirk in dialect {
        match quirk {
            Quirk::OtherCapName | Quirk::NoStreamOptions => {}
            Quirk::ShortCallIds => shorten_ids(messages.to_mut()),
            Quirk::OneCallAMessage => messages = one_call_a_message(&messages).into(),
            Quirk::ReasoningBesideEveryCall => fill_in_reasoning(messages.to_mut()),
            Quirk::NoProviderFields => {
                for message in messages.to_mut() {
                    message.forget_reasoning();
                }
            }
        }
    }
    messages
}

fn shorten_ids(messages: &mut [Message]) {
    let mut serials = HashMap::new();
    for message in messages {
        let made = message.tool_calls.iter_mut().map(|call| &mut call.id);
        for id in made.chain(&mut message.tool_call_id) {
            let next = serials.len();
            *id = format!("call{:05}", serials.entry(id.clone()).or_insert(next));
        }
    }
}

/// Each call but a message's first moves to a message of its own, just before its result.
fn one_call_a_message(messages: &[Message]) -> Vec<Message> {
    let (mut parted, mut later) = (Vec::new(), Vec::new());
    for mut message in messages.iter().cloned() {
        if message.tool_calls.len() > 1 {
            later = message.tool_calls.split_off(1);
        }
        let tool_calls: Vec<_> =
            later.extract_if(.., |call| Some(&call.id) == message.tool_call_id.as_ref()).collect();
        if !tool_calls.is_empty() {
            parted.push(Message { tool_calls, ..Message::new(Role::Assistant, "") });
        }
        parted.push(message);
    }
    parted
}

fn fill_in_reasoning(messages: &mut [Message]) {
    for message in messages.iter_mut().filter(|message| !message.tool_calls.is_empty()) {
        let text = message.reasoning.take().map(|reasoning| reasoning.text).unwrap_or_default();
        message.reasoning = Some(Reasoning { field: "reasoning_content".into(), text });
    }
}
