//! `runner report JOURNAL`.

use std::path::{Path, PathBuf};

use super::destination::{Destination, Kind};
use super::{output, runs};
use crate::host::Stop;
use crate::journal::Recording;
use crate::report::{Trace, narrate, page};

#[derive(clap::Args)]
pub(super) struct ReportArgs {
    /// The journal of a run, finished or not, or `last`
    journal: PathBuf,
    /// Where the page goes; `-` is standard output [default: beside the journal, as .html]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Tell the run's story on standard output, and make no page
    #[arg(long, conflicts_with = "output")]
    text: bool,
    /// With --text: also show reasons, whole results, and each call's tokens and time
    #[arg(long, short, requires = "text")]
    verbose: bool,
}

pub(super) fn run(args: ReportArgs) -> Result<u8, Stop> {
    let journal = runs::journal_named(&args.journal)?;
    let (recording, omitted) = Recording::read_sample(&journal)?;
    let Recording { header, events, outcome, .. } = &recording;
    let trace = Trace {
        workflow: &header.workflow,
        accepted: header.accepted,
        events,
        omitted: &omitted,
        outcome: outcome.as_ref(),
    };
    if args.text {
        return output::print(&narrate(&trace, args.verbose)).map(|()| 0);
    }
    let html = page(&trace, recording.exchanges())
        .map_err(|error| Stop::Local(format!("cannot make the page: {error}")))?;
    let path = args.output.unwrap_or_else(|| journal.with_extension("html"));
    if path == Path::new("-") {
        output::print(&html)?;
    } else {
        Destination::claim(&path, Kind::Page)?.write(&html)?;
        output::print(&format!("{}\n", path.display()))?;
    }
    Ok(0)
}
