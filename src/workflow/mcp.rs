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

impl McpServer {
    pub(super) fn templates(&self) -> Vec<&Template> {
        match &self.transport {
            McpTransport::Stdio { argv, env } => {
                argv.iter().chain(env.values().flat_map(Tree::templates)).collect()
            }
            McpTransport::Http { url, headers } => {
                let headers = headers.values().flat_map(Tree::templates);
                url.iter().filter_map(Strand::template).chain(headers).collect()
            }
        }
    }
}
