//! The tools that come with runner: `search`, `sql` and the set of `files`.

use serde_json::{Value, json};

use super::Template;
use crate::model::Embedder;
use crate::text::csv::TableSettings;

pub(crate) enum BuiltInTool {
    Search {
        root: Option<Template>,
        top: usize,
        embedder: Option<Box<Embedder>>,
    },
    Sql {
        files: Vec<Template>,
        settings: TableSettings,
    },
    /// One of a set. `keeps_markup` holds if the set can change files, as HTML is then source code.
    Files {
        root: Option<Template>,
        operation: FileOperation,
        keeps_markup: bool,
        protect: Vec<Template>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileOperation {
    List,
    Grep,
    Read,
    Edit,
    Write,
}

impl FileOperation {
    pub fn name(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Grep => "grep",
            Self::Read => "read",
            Self::Edit => "edit",
            Self::Write => "write",
        }
    }

    pub fn changes_files(self) -> bool {
        matches!(self, Self::Edit | Self::Write)
    }
}

impl BuiltInTool {
    /// As the `tool_description` prompt knows it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Search { .. } => "search",
            Self::Sql { .. } => "sql",
            Self::Files { operation, .. } => operation.name(),
        }
    }

    pub fn only_reads(&self) -> bool {
        !matches!(self, Self::Files { operation, .. } if operation.changes_files())
    }

    pub(super) fn parameters(&self) -> Value {
        let folder = ("path", json!({"type": "string", "default": "."}));
        let start = ("from_line", json!({"type": "integer", "default": 1}));
        let (required, optional): (&[&str], _) = match self {
            Self::Search { .. } | Self::Sql { .. } => (&["query"], None),
            Self::Files { operation, .. } => match operation {
                FileOperation::List => (&[], Some(folder)),
                FileOperation::Grep => (&["pattern"], Some(folder)),
                FileOperation::Read => (&["path"], Some(start)),
                FileOperation::Edit => (&["path", "old", "new"], None),
                FileOperation::Write => (&["path", "content"], None),
            },
        };
        let texts = required.iter().map(|name| (*name, json!({"type": "string"})));
        json!({"type": "object", "properties": Value::from_iter(texts.chain(optional)), "required": required})
    }

    pub(super) fn templates(&self) -> Vec<&Template> {
        match self {
            Self::Search { root, .. } => root.iter().collect(),
            Self::Files { root, protect, .. } => root.iter().chain(protect).collect(),
            Self::Sql { files, .. } => files.iter().collect(),
        }
    }
}
