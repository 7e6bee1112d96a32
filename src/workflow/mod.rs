//! From a workflow's sources to a checked [`Workflow`]. Every mistake that can be known without a
//! model is found here, in one pass, and shown in place.

mod action;
mod agent;
mod cases;
mod csv;
mod diagnostic;
mod engine;
mod fields;
mod flow;
mod growth;
mod inputs;
mod keys;
mod limits;
mod loader;
mod magentic;
mod mcp;
mod model;
mod overrides;
mod prompts;
mod provider;
mod reader;
mod remote;
mod schema;
mod secrets;
mod source;
mod splice;
mod template;
mod tool;
mod tree;
mod variables;
mod yaml;

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Value, json};

pub(crate) use action::Action;
pub(crate) use agent::{Agent, Speaker};
pub(crate) use cases::Case;
pub(crate) use engine::TemplateContext;
pub(crate) use flow::{Flow, Loop, LoopBody, Step, Work};
pub(crate) use inputs::Inputs;
pub(crate) use keys::json_schema;
pub(crate) use limits::Limits;
pub(crate) use loader::{Loaded, Sources, Used, check, load, load_cases};
pub(crate) use magentic::{FactRule, Gather, LEDGER_FIELDS, MAGENTIC_NAMES, Magentic};
pub(crate) use mcp::{McpServer, McpTransport};
pub(crate) use model::Model;
pub(crate) use prompts::{Prompt, Prompts, built_in_files};
pub(crate) use provider::{Edit, Listed, Provider};
use reader::At;
pub(crate) use remote::RemoteAgent;
pub(crate) use schema::Schema;
pub(crate) use secrets::SecretRules;
pub(crate) use template::Template;
pub(crate) use tool::{Lookup, Tool, ToolKind};
pub(crate) use tree::{Strand, Tree};
pub(crate) use variables::{Environment, parse_dotenv};

pub(crate) struct Workflow {
    pub name: String,
    pub description: Option<String>,
    pub task: Option<Template>,
    pub inputs: Inputs,
    pub agents: IndexMap<String, Speaker>,
    pub tools: IndexMap<String, Tool>,
    pub mcp_servers: IndexMap<String, McpServer>,
    pub state: IndexMap<String, Schema>,
    pub context: IndexMap<String, Provider>,
    pub flow: Flow,
    pub answer: Option<Template>,
    pub fail_when: Option<Template>,
    /// The built-in prompts, with the workflow's replacements.
    pub prompts: Prompts,
    pub limits: Limits,
}

type Models = IndexMap<String, Arc<Model>>;

impl Workflow {
    /// Whether a run has nothing to work on unless it is given a task.
    pub fn lacks_task(&self) -> bool {
        self.flow.needs_task()
            && self.task.as_ref().is_none_or(|task| task.source().trim().is_empty())
    }

    pub fn local_agents(&self) -> impl Iterator<Item = &Agent> {
        self.agents.values().filter_map(Speaker::local)
    }

    /// The task and the inputs, as the JSON Schema of a tool's parameters.
    pub fn parameters(&self) -> Value {
        let mut properties = json!({"task": {"type": "string"}});
        let mut required: Vec<&str> = self.lacks_task().then_some("task").into_iter().collect();
        for (name, schema) in self.inputs.schemas() {
            properties[name] = schema.nested_at(&format!("/properties/{name}"));
            required.extend(schema.default().is_none().then_some(name.as_str()));
        }
        json!({"type": "object", "properties": properties, "required": required})
    }

    /// The models of included workflows count too.
    pub fn one_agent_for_each_model(&self) -> Vec<&Agent> {
        let included = self.tools.values().flat_map(|tool| match &tool.kind {
            ToolKind::Workflow(workflow) => workflow.one_agent_for_each_model(),
            _ => Vec::new(),
        });
        let mut seen = std::collections::BTreeSet::new();
        self.local_agents()
            .chain(included)
            .filter(|agent| seen.insert(agent.model.number))
            .collect()
    }

    /// `inherited` are the models of the workflow that includes this one.
    fn read(root: At<'_>, default_name: &str, inherited: Option<&Models>) -> Option<Self> {
        let fields = root.section(&keys::WORKFLOW)?;
        if let Some(at) = fields.get("version").filter(|at| at.count().is_some_and(|v| v != 1)) {
            at.report("this runner reads only version 1", "upgrade runner, or write `version: 1`");
        }
        let models = Model::read_all(root, fields.get("models"), inherited);
        let state = fields.entries("state", |_, at| at.schema_with_default());
        let context = fields.entries("context", |_, at| Provider::read(at, &state));
        let agents =
            fields.entries("agents", |name, at| Speaker::read(name, at, &models, &context));
        let replaced = fields.read("prompts", Prompts::read).unwrap_or_default();
        Some(Self {
            name: fields.read("name", At::text).unwrap_or_else(|| default_name.to_owned()),
            description: fields.read("description", At::text),
            task: fields.read("task", |at| at.prose(&[])),
            inputs: fields.read("inputs", Inputs::read).unwrap_or_default(),
            tools: fields.read("tools", |at| Tool::read_all(at, &models)).unwrap_or_default(),
            mcp_servers: fields.read("mcp_servers", McpServer::read_all).unwrap_or_default(),
            answer: fields.read("answer", |at| at.prose(&["answer"])),
            fail_when: fields.read("fail_when", |at| at.condition(&["answer"])),
            prompts: replaced.over(&root.file.loader.built_in_prompts()),
            limits: fields.read("limits", Limits::read).unwrap_or_default(),
            flow: Flow::read(fields.need("flow")?, &agents)?,
            agents,
            state,
            context,
        })
    }
}
