//! What an HTTP request tells of its sender, in any protocol.

use axum::http::HeaderMap;
use url::Url;

/// The team's address, as this caller knows it.
#[derive(Clone)]
pub(super) struct Reached(pub Url);

pub(super) fn trace_parent_in(headers: &HeaderMap) -> Option<String> {
    Some(headers.get("traceparent")?.to_str().ok()?.to_owned())
}
