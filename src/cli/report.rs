//! `runner report JOURNAL`.

use std::path::{Path, PathBuf};

use super::destination::{Destination, Kind};
use super::output;
use crate::host::Stop;
use crate::journal::Recording;
use crate::report::{Trace, page};

#[derive(clap::Args)]
pub(super) struct ReportArgs {
    /// The journal of a run, finished or not
    journal: PathBuf,
    /// Where the page goes; `-` is standard output [default: beside the journal, as .html]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(args: ReportArgs) -> Result<u8, Stop> {
    let recording = Recording::read(&args.journal)?;
    let Recording { header, events, outcome, .. } = &recording;
    let trace = Trace {
        workflow: &header.workflow,
        accepted: header.accepted,
        events,
        outcome: outcome.as_ref(),
    };
    let html = page(&trace, recording.exchanges())
        .map_err(|error| Stop::Local(format!("cannot make the page: {error}")))?;
    let path = args.output.unwrap_or_else(|| args.journal.with_extension("html"));
    if path == Path::new("-") {
        output::print(&html)?;
    } else {
        Destination::claim(&path, Kind::Page)?.write(&html)?;
        output::print(&format!("{}\n", path.display()))?;
    }
    Ok(0)
}
