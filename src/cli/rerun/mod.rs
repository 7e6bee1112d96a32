//! `runner rerun JOURNAL`.

mod folder;

use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;

use super::flags::{AnswerFlags, DisplayFlags, OverrideFlags};
use super::items::ItemsFlag;
use super::run::given;
use super::terminal::Terminal;
use super::{output, runs};
use crate::host::Stop;
use crate::journal::{Fresh, partial_path};
use crate::run::{Finished, Prepared, history};

#[derive(clap::Args)]
pub(super) struct RerunArgs {
    /// The journal of the earlier run, `last`, or a folder of recordings to rewrite in place
    journal: PathBuf,
    /// Go live from this step or call on, as in `draft` or `Manager/chat#3`
    #[arg(long, value_name = "ID")]
    from: Option<String>,
    /// Run the tools again, and read the clock again
    #[arg(long)]
    fresh_tools: bool,
    /// The task, in place of the journal's; `-` reads it from standard input
    #[arg(long, allow_hyphen_values = true)]
    task: Option<String>,
    /// A value in place of the journal's; NAME=@FILE reads a file, and NAME=@- standard input
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    #[command(flatten)]
    settings: OverrideFlags,
    /// Write the new journal here, not under .runner/runs
    #[arg(long, value_name = "JOURNAL")]
    record: Option<PathBuf>,
    #[command(flatten)]
    items: ItemsFlag,
    #[command(flatten)]
    answers: AnswerFlags,
    #[command(flatten)]
    display: DisplayFlags,
}

pub(super) async fn run(args: RerunArgs, interrupt: CancellationToken) -> u8 {
    if args.journal.is_dir() {
        return output::exit_code(folder::run(&args, &interrupt).await);
    }
    output::conclude(finish(&args, interrupt).await, args.display, true)
}

async fn finish(args: &RerunArgs, interrupt: CancellationToken) -> Result<Finished, Stop> {
    let (journal, record) = (&runs::journal_named(&args.journal)?, args.record.as_deref());
    record.map_or(Ok(()), |record| check_apart(journal, record))?;
    let given = given(args.task.clone(), &args.input, &args.settings, &interrupt).await?;
    let terminal = Terminal::new(args.display, &interrupt).with_items(args.items.claim(record)?);
    let audience = terminal.audience(args.answers.person());
    let fresh = Fresh { from: args.from.clone(), tools: args.fresh_tools };
    let prepared = Prepared::rerun(journal, fresh, &given, &audience).await?;
    if let Some(record) = record {
        history::remember(record);
    }
    if !args.display.quiet {
        output::note(&format!("a rerun of {}", journal.display()));
    }
    terminal.watch(async { Ok(prepared.record(record, audience).await?.settle()) }).await
}

fn check_apart(journal: &Path, record: &Path) -> Result<(), Stop> {
    let is_journal = |path: &Path| same_file::is_same_file(journal, path).unwrap_or(false);
    if !is_journal(record) && !is_journal(&partial_path(record)) {
        return Ok(());
    }
    Err(Stop::Invalid(format!(
        "a rerun never changes the journal that it reads; leave out --record, and to keep the new \
         run there afterwards: runner rerun last --record {}",
        output::shell_word(&record.to_string_lossy())
    )))
}
