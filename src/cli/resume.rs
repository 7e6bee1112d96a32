//! `runner resume JOURNAL`.

use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;

use super::flags::{AnswerFlags, DisplayFlags, OverrideFlags};
use super::items::ItemsFlag;
use super::terminal::Terminal;
use super::{output, runs};
use crate::host::{Event, Status, Stop};
use crate::journal::{Fresh, Recording, Writer, is_stored, partial_path};
use crate::run::{Aim, Finished, Given, Prepared, Revival, history};

#[derive(clap::Args)]
pub(super) struct ResumeArgs {
    /// The journal of the run that stopped, or `last`
    journal: PathBuf,
    #[command(flatten)]
    settings: OverrideFlags,
    #[command(flatten)]
    items: ItemsFlag,
    #[command(flatten)]
    answers: AnswerFlags,
    #[command(flatten)]
    display: DisplayFlags,
}

pub(super) async fn run(args: ResumeArgs, interrupt: CancellationToken) -> u8 {
    output::conclude(finish(&args, interrupt).await, args.display, true)
}

async fn finish(args: &ResumeArgs, interrupt: CancellationToken) -> Result<Finished, Stop> {
    let path = &latest_try(&runs::journal_named(&args.journal)?);
    // Read before it is opened for writing, since a finished journal may be read-only.
    let recording = Recording::read(path)?;
    if let Some(batch) = recording.batch_that_ended_in_failure()
        && !recording.header.has_earlier_rules()
        && !recording.header.chat
    {
        return try_failures_again(args, path, batch, &interrupt).await;
    }
    let Recording { header, outcome, .. } = recording;
    if let Some(outcome) = outcome.filter(|outcome| outcome.stop.is_none()) {
        warn_of_finished(args, path);
        return Ok(Finished { outcome, journal: Some(path.clone()) });
    }
    header.check_rules_are_known()?;
    if header.has_earlier_rules() {
        return Err(Stop::Diverged(format!(
            "runner {} began this run under earlier rules, so it cannot go on from where it stopped\n\
             to finish it, reusing every call that still matches: runner rerun {}",
            header.runner,
            output::shell_word(&path.to_string_lossy())
        )));
    }
    let (writer, recording) = Writer::reopen(path)?;
    let given = Given { overrides: args.settings.set.clone(), ..Given::default() };
    let terminal = Terminal::new(args.display, &interrupt).with_items(args.items.claim(None)?);
    let audience = terminal.audience(args.answers.person());
    let revival =
        Revival { recording: &recording, workflow: None, given: &given, aim: Aim::Resume };
    let prepared = revival.prepare(&audience).await?;
    history::remember(path);
    terminal.follow(&prepared);
    terminal.progress.recall(&recording.events);
    let resumed = async { Ok(prepared.resume(&recording, writer, audience).await.settle()) };
    let finished: Finished = terminal.watch(resumed).await?;
    if finished.outcome.status == Status::Incomplete {
        repeat_warnings(&recording);
    }
    Ok(finished)
}

/// Later steps have read the failures, so the run is made anew from its journal. It replaces a
/// file, and stands beside a stored one.
async fn try_failures_again(
    args: &ResumeArgs,
    journal: &Path,
    batch: &str,
    interrupt: &CancellationToken,
) -> Result<Finished, Stop> {
    if !args.display.quiet {
        output::note(&format!(
            "the last items of `{batch}` failed, perhaps in an outage, so what failed is tried again"
        ));
    }
    let given = Given { overrides: args.settings.set.clone(), ..Given::default() };
    let terminal = Terminal::new(args.display, interrupt).with_items(args.items.claim(None)?);
    let audience = terminal.audience(args.answers.person());
    let prepared = Prepared::rerun(journal, Fresh::default(), &given, &audience).await?;
    let prepared = prepared.with_earlier_try_at(journal, Fresh::default())?;
    history::remember(journal);
    let replaced = Some(journal).filter(|journal| !is_stored(journal));
    terminal.watch(async { Ok(prepared.record(replaced, audience).await?.settle()) }).await
}

/// What made the run fall short may lie before the place where it went on.
fn repeat_warnings(recording: &Recording) {
    for (_, event) in &recording.events {
        if let Event::Warning { message } = event {
            output::warn(&format!("before the run was resumed: {message}"));
        }
    }
}

/// A run that stopped while it recorded over `journal` is the one to go on with.
pub(super) fn latest_try(journal: &Path) -> PathBuf {
    let partial = partial_path(journal);
    if !partial.is_file() {
        return journal.to_owned();
    }
    if Recording::read(&partial).is_ok_and(|later| later.is_finished()) {
        output::warn(&format!("a later run is in {}", partial.display()));
        return journal.to_owned();
    }
    partial
}

fn warn_of_finished(args: &ResumeArgs, journal: &Path) {
    let flags = [
        ("--set", !args.settings.set.is_empty()),
        ("--reply", !args.answers.reply.is_empty()),
        ("--items", args.items.items.is_some()),
    ];
    let given = flags.iter().filter(|(_, is_given)| *is_given);
    let ignored: String = given.map(|(flag, _)| format!(", and {flag} has no effect")).collect();
    output::warn(&format!(
        "this run had already ended, so this is its recorded answer{ignored}\nto run it again, paying only for what changed: runner rerun {}",
        output::shell_word(&journal.to_string_lossy())
    ));
}
