//! Runs for callers, a bounded number at once. A flow is not `Send`, so each has a thread.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::ending::Ending;
use crate::host::{EffectId, Event, Pulse, Stop, Watcher};
use crate::journal::Writer;
use crate::live::Person;
use crate::report::{closing_line, milestone};
use crate::run::{self, Aim, Audience, Finished, Given, Opened, Prepared, Revival};
use crate::workflow::Workflow;

/// A caller that reads slowly misses progress, and never holds up its run.
const UNREAD_UPDATES: usize = 256;

/// A workflow's mistakes are shown with its source, which is the operator's alone.
const CONCEALED: &str = "the workflow cannot run this task; the server's log says why";

/// Who decides on a tool with `approval: ask`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Approver {
    Nobody,
    Caller,
    /// The operator has approved every tool and every plan.
    Operator,
}

/// What the operator has decided.
pub(crate) struct Terms {
    pub file: PathBuf,
    pub overrides: Vec<String>,
    pub approver: Approver,
    pub jobs: u16,
    pub log: fn(&str),
}

pub(crate) struct Team {
    /// As it was offered at the start. Each task reads the files again, as any run does.
    pub(super) workflow: Workflow,
    pub(super) terms: Terms,
    pub(super) shutdown: CancellationToken,
    slots: Arc<Semaphore>,
    /// The folder that holds the journals' `.runner`, which the first task makes.
    base: OnceLock<PathBuf>,
}

/// All that a caller has a say in.
pub(super) struct Order {
    /// Names the journal, so the server chooses it.
    pub id: String,
    pub work: Work,
    /// The caller's W3C `traceparent`.
    pub trace_parent: Option<String>,
}

pub(super) enum Work {
    Task {
        text: Option<String>,
        inputs: Map<String, Value>,
    },
    /// The answer to the question that the run of this id stopped at.
    Reply(String),
}

pub(super) enum Update {
    Progress(String),
    Ended(Box<Ending>),
}

/// A run under way. Dropping this interrupts it.
pub(super) struct Running {
    updates: mpsc::Receiver<Update>,
    pub interrupt: DropGuard,
}

impl Running {
    pub async fn next(&mut self) -> Update {
        let broke_off = || Stop::Local("the run broke off; the server's log says why".into());
        let update = self.updates.recv().await;
        update.unwrap_or_else(|| Update::Ended(Ending::of(broke_off().into()).into()))
    }
}

impl Team {
    pub fn open(terms: Terms, shutdown: CancellationToken) -> Result<Arc<Self>, Stop> {
        let workflow = Opened::today(&terms.file, &terms.overrides)?.workflow;
        let slots = Arc::new(Semaphore::new(terms.jobs.into()));
        Ok(Arc::new(Self { workflow, terms, shutdown, slots, base: OnceLock::new() }))
    }

    pub(super) fn description(&self) -> String {
        let own = self.workflow.description.as_deref().map(|text| text.trim().to_owned());
        own.unwrap_or_else(|| format!("Gives a task to the team `{}`.", self.workflow.name))
    }

    pub(super) fn journal(&self, id: &str) -> PathBuf {
        let base = self.base.get_or_init(|| base_for_journals(&self.terms.file));
        base.join(run::journal_path(&self.terms.file, id))
    }

    /// The error is for the caller, and means that nothing was started.
    pub(super) fn start(self: &Arc<Self>, order: Order) -> Result<Running, String> {
        let slot = self.slots.clone().try_acquire_owned().map_err(|_| {
            format!(
                "the server is at its limit of {} tasks at once; try again later",
                self.terms.jobs
            )
        })?;
        let (sender, updates) = mpsc::channel(UNREAD_UPDATES);
        let (team, interrupt) = (self.clone(), self.shutdown.child_token());
        let running = Running { updates, interrupt: interrupt.clone().drop_guard() };
        let work = move || {
            let work = team.work(order, Relay(sender.clone()), interrupt);
            let mut finished = run::block_on(work).flatten().unwrap_or_else(Finished::from);
            team.log(&finished);
            if let (Some(Stop::Invalid(why) | Stop::Diverged(why)), Some(_)) =
                (&mut finished.outcome.stop, &finished.journal)
            {
                *why = CONCEALED.into();
            }
            // Freed first, so that a caller who has its answer can send the next task.
            drop(slot);
            let _ = sender.blocking_send(Update::Ended(Ending::of(finished).into()));
        };
        run::thread()
            .spawn(work)
            .map_err(|error| format!("the server cannot start a run: {error}"))?;
        Ok(running)
    }

