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
mod team;
#[cfg(feature = "a2a")]
pub(crate) mod ui;

pub(crate) use team::{Approver, ServingTerms, Team};

/// The most that a caller may send at once.
const MAX_REQUEST: usize = 4 << 20;
const TOO_LARGE: &str = "the request is over the limit of 4 MiB; send a shorter task";
