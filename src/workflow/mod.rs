//! What a workflow file declares, once it has been checked. `load/` makes these types from files.

mod action;
mod agent;
mod built_in_tools;
mod cases;
mod fact;
mod flow;
mod inputs;
mod limits;
mod load;
mod magentic;
mod mcp;
mod model;
mod prompts;
mod provider;
#[cfg(any(feature = "a2a", feature = "mcp-server"))]
mod reach;
mod remote;
mod tool;
mod tree;
mod yaml;

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use crate::model::Embedder;
pub(crate) use crate::model::Schema;
pub(crate) use crate::template::{Template, TemplateContext};
pub(crate) use action::{ActionTemplate, CommandTemplate, HttpTemplate};
pub(crate) use agent::{Agent, Grounding, Speaker};
pub(crate) use built_in_tools::{BuiltInTool, FileOperation, MemoryOperation, Shell};
pub(crate) use cases::Case;
pub(crate) use fact::FactRule;
pub(crate) use flow::{Flow, Loop, LoopBody, Step, Work};
pub(crate) use inputs::Inputs;
pub(crate) use limits::Limits;
pub(crate) use load::{
    Environment, Loaded, SecretRules, Sources, Used, check, json_schema, load, load_cases,
    load_text, parse_dotenv,
};
pub(crate) use magentic::{Gather, LEDGER_FIELDS, MAGENTIC_NAMES, Magentic};
pub(crate) use mcp::{McpServer, McpTransport};
pub(crate) use model::{Model, ToolCalls};
pub(crate) use prompts::{Prompt, Prompts};
pub(crate) use provider::{AfterRule, Edit, Listed, Provider};
pub(crate) use remote::RemoteAgent;
pub(crate) use tool::{Exposure, Lookup, LookupRow, Tool, ToolKind};
pub(crate) use tree::{Strand, Tree};

pub(crate) struct Workflow {
    pub name: String,
    pub description: Option<String>,
    pub task: Option<Template>,
    pub attach: Vec<Template>,
    pub inputs: Inputs,
    pub agents: IndexMap<String, Speaker>,
    pub tools: IndexMap<String, Tool>,
    pub mcp_servers: IndexMap<String, McpServer>,
    pub state: IndexMap<String, Schema>,
    pub context: IndexMap<String, Provider>,
    pub flow: Flow,
    pub answer: Option<Tree>,
    pub fail_when: Option<Template>,
    /// The built-in prompts, with the workflow's replacements.
    pub prompts: Prompts,
    pub limits: Limits,
    /// The top-level names that the author's templates read.
    names_read: BTreeSet<String>,
}

impl Workflow {
    /// Whether a run has nothing to work on unless it is given a task.
    pub fn lacks_task(&self) -> bool {
        self.flow.needs_task()
            && self.task.as_ref().is_none_or(|task| task.source().trim().is_empty())
    }

    pub fn uses_task(&self) -> bool {
        self.flow.needs_task() || self.reads("task")
    }

    pub fn attaches_pictures(&self) -> bool {
        let mut steps = self.flow.steps().iter().flat_map(Step::with_inner);
        !self.attach.is_empty() || steps.any(|step| step.attach.iter().flatten().next().is_some())
    }

    /// Here, or in a workflow that it includes.
    pub fn built_in_tools(&self) -> impl Iterator<Item = &BuiltInTool> {
        let tools = self.with_included().into_iter().flat_map(|workflow| workflow.tools.values());
        tools.filter_map(|tool| tool.kind.built_in())
    }

    pub fn has_memory(&self) -> bool {
        self.built_in_tools().any(|tool| matches!(tool, BuiltInTool::Memory { .. }))
    }

    pub fn step_ids(&self) -> impl Iterator<Item = &str> {
        self.flow.steps().iter().flat_map(Step::with_inner).filter_map(|step| step.id.as_deref())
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

    /// Whether any template that the author wrote in this file reads this top-level name.
    pub fn reads(&self, name: &str) -> bool {
        self.names_read.contains(name)
    }

    /// This workflow and every one that it includes.
    pub fn with_included(&self) -> Vec<&Self> {
        let included = self.tools.values().flat_map(|tool| match &tool.kind {
            ToolKind::Workflow(included) => included.with_included(),
            _ => Vec::new(),
        });
        std::iter::once(self).chain(included).collect()
    }

    /// The agents that its flow may come to, at any depth, and as one another's tools.
    pub fn agents_in_flow(&self) -> impl Iterator<Item = &String> {
        let steps = self.flow.steps().iter().flat_map(Step::with_inner);
        let mut reached: IndexSet<_> = self.flow.agents().into_iter().collect();
        reached.extend(steps.flat_map(|step| self.agents_of(step)));
        self.with_delegates(reached).into_iter()
    }

    /// These agents, and all that they reach as tools.
    pub fn with_delegates<'w>(&'w self, mut reached: IndexSet<&'w String>) -> IndexSet<&'w String> {
        let mut position = 0;
        while let Some(name) = reached.get_index(position).copied() {
            reached.extend(self.delegates_of(name));
            position += 1;
        }
        reached
    }

    /// The agents that a step may call itself, and not through an inner step.
    pub fn agents_of<'w>(&'w self, step: &'w Step) -> Vec<&'w String> {
        match &step.work {
            Work::Flow(flow) => flow.agents(),
            Work::Route(_) => self.agents.keys().collect(),
            Work::Tool { name, .. } => self.agent_as_tool(name).map(|_| name).into_iter().collect(),
            Work::Parallel(_) | Work::Set(_) | Work::Stop(_) => Vec::new(),
        }
    }

    /// A tool or an MCP server goes before an agent of the same name.
    pub fn agent_as_tool(&self, key: &str) -> Option<&Speaker> {
        let is_taken = self.tools_at(key).next().is_some() || self.mcp_servers.contains_key(key);
        self.agents.get(key).filter(|_| !is_taken)
    }

    /// The agents that are written among the tools of `name`.
    pub fn delegates_of(&self, name: &str) -> impl Iterator<Item = &String> + use<'_> {
        let agent = self.agents.get(name).and_then(Speaker::local);
        let tools =
            agent.into_iter().flat_map(|agent| agent.tools.iter().chain(&agent.provided_tools));
        tools.filter(|key| self.agent_as_tool(key).is_some())
    }

    /// The tool that `key` names, or each tool of that set.
    pub fn tools_at<'k>(
        &self,
        key: &'k str,
    ) -> impl Iterator<Item = (&String, &Tool)> + use<'_, 'k> {
        self.tools.iter().filter(move |(name, _)| {
            name.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    /// For each `search` tool, of included workflows too, its embedder if it has one.
    pub fn embedders(&self) -> Vec<Option<&Embedder>> {
        let tools = self.with_included().into_iter().flat_map(|one| one.tools.values());
        let embedders = tools.filter_map(|tool| match tool.kind.built_in()? {
            BuiltInTool::Search { embedder, .. } => Some(embedder.as_deref()),
            _ => None,
        });
        embedders.collect()
    }

    /// Each model that an agent uses, once. Those of included workflows count too.
    pub fn models(&self) -> Vec<&Arc<Model>> {
        let mut models: Vec<_> = self.local_agents().flat_map(|agent| &agent.models).collect();
        for tool in self.tools.values() {
            if let ToolKind::Workflow(included) = &tool.kind {
                models.extend(included.models());
            }
        }
        let mut seen = BTreeSet::new();
        models.retain(|model| seen.insert(model.number));
        models
    }
}
