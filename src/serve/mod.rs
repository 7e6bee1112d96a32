//! A workflow for other programs to call: as an A2A agent and a chat model, or as an MCP tool.
//! `ui` is the page, for people.

// An MCP tool alone needs only a part of what the protocols share.
#![cfg_attr(not(feature = "a2a"), allow(dead_code))]

#[cfg(feature = "a2a")]
mod a2a;
#[cfg(feature = "a2a")]
mod caller;
mod ending;
#[cfg(feature = "a2a")]
pub(crate) mod http;
mod inputs;
#[cfg(feature = "mcp-server")]
pub(crate) mod mcp;
#[cfg(feature = "a2a")]
mod openai;
mod order;
mod running;
mod team;
#[cfg(feature = "a2a")]
pub(crate) mod ui;

use crate::host::Stop;
pub(crate) use team::{Approver, ServingTerms, Team};

/// The most that a caller may send at once.
const MAX_REQUEST: usize = 4 << 20;
const STORE_AWAY: &str = "the server cannot reach its database; try again later";
const TOO_LARGE: &str = "the request is over the limit of 4 MiB; send a shorter task";

/// Reading a long journal, or waiting for a database, must not hold up the other requests.
async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Stop> + Send + 'static,
) -> Result<T, Stop> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| Stop::Local(error.to_string()))?
}
