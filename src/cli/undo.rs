//! `runner undo [JOURNAL]`.

use std::path::{Path, PathBuf};

use super::output::{self, shell_word};
use super::runs;
use crate::host::Stop;
use crate::journal::{Glance, Latest};
use crate::live::{IfChanged, UNDO_FOLDER, Undo, Undone};
use crate::report::counted;
use crate::run::history;

/// So many runs are looked through for one that has something to undo.
const RECENT_RUNS: usize = 20;

#[derive(clap::Args)]
pub(super) struct UndoArgs {
    /// The journal of the run, finished or not [default: the last run's]
    journal: Option<PathBuf>,
    /// Also put back the files that have changed since, and keep a copy of what they hold now
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: &UndoArgs) -> Result<u8, Stop> {
    let journal = match &args.journal {
        Some(named) => Some(runs::journal_named(named)?),
        None => history::latest(Latest::MadeHere(1))?.next().map(|(_, last)| last),
    };
    let Some(journal) = journal else {
        output::note("there is nothing to undo: no run has been made in this folder");
        return Ok(0);
    };
    let name = journal.display();
    let Glance { header, outcome, .. } = Glance::at(&journal)?.ok_or_else(|| {
        Stop::Invalid(format!("there is no journal at {name}; `runner runs` lists them"))
    })?;
    let undo = Undo::of_run(&header.id);
    if !undo.has_log() && outcome.is_some_and(|outcome| !outcome.changed_files.is_empty()) {
        return Err(Stop::Local(format!(
            "{UNDO_FOLDER} has no copies for {name}; they were dropped to make room, or the run \
             was made in another folder"
        )));
    }
    let if_changed = if args.force { IfChanged::Overwrite } else { IfChanged::Leave };
    let files = undo.restore(if_changed).map_err(|error| Stop::Local(error.to_string()))?;
    if files.is_empty() {
        output::note(&format!("there is nothing to undo: {name} has left no file changed"));
        point_to_another_run();
    }
    let mut not_undone = 0;
    for (file, undone) in files {
        not_undone += u64::from(matches!(undone, Ok(Undone::Left) | Err(_)));
        output::print(&Undone::words(&file, &undone))?;
    }
    match not_undone {
        0 => Ok(0),
        count => Err(Stop::Local(format!("{} could not be put back", counted(count, "file")))),
    }
}

fn point_to_another_run() {
    let has_changes = |journal: &Path| {
        let undo = Glance::at(journal).ok().flatten().map(|run| Undo::of_run(&run.header.id));
        undo.is_some_and(|undo| !undo.changed_files().is_empty())
    };
    let mut recent = history::latest(Latest::MadeHere(RECENT_RUNS))
        .into_iter()
        .flatten()
        .take(RECENT_RUNS)
        .map(|(_, journal)| journal);
    if let Some(journal) = recent.find(|journal| has_changes(journal)) {
        let journal = shell_word(&journal.to_string_lossy());
        output::note(&format!("another run has: runner undo {journal}"));
    }
}
