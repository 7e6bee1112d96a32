//! The tools that come with runner.

use ignore::gitignore::GitignoreBuilder;

use super::actions::root;
use super::models::Models;
use crate::model::Embedder;
use crate::text::csv::{Separator, TableSettings};
use crate::text::hosts::HostPattern;
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::keys::{
    DATE_ORDERS, DECIMAL_MARKS, FILE_OPERATIONS, FetchKeys, FilesKeys, Keys, MemoryKeys,
    SearchKeys, ShellKeys, SqlKeys,
};
use crate::workflow::load::scalars::{choice, count, flag, positive, text};
use crate::workflow::load::templates::prose;
use crate::workflow::yaml::Node;
use crate::workflow::{BuiltInTool, FileOperation, MemoryOperation, Shell, Template};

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

pub(super) fn shell(at: NodeCursor<'_>) -> Option<BuiltInTool> {
    let keys = ShellKeys::read(at)?;
    let sandbox = keys.sandbox.read(flag).unwrap_or(true);
    let [write, network] = [keys.write, keys.network].map(|right| {
        let is_given = right.read(flag);
        if let (false, Some(false), Some(at)) = (sandbox, is_given, right.get()) {
            at.report(
                "only the sandbox can hold a script to this",
                "remove it, or `sandbox: false`",
            );
        }
        is_given.unwrap_or(!sandbox)
    });
    Some(BuiltInTool::Shell(Shell { root: root(keys.root), write, network, sandbox }))
}

/// Like a root, the hosts do not see `args`.
pub(super) fn fetch(at: NodeCursor<'_>) -> Option<BuiltInTool> {
    let hosts = FetchKeys::read(at)?.hosts;
    if let Some(at) = hosts.get().filter(|at| at.list(Some).is_empty()) {
        at.report("there are no hosts", "list one or more, or remove `hosts` for any public one");
    }
    let host = |at| {
        let host = prose(at, &[])?;
        if let Some(Err(why)) = host.is_constant().then(|| HostPattern::parse(&host.source())) {
            at.report(why, "write it as docs.rs, \"*.python.org\" or localhost:8000");
        }
        Some(host)
    };
    Some(BuiltInTool::Fetch { hosts: hosts.list(host) })
}

pub(super) fn memory(name: &str, at: NodeCursor<'_>) -> Option<[BuiltInTool; 3]> {
    let file = MemoryKeys::read(at)?.file.read(|at| prose(at, &[]));
    let tool = |operation| BuiltInTool::Memory { name: name.into(), file: file.clone(), operation };
    Some(MemoryOperation::ALL.map(tool))
}

/// `SET.OPERATION`, for each tool of each set in the workflow.
pub(super) fn members(at: NodeCursor<'_>) -> Vec<String> {
    let mut members = Vec::new();
    for (set, tool) in at.file.root.get("tools").into_iter().flat_map(Node::entries) {
        let of_files = tool.get("files").into_iter().flat_map(|files| allowed_in(at.to(files)));
        let of_memory = tool.get("memory").into_iter().flat_map(|_| MemoryOperation::ALL);
        let names = of_files.map(FileOperation::name).chain(of_memory.map(MemoryOperation::name));
        members.extend(names.map(|name| format!("{set}.{name}")));
    }
    members
}

fn allowed_in(files: NodeCursor<'_>) -> Vec<FileOperation> {
    let listed = files.node.get("allow").filter(|node| !node.is_null());
    let listed = listed.map(|node| files.to(node).list(text));
    let is_allowed = |(name, operation): &&(&str, FileOperation)| match &listed {
        Some(listed) => listed.iter().any(|written| written == name),
        None => {
            matches!(operation, FileOperation::List | FileOperation::Grep | FileOperation::Read)
        }
    };
    FILE_OPERATIONS.iter().filter(is_allowed).map(|(_, operation)| *operation).collect()
}

fn size(count: u64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}
