//! How a journal names its workflow, so that both can be moved.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

/// The workflow's path, with `/`, from the deepest folder that holds it, the journal and the
/// current folder.
pub(crate) fn workflow_path_for(workflow: &Path, journal: &Path) -> String {
    let [workflow, journal, current] = [workflow, journal, Path::new(".")].map(resolved);
    let holds_all = |folder: &&Path| journal.starts_with(folder) && current.starts_with(folder);
    let base = workflow.ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
    let parts = workflow.strip_prefix(base).unwrap_or(&workflow).components();
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The way from the workflow's folder to the current one, with `/`.
pub(crate) fn current_folder_from(workflow: &Path) -> String {
    let [workflow, current] = [workflow, Path::new(".")]
        .map(|path| path.canonicalize().unwrap_or_else(|_| resolved(path)));
    let start = workflow.parent().unwrap_or(&workflow);
    let shared = start.iter().zip(&current).take_while(|(a, b)| a == b).count();
    let up = start.iter().skip(shared).map(|_| "..".into());
    let way: Vec<_> = up.chain(current.iter().skip(shared).map(OsStr::to_string_lossy)).collect();
    if way.is_empty() { ".".into() } else { way.join("/") }
}

/// Looks from the journal's folder upward, then in the current folder; then again for ever
/// shorter endings of the path.
pub(super) fn find_workflow(recorded: &str, journal: &Path) -> Option<PathBuf> {
    let (journal, current) = (resolved(journal), resolved(Path::new(".")));
    let shorter = recorded.match_indices('/').map(|(at, _)| &recorded[at + 1..]);
    let found = std::iter::once(recorded).chain(shorter).find_map(|ending| {
        journal
            .ancestors()
            .skip(1)
            .chain([&*current])
            .map(|folder| folder.join(ending))
            .find(|path| path.is_file())
    })?;
    Some(found.strip_prefix(&current).unwrap_or(&found).to_owned())
}

/// Absolute and without `..`, whether or not the file exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if part == Component::ParentDir { _ = resolved.pop() } else { resolved.push(part) }
    }
    resolved
}
