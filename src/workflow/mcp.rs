//! A workflow's `mcp_servers`.

use std::time::Duration;

use indexmap::IndexMap;

use super::{Strand, Template, Tree};

pub(crate) struct McpServer {
    pub transport: McpTransport,
    /// For each tool that is not in `approvals`.
    pub usually_needs_approval: bool,
    /// Whether each of these tools needs approval.
    pub approvals: IndexMap<String, bool>,
    pub timeout: Option<Duration>,
    pub start_timeout: Duration,
}

pub(crate) enum McpTransport {
    Stdio { argv: Vec<Template>, env: IndexMap<String, Tree> },
    Http { url: Vec<Strand>, headers: IndexMap<String, Tree> },
}

impl McpServer {
    pub fn needs_approval(&self, tool: &str) -> bool {
        self.approvals.get(tool).copied().unwrap_or(self.usually_needs_approval)
    }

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