    /// Interrupts every run, and waits until each has closed its journal and its programs.
    pub(super) async fn close(&self) {
        self.shutdown.cancel();
        let _ = self.slots.acquire_many(self.terms.jobs.into()).await;
    }

    async fn work(
        &self,
        order: Order,
        relay: Relay,
        interrupt: CancellationToken,
    ) -> Result<Finished, Stop> {
        let Terms { file, overrides, approver, .. } = &self.terms;
        let journal = self.journal(&order.id);
        let person = Person::new(*approver == Approver::Operator, Vec::new());
        let person = if *approver == Approver::Nobody { person.refusing_tools() } else { person };
        let audience = Audience { person, watcher: &relay, interrupt };
        // A resumed task needs the overrides too: the journal keeps no `--set` that holds a key.
        let given = Given {
            overrides: overrides.clone(),
            trace_parent: order.trace_parent,
            ..Given::default()
        };
        match order.work {
            Work::Task { text, inputs } => {
                if text.is_none() && self.workflow.lacks_task() {
                    return Err(Stop::Invalid("there is no task; send one as text".into()));
                }
                self.workflow.inputs.resolve(&inputs).map_err(Stop::Invalid)?;
                let given = Given { task: text, values: inputs, ..given };
                let prepared = Prepared::live(file, &given).map_err(|stop| self.conceal(&stop))?;
                Ok(prepared.record(Some(&journal), audience).await?.settle())
            }
            Work::Reply(text) => self.go_on(&journal, text, given, audience).await,
        }
    }

    /// The reply goes to the very question that was shown, even if branches now come in another
    /// order.
    async fn go_on(
        &self,
        journal: &Path,
        reply: String,
        given: Given,
        audience: Audience<'_>,
    ) -> Result<Finished, Stop> {
        let (writer, recording) = Writer::reopen(journal)?;
        let no_question = || Stop::Invalid("the task is not waiting for an answer".into());
        let (id, _) = recording.open_question().ok_or_else(no_question)?;
        let workflow = Some(&*self.terms.file);
        let revival = Revival { recording: &recording, workflow, given: &given, aim: Aim::Resume };
        let prepared = revival.prepare_unasked().map_err(|stop| self.conceal(&stop))?;
        let audience = Audience { person: audience.person.answering(id, reply), ..audience };
        Ok(prepared.resume(&recording, writer, audience).await.settle())
    }

    fn conceal(&self, stop: &Stop) -> Stop {
        (self.terms.log)(&stop.to_string());
        Stop::Local(CONCEALED.into())
    }

    fn log(&self, Finished { outcome, journal }: &Finished) {
        let journal = journal.iter().map(|path| format!("; journal: {}", path.display()));
        let stop = outcome.stop.iter().map(|stop| format!("\n  {stop}"));
        (self.terms.log)(&(closing_line(outcome) + &journal.chain(stop).collect::<String>()));
    }
}

/// An MCP client may start a server in any folder, such as `/`. Then the journals go beside the
/// workflow, or else into the home folder.
fn base_for_journals(workflow: &Path) -> PathBuf {
    let takes_journals = |base: &PathBuf| {
        let folder = base.join(run::RUNS_FOLDER);
        std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)).is_ok()
    };
    let bases = [Some(PathBuf::new()), workflow.parent().map(Path::to_owned), std::env::home_dir()];
    bases.into_iter().flatten().find(takes_journals).unwrap_or_default()
}

struct Relay(mpsc::Sender<Update>);

impl Watcher for Relay {
    fn event(&self, scope: &str, event: &Event) {
        if let Some(text) = milestone(scope, event) {
            let _ = self.0.try_send(Update::Progress(text));
        }
    }

    fn pulse(&self, _: &EffectId, _: Pulse<'_>) {}
}
