//! OpenAI's chat completions, as the servers that imitate it really speak it.

mod body;
mod errors;
mod finish;
#[cfg(test)]
mod properties;
mod request;
mod response;
mod stream;
mod surrogates;

pub(super) use body::{AttemptFailure, FIRST_BYTE, read_body, silent};
pub(super) use errors::{Rejection, ServerError};
pub(in crate::live) use request::{Dialect, base, chat_url, headers, request_body};
pub(crate) use response::read_released_reply;
pub(super) use response::read_reply;
