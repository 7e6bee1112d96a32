//! A workflow's `tools`.

use std::ops::Range;
use std::time::Duration;

use super::{ActionTemplate, BuiltInTool, Schema, Template, Tree, Workflow};
use crate::model::ToolSpec;
use crate::text::phrases::Searched;

pub(crate) struct Tool {
    pub spec: ToolSpec,
    pub parameters: Option<Schema>,
    /// The arguments whose values must occur in a source, if the author has listed them.
    pub given: Option<Vec<String>>,
    pub read_only: Option<bool>,
    pub timeout: Option<Duration>,
    pub needs_approval: bool,
    pub kind: ToolKind,
    pub exposure_to_agents: Exposure,
    pub exposure_to_steps: Exposure,
}

/// What the author has left to others in a call of a tool.
#[derive(Default)]
pub(crate) struct Exposure {
    /// A model chooses the file that is written.
    pub path: bool,
    /// A model writes the query.
    pub query: bool,
    /// The positions in a command's `argv` of the text that the author has not written.
    pub words: Vec<usize>,
}

pub(crate) enum ToolKind {
    Template(Template),
    Lookup(Lookup),
    Ask { question: Template, each: Option<Tree> },
    Workflow(Box<Workflow>),
    Action(Box<ActionTemplate>),
}

impl Tool {
    /// Whether a call may change something outside the run.
    pub fn may_act(&self) -> bool {
        self.read_only.map_or_else(|| self.kind.may_act(), |read_only| !read_only)
    }
}

impl ToolKind {
    pub fn built_in(&self) -> Option<&BuiltInTool> {
        if let Self::Action(action) = self { action.built_in() } else { None }
    }

    pub fn may_act(&self) -> bool {
        match self {
            Self::Template(_) | Self::Lookup(_) | Self::Ask { .. } => false,
            Self::Workflow(workflow) => {
                !workflow.mcp_servers.is_empty() || workflow.tools.values().any(Tool::may_act)
            }
            Self::Action(action) => match &**action {
                ActionTemplate::Command(_) => true,
                ActionTemplate::Http(http) => !matches!(&*http.method, "GET" | "HEAD"),
                other => other.changes_files(),
            },
        }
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

impl Lookup {
    /// The first row that `key` names, apart from one whose match is only part of a longer match.
    pub fn row_for(&self, key: &str) -> Option<&LookupRow> {
        let is_name = is_one_name(key);
        let key = Searched::new(key.trim());
        let found = self.rows.iter().flat_map(|row| row.places_in(&key).map(move |at| (row, at)));
        // The end of a name is often another's name, as `Guinea` is in `Papua New Guinea`.
        let found: Vec<_> = found.collect();
        if is_name && found.iter().all(|(_, place)| place.start > 0) {
            return None;
        }
        let is_outdone = |place: &Range<usize>| {
            let overlaps =
                |other: &Range<usize>| other.start < place.end && place.start < other.end;
            found.iter().any(|(_, other)| overlaps(other) && other.len() > place.len())
        };
        found.iter().find(|(_, place)| !is_outdone(place)).map(|(row, _)| *row)
    }
}

/// Whether `text` is only capitalised words, with no article before them.
fn is_one_name(text: &str) -> bool {
    let is_capitalised = |word: &str| {
        word.strip_prefix(char::is_uppercase)
            .is_some_and(|rest| !rest.is_empty() && rest.chars().all(char::is_lowercase))
    };
    !text.trim_start().starts_with("The ") && text.split_whitespace().all(is_capitalised)
}

impl LookupRow {
    /// Whether `text` has one of the row's matches.
    pub fn is_in(&self, text: &str) -> bool {
        self.places_in(&Searched::new(text)).next().is_some()
    }

    fn places_in(&self, text: &Searched) -> impl Iterator<Item = Range<usize>> {
        self.matches.iter().flat_map(|phrase| text.places(phrase))
    }
}
