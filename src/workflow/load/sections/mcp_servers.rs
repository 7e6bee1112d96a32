//! `mcp_servers`.

use std::time::Duration;

use indexmap::IndexMap;

use super::tools::{needs_approval, objection_to_name};
use super::transport::{env, header_templates, url_template};
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::{Field, one_of};
use crate::workflow::load::keys::{APPROVALS, Keys, McpServerKeys, McpServerKindKey, McpToolKeys};
use crate::workflow::load::scalars::{choice, duration};
use crate::workflow::load::templates::prose;
use crate::workflow::{McpServer, McpTransport};

/// A server may have to be downloaded first.
const START: Duration = Duration::from_secs(120);

pub(super) fn read_all(field: Field<'_>) -> IndexMap<String, McpServer> {
    let Some(at) = field.get() else { return IndexMap::new() };
    at.check_keys(|name| {
        let is_taken = at.file.declared("tools").contains(&name);
        let taken = || (format!("a tool is also named `{name}`"), "rename one of them".into());
        objection_to_name(name).or_else(|| is_taken.then(taken))
    });
    at.entries(|_, at| read(at))
}

fn read(at: NodeCursor<'_>) -> Option<McpServer> {
    let keys = McpServerKeys::read(at)?;
    keys.args.only_with(keys.command);
    keys.env.only_with(keys.command);
    keys.headers.only_with(keys.url);
    let usually_needs_approval = needs_approval(keys.approval);
    let approvals =
        keys.tools.entries(|_, at| choice(McpToolKeys::read(at)?.approval.need()?, APPROVALS));
    let timeout = keys.timeout.read(duration);
    let start_timeout =
        keys.start_timeout.read(duration).unwrap_or(timeout.unwrap_or_default().max(START));
    let transport = match one_of(&keys.kinds())? {
        (McpServerKindKey::Command, program) => McpTransport::Stdio {
            env: env(keys.env, &[]),
            argv: prose(program, &[])
                .into_iter()
                .chain(keys.args.list(|at| prose(at, &[])))
                .collect(),
        },
        (McpServerKindKey::Url, url) => McpTransport::Http {
            headers: header_templates(keys.headers, &[]),
            url: url_template(url, &[])?,
        },
    };
    Some(McpServer { transport, usually_needs_approval, approvals, timeout, start_timeout })
}
