//! The tools that work on this machine's files. They block, so each call gets a thread.

use std::path::Path;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::files::{self, Root};
use super::search::search;
use super::sql::{Bounds, Databases};
use crate::host::{Job, LocalAction, ToolOutput};
use crate::live::{Format, Protected, Vault, pictures};

/// For the query alone, once its files are loaded.
const QUERY_TIME: Duration = Duration::from_secs(10);

pub(super) async fn run(
    action: &LocalAction,
    job: &Job,
    protected: &Protected,
    databases: &Databases,
    vault: &Vault,
) -> Result<ToolOutput, String> {
    let (protected, databases, limit) = (protected.clone(), databases.clone(), job.max_output);
    let open = |root: &str| Root::open(root, &protected);
    let confirmation = |text| ToolOutput { text, ..ToolOutput::default() };
    match action.clone() {
        LocalAction::Attach { path } => apart(move |_| files::attach(&path)).await,
        LocalAction::ReadFile { root, path, .. } | LocalAction::ReadLines { root, path, .. }
            if pictures::is_named_as_one(&path) =>
        {
            let (root, is_wanted) = (open(&root)?, job.takes_pictures);
            apart(move |_| files::picture(&root, &path, is_wanted)).await
        }
        LocalAction::ReadFile { root, path, drops_markup } => {
            let (root, name) = (open(&root)?, path.clone());
            let format = Format::of(Path::new(&path), !drops_markup);
            let (read, notes) = apart(move |_| files::read(&root, &name, format, limit)).await?;
            let output = (read.output(vault))
                .map_err(|_| format!("cannot read `{path}`: it is not UTF-8 text"))?;
            Ok(ToolOutput { text: output.text.replace("\r\n", "\n"), notes, ..output })
        }
        LocalAction::WriteFile { root, path, content } => {
            files::make_root(&root)?;
            let root = open(&root)?;
            apart(move |_| files::write(&root, &path, &content)).await.map(confirmation)
        }
        LocalAction::EditFile { root, path, old, new } => {
            let root = open(&root)?;
            apart(move |_| files::edit(&root, &path, &old, &new)).await.map(confirmation)
        }
        LocalAction::ListFiles { root, path } => {
            let root = open(&root)?;
            apart(move |_| files::list(&root, &path)).await
        }
        LocalAction::GrepFiles { root, path, pattern, keeps_markup } => {
            let root = open(&root)?;
            apart(move |cancel| files::grep(&root, &path, &pattern, keeps_markup, &cancel)).await
        }
        LocalAction::ReadLines { root, path, from_line, keeps_markup } => {
            let root = open(&root)?;
            apart(move |_| files::read_lines(&root, &path, from_line, keeps_markup)).await
        }
        LocalAction::Search { root, query, top } => {
            let root = open(&root)?;
            apart(move |cancel| search(&root, &query, top, &cancel)).await
        }
        LocalAction::DescribeTables { tables, question } => {
            apart(move |_| databases.describe(&tables, &question, &protected)).await
        }
        LocalAction::Query { tables, query, time } => {
            let bounds = Bounds { time: time.unwrap_or(QUERY_TIME), size: limit };
            apart(move |_| databases.query(&tables, &query, bounds, &protected)).await
        }
    }
}

/// `work` is told when nobody waits for it any more.
async fn apart<T: Send + 'static>(
    work: impl FnOnce(CancellationToken) -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let cancel = CancellationToken::new();
    let _on_leaving = cancel.clone().drop_guard();
    tokio::task::spawn_blocking(move || work(cancel)).await.map_err(|error| error.to_string())?
}
