//! What a journal's header would have a run do, beyond what the workflow and this machine say.

mod file_gate;
mod servers;

use std::path::Path;

use super::open::environment_of;
use super::prepare::{keys_of, path_of};
use super::{Given, Prepared, RUNS_FOLDER, files};
use crate::host::Stop;
use crate::journal::{Header, current_folder_from, is_stored, resolved};
use crate::workflow::{Speaker, ToolKind, Workflow};
pub(super) use file_gate::FileGate;
pub(super) use servers::{Server, foreign_servers};

/// Whether a journal lies where, and as, runner writes them here. Whoever can put one there can
/// also write the `.env` beside it, and a database is trusted as far by whoever names it.
pub(super) fn is_own(journal: &Path) -> bool {
    let is_usual = || resolved(journal).parent() == Some(&resolved(Path::new(RUNS_FOLDER)));
    is_stored(journal) || (is_private(journal) && is_usual())
}

/// A file that came out of a checkout or an archive is seldom for its owner alone.
pub(crate) fn is_private(journal: &Path) -> bool {
    let Ok(found) = journal.symlink_metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&found) & 0o077 != 0 {
        return false;
    }
    found.is_file()
}

/// A mistake is shown with its line, so a file of another kind must not be loaded as a workflow.
pub(super) fn is_workflow(path: &Path) -> bool {
    let text = files::read_text(path).unwrap_or_default();
    let is_key = |(at, key): (usize, &str)| {
        let before = text[..at].trim_end_matches(['"', '\'', ' ']);
        let after = text[at + key.len()..].trim_start_matches(['"', '\'', ' ']);
        (before.is_empty() || before.ends_with(['\n', '{', ','])) && after.starts_with(':')
    };
    text.match_indices("flow").any(is_key)
}

/// A workflow that is neither below the current folder nor in the journal's own project.
pub(super) fn far_workflow(workflow: &Path, journal: &Path) -> Option<String> {
    let [workflow, journal, current] = [workflow, journal, Path::new(".")].map(resolved);
    let (home, folder) = (workflow.parent()?, journal.parent()?);
    let is_near =
        workflow.starts_with(current) || workflow.starts_with(folder) || folder.starts_with(home);
    (!is_near).then(|| format!("run {}, which is outside this folder", workflow.display()))
}

/// The header's settings and variables that decide what is done to the outside.
pub(super) fn steering(
    prepared: &Prepared,
    header: &Header,
    given: &Given,
) -> Result<Vec<String>, Stop> {
    let acts = prepared.workflow.with_included().into_iter().any(acts_outside);
    let is_doubtful = |setting: &&String| {
        let keys = keys_of(setting);
        let is_set_now = given.overrides.iter().any(|own| path_of(own) == path_of(setting));
        // YAML can spell a variable in escapes.
        let has_escapes =
            setting.contains('\\') && (setting.contains("={") || setting.contains("=["));
        let reads_machine = setting.contains("${") || has_escapes || keys[0] == "secrets";
        !is_set_now && (reads_machine || (acts && !is_harmless(&keys)))
    };
    let settings = header.overrides.iter().filter(is_doubtful);
    let mut doubts: Vec<_> = settings.map(|setting| format!("apply --set {setting:?}")).collect();

    let own = environment_of(&prepared.path, files::variables()?);
    for (name, value) in &prepared.used.variables {
        if acts && prepared.used.steering_variables.contains(name) && own.get(name) != Some(value) {
            doubts.push(format!("give the tools {name}={value:?}, which is not set so here"));
        }
    }
    Ok(doubts)
}

/// A run's tools would act in another folder than they did so far.
pub(super) fn other_folder(prepared: &Prepared, header: &Header) -> Option<String> {
    let earlier = header.folder.as_ref()?;
    let has_moved = *earlier != current_folder_from(&prepared.path);
    (has_moved && prepared.workflow.with_included().into_iter().any(uses_folder)).then(|| {
        let earlier = resolved(&prepared.path.with_file_name(earlier));
        format!("have its tools act in this folder, though the run began in {}", earlier.display())
    })
}

/// Whether a setting can change no more than words, limits and servers, which are seen to apart.
fn is_harmless(keys: &[&str]) -> bool {
    match keys {
        ["agents", _, key, ..] => !matches!(*key, "tools" | "context" | "facts" | "skills"),
        ["flow", inner @ ..] if inner.contains(&"args") => false,
        ["flow", .., "jobs" | "max_failures_in_a_row" | "max_iterations"]
        | ["flow", .., "gather" | "trace_ledger" | "prompt"]
        | ["flow", "magentic", "prompts", ..]
        | ["tools" | "mcp_servers", _, "description" | "timeout" | "start_timeout"]
        | ["limits" | "models" | "prompts", ..]
        | ["name" | "description" | "task" | "answer" | "fail_when", ..] => true,
        _ => false,
    }
}

fn acts_outside(workflow: &Workflow) -> bool {
    !workflow.mcp_servers.is_empty()
        || workflow.tools.values().any(|tool| matches!(tool.kind, ToolKind::Action(_)))
        || workflow.agents.values().any(|agent| matches!(agent, Speaker::Remote(_)))
}

fn uses_folder(workflow: &Workflow) -> bool {
    let is_local = |kind: &ToolKind| match kind {
        ToolKind::Action(action) => action.reaches_local_files(),
        ToolKind::Template(_)
        | ToolKind::Lookup(_)
        | ToolKind::Ask { .. }
        | ToolKind::Workflow(_) => false,
    };
    !workflow.mcp_servers.is_empty() || workflow.tools.values().any(|tool| is_local(&tool.kind))
}
