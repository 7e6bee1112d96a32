//! What is the same about an HTTP caller in every protocol.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::response::sse::KeepAlive;
use url::Url;

/// The team's address, as this caller knows it.
#[derive(Clone)]
pub(super) struct Reached(pub Url);

pub(super) fn trace_parent_in(headers: &HeaderMap) -> Option<String> {
    Some(headers.get("traceparent")?.to_str().ok()?.to_owned())
}

/// Sends a comment whenever a stream is quiet. Common clients give up after 5 s without a byte.
pub(super) fn keep_alive() -> KeepAlive {
    KeepAlive::new().interval(Duration::from_secs(2))
}
