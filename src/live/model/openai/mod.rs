//! OpenAI's chat completions, as the servers that imitate it really speak it.

mod body;
mod dialect;
mod errors;
mod finish;
#[cfg(test)]
mod properties;
mod refusals;
mod request;
mod response;
mod stream;
mod surrogates;

pub(super) use body::{AttemptFailure, FIRST_BYTE, read_body, silent};
pub(in crate::live) use dialect::{Dialect, Quirk};
pub(super) use errors::ServerError;
pub(super) use refusals::{Blame, Meaning};
pub(in crate::live) use request::{base, chat_url, headers, request_body};
pub(crate) use response::read_reply;
