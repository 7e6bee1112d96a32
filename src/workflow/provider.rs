//! A workflow's `context` providers, and the `state` that they keep.

use indexmap::IndexMap;

use super::{FactRule, Template, Tree};
use crate::model::Role;

pub(crate) struct Provider {
    pub when: Option<Template>,
    pub add: Option<Edit>,
    pub replace: Option<Edit>,
    pub after: Vec<AfterRule>,
}

/// The parts of a request that a provider names.
pub(crate) struct Edit {
    pub instructions: Option<Template>,
    pub messages: Option<Listed<(Role, Template)>>,
    pub tools: Option<Listed<String>>,
    /// Empty under `replace`.
    pub facts: Vec<FactRule>,
}

pub(crate) enum Listed<T> {
    Written(Vec<T>),
    /// One expression that gives the list.
    Computed(Template),
}

pub(crate) struct AfterRule {
    /// Follows this tool's success; without one, a turn's.
    pub tool: Option<String>,
    pub when: Option<Template>,
    pub set: IndexMap<String, Tree>,
    pub append: IndexMap<String, Tree>,
}

impl Provider {
    pub(super) fn written_tools(&self) -> impl Iterator<Item = &String> {
        self.tool_lists().flat_map(|list| match list {
            Listed::Written(tools) => &tools[..],
            Listed::Computed(_) => &[],
        })
    }

    /// Whether it may offer tools that are only known during a run.
    pub(super) fn computes_tools(&self) -> bool {
        self.tool_lists().any(|list| matches!(list, Listed::Computed(_)))
    }

    pub(super) fn templates(&self) -> Vec<&Template> {
        let mut templates = Vec::from_iter(&self.when);
        for Edit { instructions, messages, tools, facts } in self.add.iter().chain(&self.replace) {
            templates.extend(instructions);
            match messages {
                Some(Listed::Written(messages)) => {
                    templates.extend(messages.iter().map(|(_, content)| content))
                }
                Some(Listed::Computed(list)) => templates.push(list),
                None => {}
            }
            if let Some(Listed::Computed(list)) = tools {
                templates.push(list);
            }
            templates.extend(facts.iter().flat_map(|fact| &fact.when));
        }
        for AfterRule { tool: _, when, set, append } in &self.after {
            templates.extend(when);
            templates.extend(set.values().chain(append.values()).flat_map(Tree::templates));
        }
        templates
    }

    fn tool_lists(&self) -> impl Iterator<Item = &Listed<String>> {
        self.add.iter().chain(&self.replace).filter_map(|edit| edit.tools.as_ref())
    }
}
