//! `runner test PATH…`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use tokio_util::sync::CancellationToken;
use walkdir::WalkDir;

use super::destination::JunitFile;
use super::session::{AnswerFlags, DisplayFlags, ticking};
use super::{output, runs};
use crate::host::{Outcome, Status, Stop, Unwatched};
use crate::journal::{self, Matching, Recording};
use crate::live::Person;
use crate::report::{Trial, answer_text, counted, harmless};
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

/// How a journal that could be read came out.
enum TestResult {
    Passed(&'static str),
    Failed(String),
}

pub(super) async fn run(args: TestArgs, interrupt: CancellationToken) -> Result<u8, Stop> {
    let junit = JunitFile::claim(args.junit.as_deref())?;
    let (mut trials, mut code) = (Vec::new(), 0);
    for path in find_journals(&args.paths)? {
        let start = Instant::now();
        let verdict = test(&path, &args, &interrupt).await;
        // A replay never waits, so a signal has had no other chance to be seen.
        tokio::task::yield_now().await;
        if interrupt.is_cancelled() {
            return Err(Stop::Interrupted);
        }
        let (word, failure, own_code) = match verdict {
            Ok(TestResult::Passed(word)) => (word, None, 0),
            Ok(TestResult::Failed(why)) => ("FAILED", Some(why), 1),
            Err(Stop::Waiting(question)) => ("ERROR", Some(question), Status::Waiting.exit_code()),
            Err(stop) => ("ERROR", Some(stop.to_string()), stop.status().exit_code()),
        };
        code = own_code.max(code);
        let mut text = format!("{word:8} {}\n", path.display());
        for line in failure.as_deref().unwrap_or_default().lines() {
            text += &format!("    {line}\n");
        }
        output::print(&harmless(&text))?;
        let (group, name) =
            (path.parent().unwrap_or(&path).display().to_string(), path.display().to_string());
        trials.push(Trial { group, name, failure, journal: Some(path), took: start.elapsed() });
    }
    let failed = trials.iter().filter(|trial| trial.failure.is_some()).count();
    output::print(&format!(
        "\n{}: {} passed, {failed} failed\n",
        counted(trials.len() as u64, "journal"),
        trials.len() - failed
    ))?;
    junit.write("runner test", &trials)?;
    Ok(code)
}

fn find_journals(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Stop> {
    let mut found = indexmap::IndexSet::new();
    for path in paths {
        let path = runs::journal_named(path)?;
        let is_searched = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !matches!(entry.file_name().to_str(), Some(".runner" | ".git"))
        };
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched) {
            let entry = entry
                .map_err(|error| Stop::Invalid(format!("cannot look for journals: {error}")))?;
            let is_journal = |path: &Path| {
                path.extension().is_some_and(|extension| extension == "jsonl")
                    && Recording::is_at(path)
            };
            if !entry.path().is_dir() && (entry.depth() == 0 || is_journal(entry.path())) {
                found.insert(entry.into_path());
            }
        }
    }
    if found.is_empty() {
        return Err(Stop::Invalid(
            "no journal was found; record one with `runner FILE --record NAME.jsonl`".into(),
        ));
    }
    Ok(found.into_iter().collect())
}

async fn test(
    path: &Path,
    args: &TestArgs,
    interrupt: &CancellationToken,
) -> Result<TestResult, Stop> {
    let recording = Recording::read(path)?;
    let word = output::shell_word(&path.to_string_lossy());
    let prepared = prepare(&recording, args, interrupt).await?;
    if args.live {
        return record_again(&prepared, &recording, interrupt).await;
    }
    let Some(recorded) = &recording.outcome else {
        return Ok(TestResult::Failed(format!(
            "the recorded run never ended\nto finish it: runner resume {word}"
        )));
    };
    let audience = || Audience {
        person: Person::default(),
        watcher: &Unwatched,
        interrupt: interrupt.clone(),
    };
    let matching = if args.loose { Matching::Loose } else { Matching::Strict };
    let record_it = output::how_to_update(&word);
    let now = prepared.replay(&recording, matching, audience()).await.outcome;
    match difference(&recording, recorded, &now) {
        None => {
            if recording.header.accepted {
                output::warn(&format!("{}: {}", path.display(), output::ACCEPTED));
            }
            Ok(TestResult::Passed("ok"))
        }
        Some(_) if args.accept => {
            let run = prepared.accept(&recording, audience()).await?;
            if let Some(why) = exit_difference(recorded, &run.outcome) {
                run.discard();
                return Ok(TestResult::Failed(format!(
                    "the recorded responses no longer fit: {why}\n{record_it}"
                )));
            }
            run.replace().map(|()| TestResult::Passed("accepted"))
        }
        Some(why) => Ok(TestResult::Failed(format!(
            "{why}\n{record_it}\nor keep the recorded responses, with no model: runner test --accept {word}"
        ))),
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

fn difference(recording: &Recording, recorded: &Outcome, now: &Outcome) -> Option<String> {
    if let Some(Stop::Diverged(why)) = &now.stop {
        return Some(why.clone());
    }
    let why = exit_difference(recorded, now).or_else(|| {
        let diff = || journal::diff(&answer_text(&recorded.answer), &answer_text(&now.answer));
        (recorded.answer != now.answer)
            .then(|| format!("the answer differs from the recording:\n{}", diff()))
    });
    why.map(|why| recording.explain(why))
}

fn exit_difference(recorded: &Outcome, now: &Outcome) -> Option<String> {
    let (was, is) = (recorded.status.exit_code(), now.status.exit_code());
    match &now.stop {
        Some(Stop::Diverged(why)) => Some(why.clone()),
        _ if was == is => None,
        _ => Some(format!("the exit code was {was}, and is now {is}{}", output::reasons(now))),
    }
}

async fn record_again(
    prepared: &Prepared,
    recording: &Recording,
    interrupt: &CancellationToken,
) -> Result<TestResult, Stop> {
    history::remember(&recording.path);
    let person = Person::recalling(recording.answers());
    let progress = DisplayFlags::default().progress();
    let audience = Audience { person, watcher: &progress, interrupt: interrupt.clone() };
    let run = ticking(|| progress.tick(), prepared.record(Some(&recording.path), audience)).await?;

    let (was, now) = (recording.outcome.as_ref().map(|outcome| outcome.status), &run.outcome);
    let is_better = now.status == Status::Answered && was != Some(Status::Flagged);
    if now.stop.is_none() && (is_better || was.is_none_or(|was| was == now.status)) {
        return run.replace().map(|()| TestResult::Passed("recorded"));
    }
    let mut why = format!(
        "the new run exits {}, so the old recording is kept{}",
        now.status.exit_code(),
        output::reasons(now)
    );
    if let Some(path) = run.journal() {
        why += &format!("\nthe new run is in {}", path.display());
    }
    Ok(TestResult::Failed(why))
}
