//! The tools that come with runner: each has parameters and a description of its own.

use std::path::PathBuf;
use std::time::Duration;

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
    Shell(Shell),
    Fetch {
        hosts: Vec<Template>,
    },
    /// One of the set that is called `name`.
    Memory {
        name: String,
        file: Option<Template>,
        operation: MemoryOperation,
    },
    /// An agent's own tool, which loads its skills.
    Skills {
        folders: Vec<PathBuf>,
    },
}

pub(crate) struct Shell {
    pub root: Option<Template>,
    pub write: bool,
    pub network: bool,
    pub sandbox: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MemoryOperation {
    Remember,
    Recall,
    Forget,
}

impl MemoryOperation {
    pub const ALL: [Self; 3] = [Self::Remember, Self::Recall, Self::Forget];

    pub fn name(self) -> &'static str {
        match self {
            Self::Remember => "remember",
            Self::Recall => "recall",
            Self::Forget => "forget",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileOperation {
    List,
    Grep,
    Read,
    Edit,
    Write,
    Locate,
    Revert,
}

impl FileOperation {
    pub fn name(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Grep => "grep",
            Self::Read => "read",
            Self::Edit => "edit",
            Self::Write => "write",
            Self::Locate => "locate",
            Self::Revert => "revert",
        }
    }

    pub fn changes_files(self) -> bool {
        matches!(self, Self::Edit | Self::Write | Self::Revert)
    }
}

impl BuiltInTool {
    pub fn gives_documents(&self) -> bool {
        matches!(
            self,
            Self::Search { .. }
                | Self::Fetch { .. }
                | Self::Files { operation: FileOperation::Read, .. }
        )
    }

    /// As the `tool_description` prompt knows it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Search { .. } => "search",
            Self::Sql { .. } => "sql",
            Self::Files { operation, .. } => operation.name(),
            Self::Shell(_) => "shell",
            Self::Fetch { .. } => "fetch",
            Self::Memory { operation, .. } => operation.name(),
            Self::Skills { .. } => "skills",
        }
    }

    pub fn only_reads(&self) -> bool {
        match self {
            Self::Files { operation, .. } => !operation.changes_files(),
            Self::Shell(shell) => shell.sandbox && !shell.write && !shell.network,
            Self::Memory { operation, .. } => *operation == MemoryOperation::Recall,
            Self::Search { .. } | Self::Sql { .. } | Self::Fetch { .. } | Self::Skills { .. } => {
                true
            }
        }
    }

    /// Where that is less than any other tool's.
    pub(super) fn default_timeout(&self) -> Option<Duration> {
        match self {
            Self::Shell(_) => Some(Duration::from_secs(60)),
            Self::Fetch { .. } => Some(Duration::from_secs(30)),
            _ => None,
        }
    }

    pub(super) fn parameters(&self) -> Value {
        let folder = ("path", json!({"type": "string", "default": "."}));
        let start = ("from_line", json!({"type": "integer", "default": 1}));
        let (required, optional): (&[&str], _) = match self {
            Self::Search { .. } | Self::Sql { .. } => (&["query"], vec![]),
            Self::Files { operation, .. } => match operation {
                FileOperation::List => (&[], vec![folder]),
                FileOperation::Grep => (&["pattern"], vec![folder]),
                FileOperation::Read => (&["path"], vec![start]),
                FileOperation::Edit => (&["path", "old", "new"], vec![]),
                FileOperation::Write => (&["path", "content"], vec![]),
                FileOperation::Locate => (&["trace"], vec![]),
                FileOperation::Revert => (&[], vec![]),
            },
            Self::Shell(_) => (&["script"], vec![]),
            Self::Fetch { .. } => (&["url"], vec![start]),
            Self::Memory { operation: MemoryOperation::Recall, .. } => (&["query"], vec![]),
            Self::Memory { .. } => (&["text"], vec![]),
            Self::Skills { .. } => {
                (&["name"], vec![("file", json!({"type": "string", "default": "SKILL.md"})), start])
            }
        };
        let texts = required.iter().map(|name| (*name, json!({"type": "string"})));
        json!({"type": "object", "properties": Value::from_iter(texts.chain(optional)), "required": required})
    }

    pub(super) fn templates(&self) -> Vec<&Template> {
        match self {
            Self::Search { root, .. } | Self::Shell(Shell { root, .. }) => root.iter().collect(),
            Self::Files { root, protect, .. } => root.iter().chain(protect).collect(),
            Self::Sql { files, .. } => files.iter().collect(),
            Self::Fetch { hosts } => hosts.iter().collect(),
            Self::Memory { file, .. } => file.iter().collect(),
            Self::Skills { .. } => Vec::new(),
        }
    }
}
