//! `runner report JOURNAL`.

use std::path::{Path, PathBuf};

use super::destination::{Destination, Kind};
use super::{output, runs};
use crate::host::{ItemChoice, Stop};
use crate::journal::{Recording, Sample, is_being_written, stored_name};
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
    /// Give the journal itself, on standard output or in --output: a stored run as a file
    #[arg(long, conflicts_with = "text")]
    jsonl: bool,
}

pub(super) fn run(args: ReportArgs) -> Result<u8, Stop> {
    let journal = runs::journal_named(&args.journal)?;
    if args.jsonl {
        let (bytes, path) = (Recording::bytes_at(&journal)?, args.output.unwrap_or("-".into()));
        return deliver(&String::from_utf8_lossy(&bytes), &path, Kind::Journal);
    }
    let choice = ItemChoice { rows: if args.text { 0 } else { ROWS }, ..ItemChoice::default() };
    let is_running = is_being_written(&journal);
    let sample = Sample::read(&journal, &choice)?;
    let trace = trace_of(&sample, is_running);
    if args.text {
        return output::print(&narrate(&trace, args.verbose)).map(|()| 0);
    }
    let usual = || {
        stored_name(&journal)
            .map_or_else(|| journal.with_extension("html"), |name| format!("{name}.html").into())
    };
    deliver(&page(&trace)?, &args.output.unwrap_or_else(usual), Kind::Page)
}

fn deliver(text: &str, path: &Path, kind: Kind) -> Result<u8, Stop> {
    if path == Path::new("-") {
        output::print(text)?;
    } else {
        Destination::claim(path, kind)?.write_private(text)?;
        output::print(&format!("{}\n", path.display()))?;
    }
    Ok(0)
}
