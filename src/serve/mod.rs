//! A workflow for other programs to call: as an A2A agent, or as an MCP tool.

#[cfg(feature = "a2a")]
pub(crate) mod a2a;
mod ending;
#[cfg(feature = "mcp-server")]
pub(crate) mod mcp;
mod team;

pub(crate) use team::{Approver, Team, Terms};

/// The most that a caller may send at once.
const MAX_REQUEST: usize = 4 << 20;
const TOO_LARGE: &str = "the request is over the limit of 4 MiB; send a shorter task";
