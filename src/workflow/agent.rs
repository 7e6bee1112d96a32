//! A workflow's `agents`.

use std::sync::Arc;

use indexmap::IndexMap;

use super::fields::Fields;
use super::keys;
use super::magentic::MAGENTIC_NAMES;
use super::model::read_sampling;
use super::reader::At;
use super::{Model, Models, Provider, RemoteAgent, Schema, Template};
use crate::model::Sampling;

/// Whoever can take a turn.
pub(crate) enum Speaker {
    Local(Box<Agent>),
    Remote(Box<RemoteAgent>),
}

/// An agent that runner itself plays, on a model.
pub(crate) struct Agent {
    pub name: String,
    pub description: String,
    pub instructions: Option<Template>,
    pub model: Arc<Model>,
    pub tools: Vec<String>,
    pub context: Vec<String>,
    /// The tools that its providers may add.
    provided_tools: Vec<String>,
    pub output_schema: Option<Schema>,
    pub expect: Vec<Template>,
    /// The agent's own keys over its model's.
    pub sampling: Sampling,
}

impl Speaker {
    pub fn local(&self) -> Option<&Agent> {
        match self {
            Self::Local(agent) => Some(agent),
            Self::Remote(_) => None,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Local(agent) => &agent.name,
            Self::Remote(agent) => &agent.name,
        }
    }

    pub fn description(&self) -> &str {
        match self {
            Self::Local(agent) => &agent.description,
            Self::Remote(agent) => &agent.description,
        }
    }

    pub(super) fn read(
        name: &str,
        at: At<'_>,
        models: &Models,
        providers: &IndexMap<String, Provider>,
    ) -> Option<Self> {
        let fields = at.section(&keys::AGENT)?;
        let description = fields.read("description", At::text).unwrap_or_default().trim().into();
        if fields.get("a2a").is_some() {
            return Some(Self::Remote(RemoteAgent::read(name, description, &fields)?.into()));
        }
        fields.only_with("headers", "a2a");
        fields.only_with("timeout", "a2a");
        Some(Self::Local(Agent::read(name, description, &fields, models, providers)?.into()))
    }
}

impl Agent {
    /// Whether it has `tool`, by that name or with the whole of its MCP server.
    pub(super) fn has(&self, tool: &str) -> bool {
        let server = tool.split_once('.').map(|(server, _)| server);
        self.tools
            .iter()
            .chain(&self.provided_tools)
            .any(|own| own == tool || Some(own.as_str()) == server)
    }

    fn read(
        name: &str,
        description: String,
        fields: &Fields<'_>,
        models: &Models,
        providers: &IndexMap<String, Provider>,
    ) -> Option<Self> {
        let at = fields.at;
        let instructions = fields.read("instructions", |at| at.prose(&[]));
        let tools = fields.list("tools", At::tools);
        let context = fields
            .list("context", |at| at.name_among("context provider", &at.file.declared("context")));
        let own_providers = context.iter().filter_map(|name| providers.get(name));
        let provided_tools = own_providers.flat_map(Provider::written_tools).cloned().collect();
        let output_schema = fields.read("output_schema", At::schema);
        let expect =
            fields.list("expect", |at| at.condition(&[&["answer"], MAGENTIC_NAMES].concat()));
        let sampling = read_sampling(fields);

        let mut known = at.file.declared("models");
        if known.is_empty() {
            known.extend(models.keys().map(String::as_str));
        }
        let entry = match (fields.get("model"), &known[..]) {
            (Some(at), _) => at.name_among("model", &known)?,
            (None, [only]) => (*only).to_owned(),
            (None, _) if known.is_empty() || known.contains(&"default") => "default".to_owned(),
            (None, _) => at.refuse(
                format!("`{name}` names no model, and none is called `default`"),
                format!("add `model:` with one of: {}", known.join(", ")),
            )?,
        };
        let model = models.get(&entry)?.clone();
        let sampling = sampling.over(&model.sampling);
        Some(Self {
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
        })
    }
}
