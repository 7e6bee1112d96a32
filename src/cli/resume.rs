//! `runner resume JOURNAL`.

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::output;
use super::session::{AnswerFlags, DisplayFlags, OverrideFlags};
use super::terminal::Terminal;
use crate::host::Stop;
use crate::journal::{Recording, Writer};
use crate::run::{Finished, Given, Prepared};

#[derive(clap::Args)]
pub(super) struct ResumeArgs {
    /// The journal of the run that stopped
    journal: PathBuf,
    #[command(flatten)]
    settings: OverrideFlags,
    #[command(flatten)]
    answers: AnswerFlags,
    #[command(flatten)]
    display: DisplayFlags,
}

pub(super) async fn run(args: ResumeArgs, interrupt: CancellationToken) -> u8 {
    output::conclude(finish(&args, interrupt).await, args.display, true)
}

async fn finish(args: &ResumeArgs, interrupt: CancellationToken) -> Result<Finished, Stop> {
    // A run that was killed while it recorded over this journal could not name its own.
    let partial = Writer::partial_path(&args.journal);
    let path = if Recording::read(&partial).is_ok_and(|newer| newer.outcome.is_none()) {
        &partial
    } else {
        &args.journal
    };
    if partial.exists() && *path != partial {
        output::warn(&format!("a later run is in {}", partial.display()));
    }
    // Read before it is opened for writing, since a finished journal may be read-only.
    if let Some(outcome) = Recording::read(path)?.outcome.filter(|outcome| outcome.stop.is_none()) {
        return Ok(Finished { outcome, journal: Some(path.clone()) });
    }
    let (writer, recording) = Writer::reopen(path)?;
    let given = Given { overrides: args.settings.set.clone(), ..Given::default() };
    let prepared = Prepared::resumed(&recording.find_workflow()?, &recording.header, &given)?;
    let terminal = Terminal::new(args.display, &interrupt);
    terminal.progress.recall(&recording.events);
    let resuming = prepared.resume(&recording, writer, terminal.audience(args.answers.person()));
    terminal.watch(async { Ok(resuming.await.settle()) }).await
}
