//! A workflow's `agents`.

use std::path::PathBuf;
use std::sync::Arc;

use super::{FactRule, Model, RemoteAgent, Schema, Template};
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
    /// Each takes over from the one before it. Never empty.
    pub models: Vec<Arc<Model>>,
    pub tools: Vec<String>,
    /// The folders. The tool that loads from them is among `tools`.
    pub skills: Vec<PathBuf>,
    pub context: Vec<String>,
    /// The tools that its providers may add.
    pub(super) provided_tools: Vec<String>,
    pub output_schema: Option<Schema>,
    pub expect: Vec<Template>,
    /// Only the agent's own keys, which go over those of each model.
    pub sampling: Sampling,
    pub grounding: Option<Grounding>,
    pub facts: Vec<FactRule>,
}

/// How closely an answer is held to its sources, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grounding {
    Off,
    Warn,
    Check,
    Cite,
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
}

impl Agent {
    /// Of its own, or from a provider.
    pub fn may_have_tools(&self) -> bool {
        !self.tools.is_empty() || !self.provided_tools.is_empty()
    }

    /// Whether it has `tool`, by that name or with the whole of its set or MCP server.
    pub(super) fn has(&self, tool: &str) -> bool {
        let server = tool.split_once('.').map(|(server, _)| server);
        self.tools
            .iter()
            .chain(&self.provided_tools)
            .any(|own| own == tool || Some(own.as_str()) == server)
    }
}
