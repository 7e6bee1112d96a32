//! The library's API. Whatever is public here stays supported.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::{Aim, Audience, Finished, Given, Prepared, Revival};
use crate::host::{self, Status, Stop, Unwatched};
use crate::journal::{Matching, Recording};
use crate::live::Person;

/// One run of a workflow file. It prints nothing and asks nobody, and otherwise does what the
/// program does: it reads the environment and `.env`, and a live run writes a journal.
#[derive(Clone, Debug)]
#[must_use]
pub struct Run {
    workflow: PathBuf,
    given: Given,
    approves_all: bool,
    replies: Vec<String>,
    journal: Option<PathBuf>,
}

/// A run that reached its end, though perhaps in part: see [`Outcome::exit_code`].
#[derive(Debug)]
pub struct Outcome {
    inner: host::Outcome,
    journal: PathBuf,
}

/// A run that could not start, or stopped on the way.
#[derive(Debug, thiserror::Error)]
#[error("{stop}")]
pub struct Error {
    stop: Stop,
    journal: Option<PathBuf>,
}

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The disk, a `tool` step or an MCP server failed.
    Local,
    /// The workflow, an input or the journal is wrong.
    Invalid,
    /// The model server failed.
    Server,
    /// A replay differs from its recording.
    Diverged,
    /// A question had no reply.
    Waiting,
}

impl Run {
    /// Nothing is read until the run starts.
    pub fn new(workflow: impl Into<PathBuf>) -> Self {
        let (given, approves_all, replies, journal) = Default::default();
        Self { workflow: workflow.into(), given, approves_all, replies, journal }
    }

    /// The task, in place of the workflow's own.
    pub fn task(mut self, task: impl Into<String>) -> Self {
        self.given.task = Some(task.into());
        self
    }

    /// A value for one of the workflow's `inputs`.
    pub fn input(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.given.values.insert(name.into(), value.into());
        self
    }

    /// Changes a key of the workflow, as `--set path=value` does.
    pub fn set(mut self, path: &str, value: &str) -> Self {
        self.given.overrides.push(format!("{path}={value}"));
        self
    }

    /// Approves every plan and every tool.
    pub fn approve_all(self) -> Self {
        Self { approves_all: true, ..self }
    }

    /// The answer to the next question.
    pub fn reply(mut self, text: impl Into<String>) -> Self {
        self.replies.push(text.into());
        self
    }

    /// Where a live run writes its journal, in place of `.runner/runs`.
    pub fn record(self, journal: impl Into<PathBuf>) -> Self {
        Self { journal: Some(journal.into()), ..self }
    }

    /// Runs on the workflow's model servers, and blocks until the end.
    ///
    /// # Errors
    /// If the run does not reach its end.
    pub fn live(&self) -> Result<Outcome, Error> {
        self.block_on(async |audience| {
            Ok(Prepared::live(&self.workflow, &self.given)?
                .record(self.journal.as_deref(), audience)
                .await?
                .settle())
        })
    }

    /// Takes every result from `journal`, and calls nothing.
    ///
    /// # Errors
    /// If the run differs from the recording, or the recorded run stopped.
    pub fn replay(&self, journal: impl AsRef<Path>) -> Result<Outcome, Error> {
        let journal = journal.as_ref();
        self.block_on(async |audience| {
            let recording = Recording::read(journal)?;
            let (workflow, given) = (Some(&*self.workflow), &self.given);
            let revival = Revival { recording: &recording, workflow, given, aim: Aim::Replay };
            let prepared = revival.prepare(&audience).await?;
            Ok(prepared.replay(&recording, Matching::Strict, audience).await)
        })
    }

    /// On a thread of its own, so that the caller may be inside a runtime.
    fn block_on(
        &self,
        work: impl AsyncFnOnce(Audience<'_>) -> Result<Finished, Stop> + Send,
    ) -> Result<Outcome, Error> {
        let run = || {
            let person = Person::new(self.approves_all, self.replies.clone());
            super::block_on(work(Audience {
                person,
                watcher: &Unwatched,
                interrupt: Default::default(),
            }))?
        };
        let finished = std::thread::scope(|scope| {
            let thread = super::thread().spawn_scoped(scope, run);
            let thread = thread.map_err(|error| Stop::Local(format!("cannot start: {error}")))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        let Finished { outcome: mut inner, journal } = finished.unwrap_or_else(Finished::from);
        match inner.stop.take() {
            Some(stop) => Err(Error { stop, journal }),
            None => Ok(Outcome { inner, journal: journal.unwrap_or_default() }),
        }
    }
}

impl Outcome {
    /// Text, a parsed value under a schema, or null.
    pub fn answer(&self) -> &Value {
        &self.inner.answer
    }

    /// 0 if every check passed, 3 if the answer fell short, and 7 if `fail_when` held.
    pub fn exit_code(&self) -> u8 {
        self.inner.status.exit_code()
    }

    /// What went wrong on the way, including why an answer fell short.
    pub fn warnings(&self) -> &[String] {
        &self.inner.warnings
    }

    /// The workflow's `state` at the end.
    pub fn state(&self) -> &Map<String, Value> {
        &self.inner.state
    }

    /// The journal that was written or replayed.
    pub fn journal(&self) -> &Path {
        &self.journal
    }
}

impl Error {
    /// Match on this, never on the message.
    pub fn kind(&self) -> ErrorKind {
        match self.stop.status() {
            Status::Invalid => ErrorKind::Invalid,
            Status::ServerFailed => ErrorKind::Server,
            Status::Diverged => ErrorKind::Diverged,
            Status::Waiting => ErrorKind::Waiting,
            _ => ErrorKind::Local,
        }
    }

    /// The journal, if the run had started; `runner resume` goes on from it.
    pub fn journal(&self) -> Option<&Path> {
        self.journal.as_deref()
    }
}
