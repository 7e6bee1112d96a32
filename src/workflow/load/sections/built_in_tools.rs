//! `search`, `sql` and `files`.

use ignore::gitignore::GitignoreBuilder;

use super::actions::root;
use super::models::Models;
use crate::model::Embedder;
use crate::text::csv::{Separator, TableSettings};
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::keys::{
    DATE_ORDERS, DECIMAL_MARKS, FILE_OPERATIONS, FilesKeys, Keys, SearchKeys, SqlKeys,
};
use crate::workflow::load::scalars::{choice, count, flag, positive, text};
use crate::workflow::load::templates::prose;
use crate::workflow::yaml::Node;
use crate::workflow::{BuiltInTool, FileOperation, Template};

pub(super) fn search(at: NodeCursor<'_>, models: &Models) -> Option<BuiltInTool> {
    let keys = SearchKeys::read(at)?;
    let top = keys.top.read(positive).map_or(3, size);
    let embedder = keys.embedding_model.read(|at| embedder(at, models));
    Some(BuiltInTool::Search { root: root(keys.root), top, embedder })
}

/// An entry under `models`, or else a model on the default one's server.
fn embedder(at: NodeCursor<'_>, models: &Models) -> Option<Box<Embedder>> {
    let name = text(at).filter(|name| !name.trim().is_empty())?;
    let only = models.values().next().filter(|_| models.len() == 1);
    let (name, model) = match (models.get(&name), models.get("default").or(only)) {
        (Some(entry), _) => (entry.name.clone(), entry),
        (None, Some(default)) => (name, default),
        (None, None) => {
            return at.refuse(
                format!("`{name}` is not under `models`, and none there is called `default`"),
                "add it there, with its `base_url`",
            );
        }
    };
    Some(Box::new(Embedder { name, endpoint: model.endpoint.clone() }))
}

/// Like a root, the files do not see `args`.
pub(super) fn sql(at: NodeCursor<'_>) -> Option<BuiltInTool> {
    let keys = SqlKeys::read(at)?;
    let sep = keys.sep.read(|at| {
        let sep = text(at)?;
        Separator::parse(&sep)
            .map_or_else(|why| at.refuse(why, "write `sep: \";\"`"), |_| Some(sep))
    });
    let settings = TableSettings {
        sep,
        skip: keys.skip.read(count).map(size),
        header_rows: keys.header_rows.read(positive).map(size),
        decimal: keys.decimal.read(|at| choice(at, DECIMAL_MARKS)),
        dates: keys.dates.read(|at| choice(at, DATE_ORDERS)),
        hidden: keys.hidden.read(flag).unwrap_or(false),
    };
    let files = keys.files.need()?;
    if files.list(Some).is_empty() {
        files.report("there are no files", "list a SQLite, CSV or workbook file");
    }
    Some(BuiltInTool::Sql { files: files.list(|at| prose(at, &[])), settings })
}

/// A tool for each operation that is allowed.
pub(super) fn files(at: NodeCursor<'_>) -> Option<Vec<BuiltInTool>> {
    let keys = FilesKeys::read(at)?;
    let root = root(keys.root);
    if let Some(allow) = keys.allow.get()
        && allow.list(|at| Some(choice(at, FILE_OPERATIONS))).is_empty()
    {
        allow.report("nothing is allowed", "list one or more of: list, grep, read, edit, write");
    }
    let allowed = allowed_in(at);
    let keeps_markup = allowed.iter().any(|operation| operation.changes_files());
    let protect = keys.protect.list(pattern);
    let tool = |operation| BuiltInTool::Files {
        root: root.clone(),
        operation,
        keeps_markup,
        protect: protect.clone(),
    };
    Some(allowed.into_iter().map(tool).collect())
}

fn pattern(at: NodeCursor<'_>) -> Option<Template> {
    let pattern = prose(at, &[])?;
    if pattern.is_constant()
        && let Err(error) = GitignoreBuilder::new(".").add_line(None, &pattern.source())
    {
        at.report(error.to_string(), "write it as in a .gitignore, such as `tests/` or `*.lock`");
    }
    Some(pattern)
}

/// `SET.OPERATION`, for each tool of each set of `files` in the workflow.
pub(super) fn members(at: NodeCursor<'_>) -> Vec<String> {
    let tools = at.file.root.get("tools").into_iter().flat_map(Node::entries);
    let sets = tools.filter_map(|(name, tool)| Some((name, allowed_in(at.to(tool.get("files")?)))));
    sets.flat_map(|(set, allowed)| {
        allowed.into_iter().map(move |one| format!("{set}.{}", one.name()))
    })
    .collect()
}

fn allowed_in(files: NodeCursor<'_>) -> Vec<FileOperation> {
    let listed = files.node.get("allow").filter(|node| !node.is_null());
    let listed = listed.map(|node| files.to(node).list(text));
    let is_allowed = |(name, operation): &&(&str, FileOperation)| match &listed {
        Some(listed) => listed.iter().any(|written| written == name),
        None => !operation.changes_files(),
    };
    FILE_OPERATIONS.iter().filter(is_allowed).map(|(_, operation)| *operation).collect()
}

fn size(count: u64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}
