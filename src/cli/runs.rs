//! `runner runs`, and `last`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::output;
use crate::host::Stop;
use crate::journal::{Glance, Latest};
use crate::report::{ListedRun, runs_json, runs_table};
use crate::run::history;

#[derive(clap::Args)]
pub(super) struct RunsArgs {
    /// How many to list
    #[arg(long, short = 'n', value_name = "N", default_value = "10")]
    limit: NonZeroUsize,
    /// Print a JSON list in place of the table
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &RunsArgs) -> Result<u8, Stop> {
    let listed = history::latest(Latest::OfAll(args.limit.get()))?.filter_map(|(time, journal)| {
        let Glance { header, task, outcome, .. } = Glance::at(&journal).ok()??;
        let status = outcome.map(|outcome| outcome.status);
        Some(ListedRun { time, status, workflow: header.workflow, task, journal })
    });
    let runs: Vec<_> = listed.take(args.limit.get()).collect();
    if args.json {
        output::print(&format!("{}\n", runs_json(&runs)))?;
    } else if runs.is_empty() {
        // A `.env` that cannot be read may name a database.
        crate::run::variables()?;
        output::note("no run has been made in this folder; `runner FILE` makes one");
    } else {
        output::print(&runs_table(&runs, &jiff::tz::TimeZone::system()))?;
    }
    Ok(0)
}

/// The journal that an argument stands for. A file that is called `last` is `./last`.
pub(super) fn journal_named(argument: &Path) -> Result<PathBuf, Stop> {
    if argument.as_os_str() != "last" {
        return Ok(argument.to_owned());
    }
    history::last()
}
