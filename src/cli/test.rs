//! `runner test PATH…`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::destination::JunitFile;
use super::flags::{AnswerFlags, DisplayFlags};
use super::output;
use super::recordings::{self, Verdict, difference, exit_difference, no_audience};
use super::session::ticking;
use crate::host::{Status, Stop};
use crate::journal::{Matching, Recording};
use crate::live::Person;
use crate::report::{Trial, counted};
use crate::run::{Aim, Audience, Given, Prepared, Revival, history};

#[derive(clap::Args)]
pub(super) struct TestArgs {
    /// Journals, folders to look for them in, or `last`
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Serve the responses without comparing the requests
    #[arg(long, group = "mode")]
    loose: bool,
    /// Record each journal again, with its task, inputs and replies, on today's server
    #[arg(long, group = "mode")]
    live: bool,
    /// Keep each journal's responses and rewrite its requests; calls nothing
    #[arg(long, group = "mode")]
    accept: bool,
    /// Allow the files, commands and servers that only a journal's header names
    #[arg(long, short)]
    yes: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub(super) async fn run(args: TestArgs, interrupt: CancellationToken) -> Result<u8, Stop> {
    let junit = JunitFile::claim(args.junit.as_deref())?;
    let (mut trials, mut code) = (Vec::new(), 0);
    for path in recordings::find(&args.paths)? {
        let start = Instant::now();
        let verdict = test(&path, &args, &interrupt).await.unwrap_or_else(Verdict::from);
        recordings::check_interrupt(&interrupt).await?;
        code = verdict.exit_code.max(code);
        verdict.print(&path)?;
        let (group, name) =
            (path.parent().unwrap_or(&path).display().to_string(), path.display().to_string());
        let failure = verdict.failure;
        trials.push(Trial { group, name, failure, journal: Some(path), took: start.elapsed() });
    }
    let failed = trials.iter().filter(|trial| trial.failure.is_some()).count();
    output::print(&format!(
        "\n{}: {} passed, {failed} failed\n",
        counted(trials.len() as u64, "journal"),
        trials.len() - failed
    ))?;
    if code == Status::Diverged.exit_code() {
        for folder in args.paths.iter().filter(|path| recordings::is_folder_of_them(path)) {
            let folder = output::shell_word(&folder.to_string_lossy());
            output::print(&format!("to bring them all up to date: runner rerun {folder}\n"))?;
        }
    }
    junit.write("runner test", &trials)?;
    Ok(code)
}

async fn test(
    path: &Path,
    args: &TestArgs,
    interrupt: &CancellationToken,
) -> Result<Verdict, Stop> {
    let recording = Recording::read(path)?;
    let word = output::shell_word(&path.to_string_lossy());
    let prepared = prepare(&recording, args, interrupt).await?;
    if args.live {
        return record_again(&prepared, &recording, interrupt).await;
    }
    let mismatch = |why| Ok(Verdict::failed(Status::Diverged, why));
    let Some(recorded) = &recording.outcome else {
        let command = if recording.header.has_earlier_rules() { "rerun" } else { "resume" };
        return mismatch(format!(
            "the recorded run never ended\nto finish it: runner {command} {word}"
        ));
    };
    let matching = if args.loose { Matching::Loose } else { Matching::Strict };
    let record_it = output::how_to_update(&word);
    let now = prepared.replay(&recording, matching, no_audience(interrupt)).await.outcome;
    match difference(&recording, recorded, &now) {
        None => {
            if recording.header.accepted {
                output::warn(&format!("{}: {}", path.display(), output::ACCEPTED));
            }
            Ok(Verdict::passed("ok"))
        }
        Some(_) if args.accept => {
            let run = prepared.accept(&recording, no_audience(interrupt)).await?;
            if let Some(why) = exit_difference(recorded, &run.outcome) {
                run.discard();
                return mismatch(format!(
                    "the recorded responses no longer fit: {why}\n{record_it}"
                ));
            }
            run.replace().map(|()| Verdict::passed("accepted"))
        }
        Some(why) => mismatch(format!(
            "{why}\n{record_it}\nor keep the recorded responses, with no model: runner test --accept {word}"
        )),
    }
}

/// Whoever is asked about a journal is the user, and never the answers that it holds.
async fn prepare(
    recording: &Recording,
    args: &TestArgs,
    interrupt: &CancellationToken,
) -> Result<Prepared, Stop> {
    let person = AnswerFlags { yes: args.yes, reply: Vec::new() }.person();
    let watcher = &DisplayFlags::default().progress();
    let aim = if args.live { Aim::RecordAgain } else { Aim::Replay };
    let revival = Revival { recording, workflow: None, given: &Given::default(), aim };
    revival.prepare(&Audience { person, watcher, interrupt: interrupt.clone() }).await
}

async fn record_again(
    prepared: &Prepared,
    recording: &Recording,
    interrupt: &CancellationToken,
) -> Result<Verdict, Stop> {
    history::remember(&recording.path);
    let person = Person::recalling(recording.answers());
    let progress = DisplayFlags::default().progress();
    let audience = Audience { person, watcher: &progress, interrupt: interrupt.clone() };
    let run = ticking(|| progress.tick(), prepared.record(Some(&recording.path), audience)).await?;
    Ok(match recordings::replace_unless_worse(recording.outcome.as_ref(), run)? {
        Ok(()) => Verdict::passed("recorded"),
        Err(why) => Verdict::failed(Status::LocalFailure, why),
    })
}
