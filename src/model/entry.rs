//! A conversation as entries that know their priority, and how they become a request's messages.

use super::{Message, Picture, Reasoning, Role};

/// Stands for the part of a conversation that is no longer sent.
const OMISSION: &str = "[…]";

/// What may happen to an entry when a request does not fit, from first to go to last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    /// Has served its purpose, as a past ledger has. Dropped first.
    Spent,
    /// An earlier reply. Dropped next, oldest first.
    Old,
    /// Kept, but its middle may be cut.
    Context,
    /// A tool result that the model has yet to read: cutting it loses information for good.
    Unread,
    /// The instructions, the task, the facts and the question. Never touched.
    Essential,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub message: Message,
    pub priority: Priority,
    /// Stays a message of its own beside one of the same role, if the server allows that.
    pub apart: bool,
    /// The reasoning behind a call of an earlier turn, which few servers want back.
    pub past_reasoning: Option<Reasoning>,
}

impl Entry {
    pub fn new(message: Message, priority: Priority) -> Self {
        Self { message, priority, apart: false, past_reasoning: None }
    }

    /// Its turn is over.
    pub fn settle(&mut self, priority: Priority) {
        self.priority = priority;
        self.past_reasoning = self.message.reasoning.take();
        self.message.forget_reasoning();
    }

    pub fn user(text: impl Into<String>, priority: Priority) -> Self {
        Self::new(Message::new(Role::User, text), priority)
    }

    /// Servers take pictures only from the user.
    pub fn pictures(pictures: Vec<Picture>, priority: Priority) -> Self {
        let content = pictures.into_iter().collect();
        Self::new(Message { content, ..Message::new(Role::User, "") }, priority)
    }

    pub fn assistant(text: impl Into<String>, priority: Priority) -> Self {
        Self::new(Message::new(Role::Assistant, text), priority)
    }
}

/// What the server's chat template insists on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    pub alternate: bool,
    pub no_system: bool,
    pub user_first: bool,
}

/// Joins neighbours of one role, so that roles alternate whichever entries were dropped.
pub(crate) fn assemble(entries: Vec<Entry>, layout: Layout) -> Vec<Message> {
    let mut messages: Vec<Message> = Vec::new();
    let mut last_apart = false;
    for Entry { mut message, apart, .. } in entries {
        if message.role == Role::System && layout.no_system {
            message.role = Role::User;
        }
        let is_empty = message.content.is_blank() && message.tool_calls.is_empty();
        if is_empty && message.role != Role::Tool {
            continue;
        }
        let joins = |last: &Message| match (last.role, message.role) {
            (_, Role::Tool) => false,
            (Role::Tool, Role::User) => layout.alternate,
            (before, after) => before == after && (layout.alternate || !(apart || last_apart)),
        };
        match messages.last_mut() {
            Some(last) if joins(last) => {
                last.content.append(message.content);
                last.opaque = message.opaque;
                last.tool_calls = message.tool_calls;
            }
            _ => messages.push(message),
        }
        last_apart = apart;
    }
    if layout.user_first
        && let Some(position) = opening_reply(&messages)
    {
        messages.insert(position, Message::new(Role::User, OMISSION));
    }
    messages
}

/// Where the model's own message stands, if it opens the conversation.
pub(crate) fn opening_reply(messages: &[Message]) -> Option<usize> {
    let first = messages.iter().position(|message| message.role != Role::System)?;
    (messages[first].role == Role::Assistant).then_some(first)
}
