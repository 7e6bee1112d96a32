//! OpenAI's chat completions, as the servers that imitate it really speak it.

pub(in crate::live) mod body;
pub(in crate::live) mod request;
