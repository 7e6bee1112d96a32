//! What is said to a model and what comes back, in no provider's terms. Pure: no I/O, no clock.

mod call_markup;
mod content;
mod control;
mod endpoint;
mod entry;
mod fit;
mod history;
mod markup;
mod mention;
mod message;
mod picture;
#[cfg(test)]
mod properties;
mod reply;
mod request;
mod schema;
mod sealed;
mod stray_call;
mod written;

pub(crate) use content::{ContentPart, MessageContent};
pub(crate) use endpoint::{Api, Embedder, Endpoint, is_http, is_loopback};
pub(crate) use entry::{Entry, Layout, Priority, assemble, opening_reply};
pub(crate) use fit::{Room, Trimmed, estimate_tokens, fit, forget_beyond};
pub(crate) use history::EarlierMessage;
pub(crate) use message::{Message, Opaque, Reasoning, Role, ToolCall};
pub(crate) use picture::Picture;
pub(crate) use reply::{Call, Reply, Tokens};
pub(crate) use request::{Feature, ReplySchema, Request, Sampling, ToolChoice, ToolSpec};
pub(crate) use schema::{Mismatch, Schema};
pub(crate) use sealed::{Piece, Sealed, SealedJson};
pub(crate) use written::{WrittenCall, WrittenReply};
