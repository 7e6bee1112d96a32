//! `runner report JOURNAL`.

use std::path::{Path, PathBuf};

use super::destination::{Destination, Kind};
use super::{output, runs};
use crate::host::{ItemChoice, Stop};
use crate::journal::{Sample, is_being_written};
use crate::report::{narrate, page};
use crate::run::trace_of;

/// So many of a batch's items get a row in the file. `runner ui` searches them all.
const ROWS: usize = 1000;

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
    let choice = ItemChoice { rows: if args.text { 0 } else { ROWS }, ..ItemChoice::default() };
    let is_running = is_being_written(&journal);
    let sample = Sample::read(&journal, &choice)?;
    let trace = trace_of(&sample, is_running);
    if args.text {
        return output::print(&narrate(&trace, args.verbose)).map(|()| 0);
    }
    let html = page(&trace)?;
    let path = args.output.unwrap_or_else(|| journal.with_extension("html"));
    if path == Path::new("-") {
        output::print(&html)?;
    } else {
        Destination::claim(&path, Kind::Page)?.write_private(&html)?;
        output::print(&format!("{}\n", path.display()))?;
    }
    Ok(0)
}
