//! Wires one run: a loaded workflow, a journal around the live host, and the flow.

mod chat;
pub(crate) mod embed;
mod files;
pub(crate) mod history;
mod inputs;
mod notices;
mod open;
mod prepare;
mod rerun;
mod revive;
mod shown;
mod trust;

use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;

use crate::flow::{self, Assignment, Start};
use crate::host::{Event, Host, Outcome, Status, Stop, Watcher};
use crate::journal::{
    self, Header, Journal, Matching, Past, Recording, Rerun, Writer, workflow_path_for,
};
use crate::live::{Dry, Live, Person, Protected, Undo};
use crate::workflow::Workflow;
pub(crate) use chat::ContinuedChat;
pub(crate) use files::{read_cases, read_stdin, read_text, variables};
pub(crate) use inputs::is_from_stdin;
use notices::Notices;
pub(crate) use open::{Opened, check};
pub(crate) use prepare::{Given, Prepared};
pub(crate) use revive::{Aim, Revival, use_todays_server};
pub(crate) use shown::trace_of;
#[cfg(feature = "a2a")]
pub(crate) use trust::is_private;

pub(crate) const RUNS_FOLDER: &str = ".runner/runs";
const TIME_IN_ID: &str = "%Y%m%d-%H%M%S";

/// Runs `work` on this thread.
pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> Result<T, Stop> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Stop::Local(format!("cannot start: {error}")))?;
    let result = runtime.block_on(Box::pin(work));
    // A thread may still be waiting for a line from the terminal.
    runtime.shutdown_background();
    Ok(result)
}

/// A thread with as much stack as a main thread, which nested workflows need.
pub(crate) fn thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(8 << 20)
}

/// Tells one run from every other, and sorts by time.
pub(crate) fn fresh_id() -> String {
    format!("{}-{:08x}", jiff::Timestamp::now().strftime(TIME_IN_ID), rand::random::<u32>())
}

/// Whether [`fresh_id`] could have given this, so that it is safe in a path.
#[cfg(feature = "a2a")]
pub(crate) fn is_id(text: &str) -> bool {
    let is_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.split('-').map(str::len).eq([8, 6, 8]) && text.split('-').all(is_hex)
}

/// Where a run's journal goes, unless it is told otherwise.
pub(crate) fn journal_path(workflow: &Path, id: &str) -> PathBuf {
    match journal::has_database() {
        true => journal::stored_path(&journal_name(workflow, id)),
        false => journal_file(workflow, id),
    }
}

fn journal_file(workflow: &Path, id: &str) -> PathBuf {
    format!("{RUNS_FOLDER}/{}.jsonl", journal_name(workflow, id)).into()
}

fn journal_name(workflow: &Path, id: &str) -> String {
    format!("{}-{id}", workflow.file_stem().unwrap_or_default().to_string_lossy())
}

/// Has this process keep its journals in a database, if its environment names one.
pub(crate) fn choose_store(log: fn(&str)) {
    // Whatever would make a journal reads the variables too, and says what is wrong with them.
    let url = variables().ok().and_then(|mut variables| variables.remove(journal::STORE));
    if let Some(url) = url.filter(|url| !url.trim().is_empty()) {
        journal::use_database(url.trim().to_owned(), log);
    }
}

/// Who is around a run.
pub(crate) struct Audience<'a> {
    pub person: Person,
    pub watcher: &'a dyn Watcher,
    pub interrupt: CancellationToken,
}

pub(crate) struct Finished {
    pub outcome: Outcome,
    /// The journal that was written, or else the one that was read.
    pub journal: Option<PathBuf>,
}

impl From<Stop> for Finished {
    fn from(stop: Stop) -> Self {
        Self { outcome: Outcome::default().stopped(stop), journal: None }
    }
}

/// A run that has ended, and whose journal does not yet replace an earlier one.
pub(crate) struct UnsettledRun {
    pub outcome: Outcome,
    writer: Option<Writer>,
}

impl UnsettledRun {
    /// Puts the journal in its place, if the run reached its end.
    pub fn settle(mut self) -> Finished {
        if self.outcome.stop.is_none()
            && let Some(writer) = &mut self.writer
            && let Err(stop) = writer.take_place()
        {
            self.outcome = self.outcome.stopped(stop);
        }
        Finished {
            journal: self.writer.map(|writer| writer.path().to_owned()),
            outcome: self.outcome,
        }
    }

    /// Puts the journal in its place, however the run ended.
    pub fn replace(self) -> Result<(), Stop> {
        self.writer.map_or(Ok(()), |mut writer| writer.take_place())
    }

    pub fn journal(&self) -> Option<&Path> {
        self.writer.as_ref().map(Writer::path)
    }

    pub fn discard(self) {
        if let Some(writer) = self.writer {
            writer.discard();
        }
    }
}

impl Prepared {
    /// Runs live, recording to `journal` or to a new file under `.runner/runs`.
    pub async fn record(
        &self,
        journal: Option<&Path>,
        audience: Audience<'_>,
    ) -> Result<UnsettledRun, Stop> {
        let path = journal.map_or_else(|| journal_path(&self.path, &fresh_id()), Path::to_owned);
        Ok(self.run(Past::Nothing, Some(self.writer(&path, false)?), audience).await)
    }

    pub async fn replay(
        &self,
        recording: &Recording,
        matching: Matching,
        audience: Audience<'_>,
    ) -> Finished {
        let UnsettledRun { outcome, .. } =
            self.run(Past::Replay(recording, matching), None, audience).await;
        Finished { outcome, journal: Some(recording.path.clone()) }
    }

