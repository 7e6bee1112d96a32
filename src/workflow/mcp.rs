//! A workflow's `mcp_servers`.

use std::time::Duration;

use indexmap::IndexMap;

use super::action::{read_env, read_url};
use super::keys;
use super::reader::{At, Secrets};
use super::tool::{objection_to_name, read_approval};
use super::tree::Strand;
use super::{Template, Tree};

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
    pub(super) fn read_all(at: At<'_>) -> Option<IndexMap<String, Self>> {
        at.check_keys(|name| {
            let is_taken = at.file.declared("tools").contains(&name);
            let taken = || (format!("a tool is also named `{name}`"), "rename one of them".into());
            objection_to_name(name).or_else(|| is_taken.then(taken))
        });
        Some(at.all_entries(|_, at| Self::read(at)))
    }

    fn read(at: At<'_>) -> Option<Self> {
        let fields = at.section(&keys::MCP_SERVER)?;
        for (key, partner) in [("args", "command"), ("env", "command"), ("headers", "url")] {
            fields.only_with(key, partner);
        }
        let (needs_approval, timeout) =
            (read_approval(&fields), fields.read("timeout", At::duration));
        let transport = match fields.one_of(keys::MCP_SERVER.kinds)? {
            ("command", command) => McpTransport::Stdio {
                env: fields.read("env", |at| Some(read_env(at, &[]))).unwrap_or_default(),
                argv: command
                    .prose(&[])
                    .into_iter()
                    .chain(fields.list("args", |at| at.prose(&[])))
                    .collect(),
            },
            (_, url) => {
                let headers = fields
                    .read("headers", |at| Some(at.headers(|at| at.tree(&[], Secrets::Allowed))));
                McpTransport::Http {
                    headers: headers.unwrap_or_default().into_iter().collect(),
                    url: read_url(url, &[])?,
                }
            }
        };
        Some(Self { transport, needs_approval, timeout })
    }
}
