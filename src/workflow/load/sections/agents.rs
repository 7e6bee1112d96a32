//! `agents`.

use std::sync::Arc;

use indexmap::IndexMap;

use super::models::{self, Models};
use super::tools::tool_or_server;
use super::transport::{server_headers, server_url};
use crate::workflow::load::cursor::Cursor;
use crate::workflow::load::fields::Field;
use crate::workflow::load::keys::{AgentKeys, Keys};
use crate::workflow::load::scalars::{duration, name_among, text};
use crate::workflow::load::schemas::schema;
use crate::workflow::load::substitute::is_left_out;
use crate::workflow::load::templates::{condition, prose};
use crate::workflow::{Agent, MAGENTIC_NAMES, Model, Provider, RemoteAgent, Speaker};

pub(super) type Agents = IndexMap<String, Speaker>;

pub(super) fn read(
    name: &str,
    at: Cursor<'_>,
    models: &Models,
    providers: &IndexMap<String, Provider>,
) -> Option<Speaker> {
    let keys = AgentKeys::read(at)?;
    let description = keys.description.read(text).unwrap_or_default().trim().to_owned();
    if keys.a2a.is_set() {
        return Some(Speaker::Remote(Box::new(remote(name, description, at, &keys)?)));
    }
    keys.headers.only_with(keys.a2a);
    keys.timeout.only_with(keys.a2a);

    let instructions = keys.instructions.read(|at| prose(at, &[]));
    let tools = keys.tools.list(tool_or_server);
    let context =
        keys.context.list(|at| name_among(at, "context provider", &at.file.declared("context")));
    let own_providers = context.iter().filter_map(|name| providers.get(name));
    let provided_tools = own_providers.flat_map(Provider::written_tools).cloned().collect();
    let output_schema = keys.output_schema.read(schema);
    let expect = keys.expect.list(|at| condition(at, &[&["answer"], MAGENTIC_NAMES].concat()));
    let sampling = models::sampling(&keys.sampling);
    let model = model_of(name, at, keys.model, models)?;
    let sampling = sampling.over(&model.sampling);
    Some(Speaker::Local(Box::new(Agent {
        name: name.to_owned(),
        description,
        instructions,
        model,
        tools,
        context,
        provided_tools,
        output_schema,
        expect,
        sampling,
    })))
}

/// The name of a declared agent.
pub(super) fn agent_name(at: Cursor<'_>) -> Option<String> {
    name_among(at, "agent", &at.file.declared("agents"))
}

fn model_of(
    name: &str,
    agent: Cursor<'_>,
    named: Field<'_>,
    models: &Models,
) -> Option<Arc<Model>> {
    let mut known = agent.file.declared("models");
    if known.is_empty() {
        known.extend(models.keys().map(String::as_str));
    }
    let entry = match (named.get(), &known[..]) {
        (Some(at), _) => name_among(at, "model", &known)?,
        (None, [only]) => (*only).to_owned(),
        (None, _) if known.is_empty() || known.contains(&"default") => "default".to_owned(),
        (None, _) => agent.refuse(
            format!("`{name}` names no model, and none is called `default`"),
            format!("add `model:` with one of: {}", known.join(", ")),
        )?,
    };
    models.get(&entry).cloned()
}

fn remote(
    name: &str,
    description: String,
    at: Cursor<'_>,
    keys: &AgentKeys<'_>,
) -> Option<RemoteAgent> {
    let own = [keys.description, keys.a2a, keys.headers, keys.timeout].map(|field| field.key);
    at.check_keys(|key| {
        let is_for_a_model = AgentKeys::section().names().contains(&key) && !own.contains(&key);
        let is_set = at.node.get(key).is_some_and(|node| !is_left_out(at.to(node)));
        (is_for_a_model && is_set).then(|| {
            (format!("a remote agent has no `{key}`"), "set that where the agent runs".into())
        })
    });
    let url = keys.a2a.in_server().read(server_url);
    let headers = server_headers(keys.headers.in_server());
    let timeout = keys.timeout.read(duration);
    Some(RemoteAgent { name: name.to_owned(), description, url: url?, headers, timeout })
}
