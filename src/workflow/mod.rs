//! What a workflow file declares, once it has been checked. `load/` makes these types from files.

mod action;
mod agent;
mod cases;
pub(crate) mod csv;
mod flow;
mod inputs;
mod limits;
mod load;
mod magentic;
mod mcp;
mod model;
mod prompts;
mod provider;
mod remote;
mod tool;
mod tree;
mod yaml;

use indexmap::IndexMap;
use serde_json::{Value, json};

pub(crate) use crate::model::Schema;
pub(crate) use crate::template::{Template, TemplateContext};
pub(crate) use action::{ActionTemplate, CommandTemplate, HttpTemplate};
pub(crate) use agent::{Agent, Speaker};
pub(crate) use cases::Case;
pub(crate) use flow::{Flow, Loop, LoopBody, Step, Work};
pub(crate) use inputs::Inputs;
pub(crate) use limits::Limits;
pub(crate) use load::{
    Environment, Loaded, SecretRules, Sources, Used, check, json_schema, load, load_cases,
    parse_dotenv,
};
pub(crate) use magentic::{FactRule, Gather, LEDGER_FIELDS, MAGENTIC_NAMES, Magentic};
pub(crate) use mcp::{McpServer, McpTransport};
pub(crate) use model::Model;
pub(crate) use prompts::{Prompt, Prompts, built_in_files};
pub(crate) use provider::{AfterRule, Edit, Listed, Provider};
pub(crate) use remote::RemoteAgent;
pub(crate) use tool::{Lookup, LookupRow, Tool, ToolKind};
pub(crate) use tree::{Strand, Tree};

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
}
