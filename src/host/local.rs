//! The tool calls that work on this machine's files.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::WriteGuard;
use crate::model::Embedder;
use crate::text::csv::TableSettings;
use crate::text::diff;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(crate) enum LocalAction {
    /// Reads a picture for the task.
    Attach {
        path: String,
    },
    ReadFile {
        root: String,
        path: String,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        drops_markup: bool,
    },
    WriteFile {
        root: String,
        path: String,
        content: String,
        #[serde(skip)]
        guard: WriteGuard,
    },
    EditFile {
        root: String,
        path: String,
        old: String,
        new: String,
        #[serde(skip)]
        guard: WriteGuard,
    },
    ListFiles {
        root: String,
        path: String,
        #[serde(skip)]
        serving: Serving,
    },
    GrepFiles {
        root: String,
        path: String,
        pattern: String,
        keeps_markup: bool,
        #[serde(skip)]
        serving: Serving,
    },
    ReadLines {
        root: String,
        path: String,
        from_line: usize,
        keeps_markup: bool,
        #[serde(skip)]
        serving: Serving,
    },
    Locate {
        root: String,
        trace: String,
        #[serde(skip)]
        protect: Vec<String>,
    },
    /// Puts back the files that this run has changed.
    Revert {
        root: String,
    },
    Remember {
        file: String,
        text: String,
    },
    Recall {
        file: String,
        query: String,
    },
    Forget {
        file: String,
        text: String,
    },
    /// The folders depend on where the workflow lies, so they are not recorded.
    ListSkills {
        #[serde(skip)]
        folders: Vec<PathBuf>,
    },
    ReadSkill {
        #[serde(skip)]
        folders: Vec<PathBuf>,
        name: String,
        file: String,
        from_line: usize,
    },
    Search {
        root: String,
        query: String,
        top: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        embedder: Option<Box<Embedder>>,
    },
    DescribeTables {
        #[serde(flatten)]
        tables: TableFiles,
        question: String,
    },
    Query {
        #[serde(flatten)]
        tables: TableFiles,
        query: String,
        /// The tool's own `timeout`.
        #[serde(skip)]
        time: Option<Duration>,
    },
    /// A model's working, over the results of its tools.
    QueryResults {
        tables: Vec<InlineTable>,
        query: String,
    },
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct InlineTable {
    pub name: String,
    /// The first is the header.
    pub rows: Vec<Vec<String>>,
}

/// How much of a long result is given at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Serving {
    /// For a model, which is told how to get more.
    Portion,
    /// For a step, which cannot ask for more.
    Whole,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct TableFiles {
    pub files: Vec<String>,
    #[serde(flatten)]
    pub settings: TableSettings,
}

impl LocalAction {
    /// The actions that change nothing, by their names in a journal.
    pub const ONLY_READING: [&str; 13] = [
        "attach",
        "read_file",
        "list_files",
        "grep_files",
        "read_lines",
        "locate",
        "recall",
        "list_skills",
        "read_skill",
        "search",
        "describe_tables",
        "query",
        "query_results",
    ];

    pub fn only_reads(&self) -> bool {
        self.changed_file().is_none()
            && !matches!(self, Self::Revert { .. } | Self::Remember { .. } | Self::Forget { .. })
    }

    /// The root and the path of the file that it changes.
    pub fn changed_file(&self) -> Option<(&String, &String)> {
        match self {
            Self::WriteFile { root, path, .. } | Self::EditFile { root, path, .. } => {
                Some((root, path))
            }
            Self::Attach { .. }
            | Self::ReadFile { .. }
            | Self::ListFiles { .. }
            | Self::GrepFiles { .. }
            | Self::ReadLines { .. }
            | Self::Locate { .. }
            | Self::Revert { .. }
            | Self::Remember { .. }
            | Self::Recall { .. }
            | Self::Forget { .. }
            | Self::ListSkills { .. }
            | Self::ReadSkill { .. }
            | Self::Search { .. }
            | Self::DescribeTables { .. }
            | Self::Query { .. }
            | Self::QueryResults { .. } => None,
        }
    }
}

impl fmt::Display for LocalAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| Value::from(text);
        let list = |tables: &TableFiles| Value::from(tables.files.clone());
        match self {
            Self::Attach { path } => write!(f, "attach {}", quoted(path)),
            Self::ReadFile { root, path, .. } | Self::ReadLines { root, path, .. } => {
                write!(f, "read {} in {}", quoted(path), quoted(root))
            }
            Self::WriteFile { root, path, content, .. } => {
                write!(f, "write {} in {}:\n{content}", quoted(path), quoted(root))
            }
            Self::EditFile { root, path, old, new, .. } => {
                write!(f, "edit {} in {}:\n{}", quoted(path), quoted(root), diff(old, new))
            }
            Self::ListFiles { root, path, .. } => {
                write!(f, "list {} in {}", quoted(path), quoted(root))
            }
            Self::GrepFiles { root, pattern: query, .. } | Self::Search { root, query, .. } => {
                write!(f, "search for {} in {}", quoted(query), quoted(root))
            }
            Self::Locate { root, .. } => write!(f, "look for the fault in {}", quoted(root)),
            Self::Revert { root } => {
                write!(f, "put back what this run changed in {}", quoted(root))
            }
            Self::Remember { file, text } => {
                write!(f, "remember {} in {}", quoted(text), quoted(file))
            }
            Self::Recall { file, query } => {
                write!(f, "recall {} from {}", quoted(query), quoted(file))
            }
            Self::Forget { file, text } => write!(f, "forget {} in {}", quoted(text), quoted(file)),
            Self::ListSkills { .. } => write!(f, "list the skills"),
            Self::ReadSkill { name, file, .. } => {
                write!(f, "read {} of the skill {}", quoted(file), quoted(name))
            }
            Self::QueryResults { query, .. } => {
                write!(f, "query the results with {}", quoted(query))
            }
            Self::DescribeTables { tables, .. } => write!(f, "describe {}", list(tables)),
            Self::Query { tables, query, .. } => {
                write!(f, "query {} with {}", list(tables), quoted(query))
            }
        }
    }
}