    /// Writes the recording again, with its responses and today's requests.
    pub async fn accept(
        &self,
        recording: &Recording,
        audience: Audience<'_>,
    ) -> Result<UnsettledRun, Stop> {
        let writer = self.writer(&recording.path, true)?;
        Ok(self.run(Past::Replay(recording, Matching::Loose), Some(writer), audience).await)
    }

    /// `writer` continues the recording's own file.
    pub async fn resume(
        &self,
        recording: &Recording,
        writer: Writer,
        audience: Audience<'_>,
    ) -> UnsettledRun {
        // A chat's next message does not rest on what its earlier replies wrote.
        if !recording.header.chat && Undo::of_run(writer.run_id()).was_used() {
            let why = "this run's changes were undone, so it cannot go on from them; run it anew";
            return UnsettledRun {
                outcome: Outcome::default().stopped(Stop::Invalid(why.into())),
                writer: None,
            };
        }
        let added =
            self.header.overrides.get(recording.header.overrides.len()..).unwrap_or_default();
        self.run(Past::Resume(recording, added.to_vec()), Some(writer), audience).await
    }

    /// Where the first request would go, and what it would say; `None` if the run needs none.
    pub async fn dry_run(&self) -> Result<Option<(String, serde_json::Value)>, Stop> {
        let dry = Dry::default();
        let outcome = flow::run(&dry, &self.workflow, self.assignment()).await;
        match dry.into_first() {
            Some((place, request)) => {
                Ok(Some((self.vault.mask(place), self.vault.mask_json(request))))
            }
            None => outcome.stop.map_or(Ok(None), Err),
        }
    }

    async fn run(
        &self,
        past: Past<'_>,
        writer: Option<Writer>,
        audience: Audience<'_>,
    ) -> UnsettledRun {
        let vault = self.vault.for_one_run();
        let notices = Notices::new(audience.watcher, &vault);
        if let Past::Replay(recording, _) | Past::Resume(recording, _) = past
            && let Some(earlier) = &recording.outcome
        {
            notices.tell(earlier.notices.clone());
        }
        notices.tell(self.notices());
        let agents = self.workflow.with_included().into_iter().flat_map(Workflow::local_agents);
        let protected = Protected {
            sources: self.sources.clone(),
            skills: agents.flat_map(|agent| agent.skills.clone()).collect(),
            is_journal: Recording::starts_at,
        };
        let undo = Undo::of_run(writer.as_ref().map_or("", Writer::run_id));
        let replayed_changes = match past {
            Past::Replay(recording, _) => Some(recording.changed_files()),
            Past::Nothing | Past::Resume(..) => None,
        };
        if matches!(past, Past::Resume(..)) || self.ancestry.is_some() {
            vault.assume_masks_shown();
        }
        let live = Live::new(vault.clone(), audience.person, &notices, audience.interrupt.clone())
            .protecting(protected, undo.clone())
            .remembering_for(self.header.memory_context.clone());
        #[cfg(feature = "otel")]
        let traced = match past {
            Past::Replay(..) => None,
            _ => crate::trace::Traced::around(
                &live,
                &self.workflow.name,
                self.trace_parent.as_deref(),
            ),
        };
        #[cfg(feature = "otel")]
        let host: &dyn Host = traced.as_ref().map_or(&live, |traced| traced);
        #[cfg(not(feature = "otel"))]
        let host: &dyn Host = &live;
        let rerun = self.reuse();
        notices.tell(rerun.iter().flat_map(Rerun::opening_notices));
        let journal = Journal::new(host, past, writer, audience.interrupt)
            .reusing(rerun.as_ref())
            .unattended(self.unattended.as_ref());
        let flow = async {
            let outcome = flow::run(&journal, &self.workflow, self.assignment()).await;
            if let (Some(rerun), None) = (&rerun, &outcome.stop) {
                notices.tell(rerun.closing_notices());
            }
            let changed_files = replayed_changes.unwrap_or_else(|| undo.close());
            notices.add_to(Outcome {
                reuse: rerun.as_ref().map(Rerun::tally),
                changed_files,
                ..outcome
            })
        };
        let mut outcome = journal.keep(flow).await;
        // Whatever writes to a pipe may be slower to start than this run was. A replay has no
        // pipe, so this stays out of the journal.
        if outcome.status == Status::Answered && self.leaves_stdin && files::stdin_has_text() {
            notices.tell([prepare::UNREAD_STDIN.into()]);
            outcome.warnings.push(prepare::UNREAD_STDIN.into());
            outcome.status = Status::Incomplete;
        }
        #[cfg(feature = "otel")]
        if let Some(traced) = &traced {
            traced.end(&outcome);
        }
        live.close().await;
        if let (unused @ 1.., None) = (live.person().unused_replies(), &outcome.stop) {
            let message = format!("no question came up for the last {unused} of the --reply texts");
            audience.watcher.event("", &Event::Warning { message });
        }
        UnsettledRun { outcome, writer: journal.into_writer() }
    }

    fn assignment(&self) -> Assignment<'_> {
        let Header { chat, task, history, state, attached, .. } = &self.header;
        let start = if *chat { Start::Chat } else { Start::Task(task.as_deref()) };
        Assignment { start, history, state, inputs: &self.inputs, attached }
    }

    fn writer(&self, path: &Path, accepted: bool) -> Result<Writer, Stop> {
        // Whoever first wrote the header, these are this release's requests.
        let Header { runner, behaviour, .. } = Header::default();
        let workflow = workflow_path_for(&self.path, path);
        let header =
            Header { runner, behaviour, id: fresh_id(), workflow, accepted, ..self.header.clone() };
        Writer::create(path, &header)
    }
}
