//! Runs for callers, a bounded number at once. A flow is not `Send`, so each has a thread.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::ending::Ending;
use super::inputs::InputRights;
use super::order::Order;
use crate::host::{EffectId, Event, Pulse, Stop, Watcher};
use crate::live::Person;
use crate::report::{closing_line, milestone};
use crate::run::{self, Audience, Finished, Opened};
use crate::workflow::Workflow;

/// A caller that reads slowly misses progress, and never holds up its run.
const UNREAD_UPDATES: usize = 256;

/// A client gives up on a call that shows no progress, and one model call can take minutes.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// Who decides on a tool with `approval: ask`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Approver {
    Nobody,
    Caller,
    /// The operator has approved every tool and every plan.
    Operator,
}

/// What the operator has decided.
pub(crate) struct ServingTerms {
    pub file: PathBuf,
    pub overrides: Vec<String>,
    /// Each `NAME=VALUE` or `NAME=@FILE`.
    pub inputs: Vec<String>,
    pub allowed_inputs: Vec<String>,
    pub approver: Approver,
    pub jobs: u16,
    pub log: fn(&str),
}

pub(crate) struct Team {
    /// As it was offered at the start. Each task reads the files again, as any run does.
    pub(super) workflow: Workflow,
    pub(super) terms: ServingTerms,
    pub(super) input_rights: InputRights,
    pub(super) shutdown: CancellationToken,
    slots: Arc<Semaphore>,
    /// The folder that holds the journals' `.runner`, which the first task makes.
    base: OnceLock<PathBuf>,
}

pub(super) enum Update {
    Progress(String),
    Ended(Box<Ending>),
}

/// A run under way. Dropping this interrupts it.
pub(super) struct Running {
    updates: mpsc::Receiver<Update>,
    pub interrupt: DropGuard,
    /// Cancelled once the run has let go of its journal.
    pub ended: CancellationToken,
}

impl Running {
    pub async fn next(&mut self) -> Update {
        let broke_off = || Stop::Local("the run broke off; the server's log says why".into());
        let update = self.updates.recv().await;
        update.unwrap_or_else(|| Update::Ended(Ending::of(broke_off().into()).into()))
    }

    pub async fn next_or_heartbeat(&mut self) -> Update {
        let next = timeout(HEARTBEAT, self.next()).await;
        next.unwrap_or_else(|_| Update::Progress("still at work".into()))
    }
}

impl Team {
    pub fn open(terms: ServingTerms, shutdown: CancellationToken) -> Result<Arc<Self>, Stop> {
        let (opened, mut notices) = (Opened::today(&terms.file, &terms.overrides)?, Vec::new());
        let own = opened.read_inputs(&terms.file, &terms.inputs, &mut notices)?;
        for notice in notices {
            (terms.log)(&format!("warning: {notice}"));
        }
        let mut workflow = opened.workflow;
        let input_rights = InputRights::settle(&mut workflow, own, terms.allowed_inputs.clone())?;
        let slots = Arc::new(Semaphore::new(terms.jobs.into()));
        Ok(Arc::new(Self { workflow, terms, input_rights, shutdown, slots, base: OnceLock::new() }))
    }

    pub(super) fn description(&self) -> String {
        let own = self.workflow.description.as_deref().map(|text| text.trim().to_owned());
        own.unwrap_or_else(|| format!("Gives a task to the team `{}`.", self.workflow.name))
    }

    pub(super) fn journal(&self, id: &str) -> PathBuf {
        let base = self.base.get_or_init(|| base_for_journals(&self.terms.file));
        base.join(run::journal_path(&self.terms.file, id))
    }

    /// Those that may be this workflow's. Where there are none, no folder is made.
    pub(super) fn stored_journals(&self) -> impl Iterator<Item = PathBuf> {
        let has_any = bases(&self.terms.file).any(|base| base.join(run::RUNS_FOLDER).is_dir());
        let example = if has_any { self.journal("") } else { PathBuf::new() };
        let start = example.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let entries = example.parent().and_then(|folder| folder.read_dir().ok());
        (entries.into_iter().flatten().flatten())
            .filter(move |entry| entry.file_name().to_string_lossy().starts_with(&start))
            .map(|entry| entry.path())
    }

