//! `agents`.

use std::sync::Arc;

use indexmap::IndexMap;

use super::models::{self, Models};
use super::tools::tool_or_server;
use super::transport::{server_headers, server_url};
use super::{facts, skills};
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::Field;
use crate::workflow::load::keys::{AgentKeys, GROUNDINGS, Keys};
use crate::workflow::load::scalars::{choice, distinct_names, duration, name_among, text};
use crate::workflow::load::schemas::schema;
use crate::workflow::load::substitute::is_left_out;
use crate::workflow::load::templates::{condition, prose};
use crate::workflow::{Agent, Grounding, MAGENTIC_NAMES, Model, Provider, RemoteAgent, Speaker};

pub(super) type Agents = IndexMap<String, Speaker>;

pub(super) fn read(
    name: &str,
    at: NodeCursor<'_>,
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
    Some(Speaker::Local(Box::new(local(name, description, at, &keys, models, providers)?)))
}

fn local(
    name: &str,
    description: String,
    at: NodeCursor<'_>,
    keys: &AgentKeys<'_>,
    models: &Models,
    providers: &IndexMap<String, Provider>,
) -> Option<Agent> {
    let instructions = keys.instructions.read(|at| prose(at, &[]));
    let (mut tools, skills) = (keys.tools.list(tool_or_server), keys.skills.list(skills::folder));
    tools.extend((!skills.is_empty()).then(|| skills::tool_key(name)));
    let declared = at.file.declared("context");
    let context =
        keys.context.list(|at| Some((name_among(at, "context provider", &declared)?, at)));
    let own_providers =
        || context.iter().filter_map(|(name, at)| Some((providers.get(name)?, *at)));
    let provided_tools = own_providers().flat_map(|(provider, _)| provider.written_tools());
    let mut agent = Agent {
        name: name.to_owned(),
        description,
        instructions,
        tools,
        skills,
        context: context.iter().map(|(name, _)| name.clone()).collect(),
        provided_tools: provided_tools.cloned().collect(),
        output_schema: keys.output_schema.read(schema),
        expect: keys.expect.list(|at| condition(at, &[&["answer"], MAGENTIC_NAMES].concat())),
        sampling: models::sampling(&keys.sampling),
        grounding: keys.grounding.read(|at| choice(at, GROUNDINGS)),
        models: models_of(name, at, keys.model, models),
        facts: Vec::new(),
    };

    if let (Some(Grounding::Cite), Some(at)) = (agent.grounding, keys.output_schema.get()) {
        at.report(
            "`grounding: cite` adds quotations to an answer in words",
            "remove `output_schema`, or use `check`",
        );
    }
    let has_any_tool = own_providers().any(|(provider, _)| provider.computes_tools());
    let has_tool = |tool: &str| has_any_tool || agent.has(tool);
    for (provider, listed) in own_providers() {
        for fact in provider.add.iter().flat_map(|edit| &edit.facts) {
            if !has_tool(&fact.tool) {
                facts::report_missing_tool(listed, name, fact);
            }
        }
    }
    agent.facts = facts::of_agent(keys.facts, name, has_tool);
    (!agent.models.is_empty()).then_some(agent)
}

/// The name of a declared agent.
pub(super) fn agent_name(at: NodeCursor<'_>) -> Option<String> {
    name_among(at, "agent", &at.file.declared("agents"))
}

/// Empty only after a mistake has been reported.
fn models_of(
    name: &str,
    agent: NodeCursor<'_>,
    named: Field<'_>,
    models: &Models,
) -> Vec<Arc<Model>> {
    let mut known = agent.file.declared("models");
    if known.is_empty() {
        known.extend(models.keys().map(String::as_str));
    }
    let entries = match (named.get(), &known[..]) {
        (Some(at), _) => {
            if at.list(Some).is_empty() {
                at.report(
                    "there are no models",
                    format!("list one or more of: {}", known.join(", ")),
                );
            }
            distinct_names(at, |at| name_among(at, "model", &known))
        }
        (None, [only]) => vec![(*only).to_owned()],
        (None, _) if known.is_empty() || known.contains(&"default") => vec!["default".to_owned()],
        (None, _) => {
            agent.report(
                format!("`{name}` names no model, and none is called `default`"),
                format!("add `model:` with one of: {}", known.join(", ")),
            );
            Vec::new()
        }
    };
    entries.iter().filter_map(|entry| models.get(entry).cloned()).collect()
}

fn remote(
    name: &str,
    description: String,
    at: NodeCursor<'_>,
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
