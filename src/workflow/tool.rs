//! A workflow's `tools`.

use std::time::Duration;

use super::{ActionTemplate, BuiltInTool, Schema, Template, Tree, Workflow};
use crate::model::ToolSpec;
use crate::text::names;

pub(crate) struct Tool {
    pub spec: ToolSpec,
    pub parameters: Option<Schema>,
    /// The arguments whose values must occur in a source.
    pub given: Vec<String>,
    pub timeout: Option<Duration>,
    pub needs_approval: bool,
    pub kind: ToolKind,
}

pub(crate) enum ToolKind {
    Template(Template),
    Lookup(Lookup),
    Ask { question: Template, each: Option<Tree> },
    Workflow(Box<Workflow>),
    Action(Box<ActionTemplate>),
}

impl ToolKind {
    pub fn built_in(&self) -> Option<&BuiltInTool> {
        if let Self::Action(action) = self { action.built_in() } else { None }
    }

    /// The templates that a call renders. An included workflow sees only its arguments.
    pub fn templates(&self) -> Vec<&Template> {
        match self {
            Self::Template(template) => vec![template],
            Self::Lookup(Lookup { key, rows, otherwise }) => {
                rows.iter().map(|row| &row.result).chain([key]).chain(otherwise).collect()
            }
            Self::Ask { question, each } => {
                each.iter().flat_map(Tree::templates).chain([question]).collect()
            }
            Self::Workflow(_) => Vec::new(),
            Self::Action(action) => action.templates(),
        }
    }
}

pub(crate) struct Lookup {
    pub key: Template,
    pub rows: Vec<LookupRow>,
    pub otherwise: Option<Template>,
}

pub(crate) struct LookupRow {
    /// Folded, as the key will be.
    pub(super) matches: Vec<String>,
    pub result: Template,
}

impl LookupRow {
    /// Whether `text` contains one of the row's matches.
    pub fn is_in(&self, text: &str) -> bool {
        let text = names::fold(text);
        self.matches.iter().any(|word| text.contains(word))
    }
}
