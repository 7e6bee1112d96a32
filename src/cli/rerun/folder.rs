//! `runner rerun FOLDER`: each recording that no longer replays is run again, and replaced.

use std::path::Path;

use tokio_util::sync::CancellationToken;

use super::RerunArgs;
use crate::cli::output;
use crate::cli::recordings::{self, Verdict};
use crate::cli::session::ticking;
use crate::host::{Status, Stop};
use crate::journal::{Fresh, Matching, Recording};
use crate::report::{closing_line, counted};
use crate::run::{Aim, Audience, Given, Prepared, Revival, history};

pub(super) async fn run(args: &RerunArgs, interrupt: &CancellationToken) -> Result<u8, Stop> {
    check(args)?;
    let journals = recordings::find(std::slice::from_ref(&args.journal))?;
    let (mut failed, mut code) = (0, 0);
    for journal in &journals {
        let verdict = renew(journal, args, interrupt).await.unwrap_or_else(Verdict::from);
        recordings::check_interrupt(interrupt).await?;
        verdict.print(journal)?;
        failed += usize::from(verdict.failure.is_some());
        code = verdict.exit_code.max(code);
    }
    output::print(&format!(
        "\n{}: {} up to date, {failed} failed\n",
        counted(journals.len() as u64, "journal"),
        journals.len() - failed
    ))?;
    Ok(code)
}

fn check(args: &RerunArgs) -> Result<(), Stop> {
    let for_one_run = [
        ("--from", args.from.is_some()),
        ("--task", args.task.is_some()),
        ("--input", !args.input.is_empty()),
        ("--record", args.record.is_some()),
        ("--items", args.items.items.is_some()),
        ("--reply", !args.answers.reply.is_empty()),
        ("--json", args.display.json),
    ];
    let why = match for_one_run.iter().find(|(_, is_given)| *is_given) {
        Some((flag, _)) => format!("{flag} is for one run, and this is a folder"),
        None if recordings::is_folder_of_them(&args.journal) => return Ok(()),
        None => "the runs under .runner are never rewritten".into(),
    };
    Err(Stop::Invalid(format!("{}: {why}; name one journal", args.journal.display())))
}

/// The new run is written beside the recording, and takes its place only once it has ended.
async fn renew(
    journal: &Path,
    args: &RerunArgs,
    interrupt: &CancellationToken,
) -> Result<Verdict, Stop> {
    let recording = Recording::read(journal)?;
    let progress = args.display.progress();
    let audience = Audience {
        person: args.answers.person(),
        watcher: &progress,
        interrupt: interrupt.clone(),
    };
    let wants_change = args.fresh_tools || !args.settings.set.is_empty();
    if !wants_change && replays(&recording, &audience).await? {
        return Ok(Verdict::passed("ok"));
    }

    let given = Given { overrides: args.settings.set.clone(), ..Given::default() };
    let fresh = Fresh { from: None, tools: args.fresh_tools };
    let prepared = Prepared::rerun(journal, fresh.clone(), &given, &audience).await?;
    let prepared = prepared.with_earlier_try_at(journal, fresh)?;
    history::remember(journal);
    if !args.display.quiet {
        output::note(&format!("a rerun of {}", journal.display()));
    }
    let run = ticking(|| progress.tick(), prepared.record(Some(journal), audience)).await?;
    if !args.display.quiet {
        output::note(&closing_line(&run.outcome));
    }
    // A run that answered is held back only where `fail_when` held before.
    let status = match run.outcome.status {
        Status::Answered => Status::Diverged,
        status => status,
    };
    Ok(match recordings::replace_unless_worse(recording.outcome.as_ref(), run)? {
        Ok(()) => Verdict::passed("rerun"),
        Err(why) => Verdict::failed(status, why),
    })
}

/// Whether `runner test` would pass it without a warning.
async fn replays(recording: &Recording, audience: &Audience<'_>) -> Result<bool, Stop> {
    let (Some(recorded), false) = (&recording.outcome, recording.header.accepted) else {
        return Ok(false);
    };
    let revival = Revival { recording, workflow: None, given: &Given::default(), aim: Aim::Replay };
    let prepared = match revival.prepare(audience).await {
        // An edit may have brought in a variable that the journal does not hold.
        Err(Stop::Invalid(_)) => return Ok(false),
        prepared => prepared?,
    };
    let unwatched = recordings::no_audience(&audience.interrupt);
    let now = prepared.replay(recording, Matching::Strict, unwatched).await.outcome;
    Ok(recordings::difference(recording, recorded, &now).is_none())
}
