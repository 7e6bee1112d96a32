//! What is said to a model and what comes back. Pure: no I/O, no clock.

mod call_markup;
mod endpoint;
mod entry;
mod fit;
mod markup;
mod message;
#[cfg(test)]
pub(crate) mod properties;
mod refusal;
mod reply;
mod request;
mod sealed;
mod stream;

pub(crate) use endpoint::{Api, Endpoint, is_http, is_loopback};
pub(crate) use entry::{Entry, Layout, Priority, assemble};
pub(crate) use fit::{Room, Trimmed, estimate_tokens, fit};
pub(crate) use message::{Message, Role, ToolCall};
pub(crate) use refusal::{Feature, Refusal, ServerError};
pub(crate) use reply::{Call, Reply};
pub(crate) use request::{ReplySchema, Request, Sampling, ToolChoice, ToolSpec};
pub(crate) use sealed::{Piece, Sealed, SealedJson};
pub(crate) use stream::{Assembler, Delta};
