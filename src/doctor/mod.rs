//! What `runner doctor` tries: each model, and each MCP server.

mod mcp_server;
mod model;

use crate::host::Status;
pub(crate) use mcp_server::{examine_mcp_server, mcp_servers};
pub(crate) use model::examine_model;

pub(crate) struct Finding {
    /// `Answered` if all is well, `Incomplete` if a run would suffer, and else why none can work.
    pub status: Status,
    pub text: String,
}

impl Finding {
    fn good(text: impl Into<String>) -> Self {
        Self { status: Status::Answered, text: text.into() }
    }

    fn weak(text: impl Into<String>) -> Self {
        Self { status: Status::Incomplete, text: text.into() }
    }
}
