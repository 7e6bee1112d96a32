//! The tools that work on this machine's files. They block, so each call gets a thread.

use std::path::Path;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::files::{self, FileChange, Root};
use super::memory::Memory;
use super::search::search;
use super::skills;
use super::sql::{self, Bounds, Databases};
use crate::host::{Job, LocalAction, ToolError, ToolOutput};
use crate::live::{Format, Protected, Undo, Vault, pictures};

/// For the query alone, once its files are loaded.
const QUERY_TIME: Duration = Duration::from_secs(10);
/// Results are small, so a working that takes longer would never end.
const WORKING_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub(in crate::live) struct LocalTools {
    pub protected: Protected,
    pub undo: Undo,
    pub memory_context: Option<String>,
    databases: Databases,
}

/// One call, with all that its thread needs.
struct LocalCall {
    tools: LocalTools,
    vault: Vault,
    max_output: usize,
    takes_pictures: bool,
    /// Tells that nobody waits for the call any more.
    cancel: CancellationToken,
}

impl LocalTools {
    pub(super) async fn run(
        &self,
        action: &LocalAction,
        job: &Job,
        vault: &Vault,
    ) -> Result<ToolOutput, ToolError> {
        let Job { max_output, takes_pictures, .. } = *job;
        let (action, cancel) = (action.clone(), CancellationToken::new());
        let _on_leaving = cancel.clone().drop_guard();
        let call = LocalCall {
            tools: self.clone(),
            vault: vault.clone(),
            max_output,
            takes_pictures,
            cancel,
        };
        let done = tokio::task::spawn_blocking(move || call.run(&action)).await;
        done.map_err(ToolError::broke_off)?.map_err(ToolError::rejected)
    }
}

impl LocalCall {
    fn run(&self, action: &LocalAction) -> Result<ToolOutput, String> {
        let Self { tools: LocalTools { protected, undo, databases, .. }, vault, cancel, .. } = self;
        let open = |root: &str| Root::open(root, protected);
        let change = |root, path, guard| FileChange { root, path, guard, protected, undo, vault };
        let memory = |file: &str| Memory::at(file, self.tools.memory_context.as_deref());
        match action {
            LocalAction::Attach { path } => files::attach(path),
            LocalAction::ReadFile { root, path, .. }
            | LocalAction::ReadLines { root, path, .. }
                if pictures::is_named_as_one(path) =>
            {
                files::picture(&open(root)?, path, self.takes_pictures)
            }
            LocalAction::ReadFile { root, path, drops_markup } => {
                let format = Format::of(Path::new(path), !drops_markup);
                files::read(&open(root)?, path, format, self.max_output, vault)
            }
            LocalAction::WriteFile { root, path, content, guard } => {
                change(root, path, guard).write(content)
            }
            LocalAction::EditFile { root, path, old, new, guard } => {
                change(root, path, guard).edit(old, new)
            }
            LocalAction::ListFiles { root, path, serving } => {
                files::list(&open(root)?, path, *serving)
            }
            LocalAction::GrepFiles { root, path, pattern, keeps_markup, serving } => {
                files::grep(&open(root)?, path, pattern, *keeps_markup, *serving, cancel)
            }
            LocalAction::ReadLines { root, path, from_line, keeps_markup, serving } => {
                files::read_lines(&open(root)?, path, *from_line, *keeps_markup, *serving, vault)
            }
            LocalAction::Locate { root, trace, protect } => {
                files::locate(&open(root)?, trace, protect, cancel)
            }
            LocalAction::Revert { root } => files::revert(&open(root)?, undo),
            LocalAction::Remember { file, text } => memory(file)?.remember(text),
            LocalAction::Recall { file, query } => memory(file)?.recall(query),
            LocalAction::Forget { file, text } => memory(file)?.forget(text),
            LocalAction::ListSkills { folders } => skills::list(folders),
            LocalAction::ReadSkill { folders, name, file, from_line } => {
                skills::read(folders, name, file, *from_line, protected, vault)
            }
            LocalAction::Search { root, query, top, .. } => {
                search(&open(root)?, query, *top, cancel)
            }
            LocalAction::QueryResults { tables, query } => {
                let bounds = Bounds { time: WORKING_TIME, size: self.max_output };
                sql::query_inline(tables, query, bounds)
            }
            LocalAction::DescribeTables { tables, question } => {
                databases.describe(tables, question, protected)
            }
            LocalAction::Query { tables, query, time } => {
                let bounds = Bounds { time: time.unwrap_or(QUERY_TIME), size: self.max_output };
                databases.query(tables, query, bounds, protected)
            }
        }
    }
}