    /// The error is for the caller, and means that nothing was started.
    pub(super) fn start(self: &Arc<Self>, order: Order) -> Result<Running, String> {
        let slot = self.slots.clone().try_acquire_owned().map_err(|_| {
            format!(
                "the server is at its limit of {} tasks at once; try again later",
                self.terms.jobs
            )
        })?;
        let (running, link) = self.link();
        self.spawn(order, slot, link).map(|()| running)
    }

    /// For a task that was accepted earlier, and so cannot be refused.
    pub(super) fn start_when_free(self: &Arc<Self>, order: Order) -> Running {
        let (team, (running, link)) = (self.clone(), self.link());
        tokio::spawn(async move {
            let slot = link.interrupt.run_until_cancelled(team.slots.clone().acquire_owned()).await;
            match slot {
                Some(Ok(slot)) => {
                    team.spawn(order, slot, link).unwrap_or_else(|why| (team.terms.log)(&why))
                }
                _ => {
                    _ = link
                        .sender
                        .try_send(Update::Ended(Ending::of(Stop::Interrupted.into()).into()))
                }
            }
        });
        running
    }

    fn link(&self) -> (Running, Link) {
        let ((sender, updates), interrupt) =
            (mpsc::channel(UNREAD_UPDATES), self.shutdown.child_token());
        let ended = CancellationToken::new();
        let link =
            Link { sender, interrupt: interrupt.clone(), _ended: ended.clone().drop_guard() };
        (Running { updates, interrupt: interrupt.drop_guard(), ended }, link)
    }

    fn spawn(
        self: &Arc<Self>,
        order: Order,
        slot: OwnedSemaphorePermit,
        link: Link,
    ) -> Result<(), String> {
        let team = self.clone();
        let work = move || {
            let audience = Audience {
                person: team.person(),
                watcher: &link,
                interrupt: link.interrupt.clone(),
            };
            let finished = run::block_on(order.carry_out(&team, audience)).flatten();
            let finished = finished.unwrap_or_else(Finished::from);
            team.log(&finished);
            // Freed first, so that a caller who has its answer can send the next task.
            drop(slot);
            let _ = link.sender.blocking_send(Update::Ended(Ending::of(finished).into()));
        };
        let spawned = run::thread().spawn(work);
        spawned.map(drop).map_err(|error| format!("the server cannot start a run: {error}"))
    }

    /// Interrupts every run, and waits until each has closed its journal and its programs.
    pub(super) async fn close(&self) {
        self.shutdown.cancel();
        let _ = self.slots.acquire_many(self.terms.jobs.into()).await;
    }

    fn person(&self) -> Person {
        let person = Person::new(self.terms.approver == Approver::Operator, Vec::new());
        if self.terms.approver == Approver::Nobody { person.refusing_tools() } else { person }
    }

    fn log(&self, Finished { outcome, journal }: &Finished) {
        let journal = journal.iter().map(|path| format!("; journal: {}", path.display()));
        let reasons = outcome.stop.iter().map(Stop::to_string).chain(outcome.notices.clone());
        let reasons = reasons.map(|reason| format!("\n  {reason}"));
        (self.terms.log)(&(closing_line(outcome) + &journal.chain(reasons).collect::<String>()));
    }
}

/// An MCP client may start a server in any folder, such as `/`. Then the journals go beside the
/// workflow, or else into the home folder.
fn base_for_journals(workflow: &Path) -> PathBuf {
    let takes_journals = |base: &PathBuf| {
        let folder = base.join(run::RUNS_FOLDER);
        std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)).is_ok()
    };
    bases(workflow).find(takes_journals).unwrap_or_default()
}

fn bases(workflow: &Path) -> impl Iterator<Item = PathBuf> {
    [Some(PathBuf::new()), workflow.parent().map(Path::to_owned), std::env::home_dir()]
        .into_iter()
        .flatten()
}

/// A run's own end of its [`Running`].
struct Link {
    sender: mpsc::Sender<Update>,
    interrupt: CancellationToken,
    _ended: DropGuard,
}

impl Watcher for Link {
    fn event(&self, scope: &str, event: &Event) {
        if let Some(text) = milestone(scope, event) {
            let _ = self.sender.try_send(Update::Progress(text));
        }
    }

    fn pulse(&self, _: &EffectId, _: Pulse<'_>) {}
}
