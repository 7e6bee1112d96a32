//! A workflow's `mcp_servers`.

use std::time::Duration;

use indexmap::IndexMap;

use super::{Strand, Template, Tree};

pub(crate) struct McpServer {
    pub transport: McpTransport,
    pub needs_approval: bool,
    pub timeout: Option<Duration>,
}

pub(crate) enum McpTransport {
    Stdio { argv: Vec<Template>, env: IndexMap<String, Tree> },
    Http { url: Vec<Strand>, headers: IndexMap<String, Tree> },
}
