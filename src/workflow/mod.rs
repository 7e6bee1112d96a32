//! From a workflow's sources to a checked [`Workflow`]. Every mistake that can be known without a
//! model is found here, in one pass, and shown in place.

mod agent;
mod diagnostic;
mod engine;
mod fields;
mod flow;
mod inputs;
mod limits;
mod loader;
mod magentic;
mod model;
mod overrides;
mod prompts;
mod reader;
mod schema;
mod secrets;
mod source;
mod splice;
mod template;
mod tool;
mod variables;
mod yaml;

use std::sync::Arc;

use indexmap::IndexMap;

pub(crate) use agent::Agent;
pub(crate) use engine::Names;
pub(crate) use flow::Flow;
pub(crate) use inputs::Inputs;
pub(crate) use limits::Limits;
pub(crate) use loader::{Loaded, Sources, load};
pub(crate) use magentic::{FactRule, Gather, LEDGER_FIELDS, Magentic};
pub(crate) use model::Model;
pub(crate) use prompts::{Prompt, Prompts, built_in_files};
pub(crate) use schema::Schema;
pub(crate) use secrets::SecretRules;
pub(crate) use source::decode;
pub(crate) use template::Template;
pub(crate) use tool::{Lookup, Tool, ToolKind};
pub(crate) use variables::{Environment, parse_dotenv};

use reader::At;

pub(crate) struct Workflow {
    pub name: String,
    pub task: Option<Template>,
    pub inputs: Inputs,
    pub agents: IndexMap<String, Agent>,
    pub tools: IndexMap<String, Tool>,
    pub flow: Flow,
    /// The built-in prompts, with the workflow's replacements.
    pub prompts: Prompts,
    pub limits: Limits,
}

type Models = IndexMap<String, Arc<Model>>;

const KEYS: &[&str] = &[
    "version",
    "name",
    "description",
    "task",
    "inputs",
    "models",
    "agents",
    "tools",
    "flow",
    "prompts",
    "secrets",
    "limits",
];

impl Workflow {
    /// Whether a run has nothing to work on unless it is given a task.
    pub fn lacks_task(&self) -> bool {
        self.task.as_ref().is_none_or(|task| task.source().trim().is_empty())
    }

    fn read(root: At<'_>, default_name: &str) -> Option<Self> {
        let fields = root.fields(KEYS)?;
        if let Some(at) = fields.get("version").filter(|at| at.count().is_some_and(|v| v != 1)) {
            at.report("this runner reads only version 1", "upgrade runner, or write `version: 1`");
        }
        fields.read("description", At::text);
        let name = fields.read("name", At::text).unwrap_or_else(|| default_name.to_owned());
        let task = fields.read("task", |at| at.prose(&[]));
        let inputs = fields.read("inputs", Inputs::read).unwrap_or_default();
        let models = Model::read_all(root, fields.get("models"));
        let tools = fields.read("tools", Tool::read_all).unwrap_or_default();
        let agents = fields.entries("agents", |name, at| Agent::read(name, at, &models));
        let limits = fields.read("limits", Limits::read).unwrap_or_default();
        let replaced = fields.read("prompts", Prompts::read).unwrap_or_default();
        let prompts = replaced.over(&root.file.loader.built_in_prompts());
        let flow = Flow::read(fields.need("flow")?, &agents)?;
        Some(Self { name, task, inputs, agents, tools, flow, prompts, limits })
    }
}
