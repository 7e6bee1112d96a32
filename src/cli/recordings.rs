//! Journals that are kept as tests: finding them, holding a replay against one, and replacing one.

use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;
use walkdir::WalkDir;

use super::{output, runs};
use crate::host::{Outcome, Status, Stop, Unwatched};
use crate::journal::{self, Recording};
use crate::live::Person;
use crate::report::{answer_text, harmless};
use crate::run::{Audience, UnsettledRun};

/// What a command made of one recording.
pub(super) struct Verdict {
    word: &'static str,
    pub failure: Option<String>,
    pub exit_code: u8,
}

impl Verdict {
    pub fn passed(word: &'static str) -> Self {
        Self { word, failure: None, exit_code: 0 }
    }

    pub fn failed(status: Status, why: String) -> Self {
        Self { word: "FAILED", failure: Some(why), exit_code: status.exit_code() }
    }

    pub fn print(&self, journal: &Path) -> Result<(), Stop> {
        let mut text = format!("{:8} {}\n", self.word, journal.display());
        for line in self.failure.as_deref().unwrap_or_default().lines() {
            text += &format!("    {line}\n");
        }
        output::print(&harmless(&text))
    }
}

impl From<Stop> for Verdict {
    fn from(stop: Stop) -> Self {
        let exit_code = stop.status().exit_code();
        let why = if let Stop::Waiting(question) = stop { question } else { stop.to_string() };
        Self { word: "ERROR", failure: Some(why), exit_code }
    }
}

pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Stop> {
    let mut found = indexmap::IndexSet::new();
    for path in paths {
        let path = runs::journal_named(path)?;
        if crate::journal::is_stored(&path) {
            found.insert(path);
            continue;
        }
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

/// The journals under `.runner` are a history, and are never rewritten.
pub(super) fn is_folder_of_them(path: &Path) -> bool {
    path.is_dir() && !journal::resolved(path).iter().any(|part| part == ".runner")
}

/// A replay shows nothing and asks nobody.
pub(super) fn no_audience(interrupt: &CancellationToken) -> Audience<'static> {
    Audience { person: Person::default(), watcher: &Unwatched, interrupt: interrupt.clone() }
}

/// A replay never waits, so a signal has no other chance to be seen.
pub(super) async fn check_interrupt(interrupt: &CancellationToken) -> Result<(), Stop> {
    tokio::task::yield_now().await;
    if interrupt.is_cancelled() { Err(Stop::Interrupted) } else { Ok(()) }
}

pub(super) fn difference(
    recording: &Recording,
    recorded: &Outcome,
    now: &Outcome,
) -> Option<String> {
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

pub(super) fn exit_difference(recorded: &Outcome, now: &Outcome) -> Option<String> {
    let (was, is) = (recorded.status.exit_code(), now.status.exit_code());
    match &now.stop {
        Some(Stop::Diverged(why)) => Some(why.clone()),
        _ if was == is => None,
        _ => Some(format!("the exit code was {was}, and is now {is}{}", output::reasons(now))),
    }
}

/// Puts `run` in the place of the recording that ended as `recorded`, if it ended alike or better.
/// The inner error says why the recording is kept.
pub(super) fn replace_unless_worse(
    recorded: Option<&Outcome>,
    run: UnsettledRun,
) -> Result<Result<(), String>, Stop> {
    let now = &run.outcome;
    let is_better = |was: &Outcome| now.status == Status::Answered && was.status != Status::Flagged;
    let is_alike = |was: &Outcome| (was.status, &was.stop) == (now.status, &now.stop);
    if recorded.map_or(now.stop.is_none(), |was| is_alike(was) || is_better(was)) {
        return run.replace().map(Ok);
    }
    let mut why = format!(
        "the new run exits {}, so the old recording is kept{}",
        now.status.exit_code(),
        output::reasons(now)
    );
    if let Some(Stop::Waiting(question)) = &now.stop {
        why += &format!("\n{question}");
    }
    if let Some(path) = run.journal() {
        why += &format!("\nthe new run is in {}", path.display());
    }
    Ok(Err(why))
}
