//! Runs for callers, a bounded number at once. A flow is not `Send`, so each has a thread.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::ending::Ending;
use super::inputs::InputRights;
use super::order::Order;
use super::running::{Link, Running, link};
use crate::host::Stop;
use crate::journal::{Filing, SharedStore, Unattended, shared_store};
use crate::live::Person;
use crate::report::closing_line;
use crate::run::{self, Audience, Finished, Opened};
use crate::text::sha256;
use crate::workflow::Workflow;

/// How long a copy that is stopping lets a call that may act go on. Kubernetes allows 30 s.
const LAST_ACT: Duration = Duration::from_secs(20);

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
    /// Present where this is one of several copies.
    pub(super) shared: Option<&'static dyn SharedStore>,
    slots: Arc<Semaphore>,
    /// The folder that holds the journals' `.runner`, which the first task makes.
    base: OnceLock<PathBuf>,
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
        let (shared, base) = (shared_store()?, OnceLock::new());
        Ok(Arc::new(Self { workflow, terms, input_rights, shutdown, shared, slots, base }))
    }

    pub(super) fn description(&self) -> String {
        let own = self.workflow.description.as_deref().map(|text| text.trim().to_owned());
        own.unwrap_or_else(|| format!("Gives a task to the team `{}`.", self.workflow.name))
    }

    pub(super) fn journal(&self, id: &str) -> PathBuf {
        let journal = run::journal_path(&self.terms.file, id);
        match self.shared {
            Some(_) => journal,
            None => self.base.get_or_init(|| base_for_journals(&self.terms.file)).join(journal),
        }
    }

    /// The way back, for a journal in the shared store.
    pub(super) fn id_of(&self, journal: &Path) -> Option<String> {
        Some(journal.to_str()?.strip_prefix(self.journal("").to_str()?)?.to_owned())
    }

    /// Servers that agree in this are copies of each other.
    pub(super) fn identity(&self) -> String {
        let file = self.terms.file.file_stem().unwrap_or_default();
        format!("{}/{}", file.to_string_lossy(), self.workflow.name)
    }

    pub(super) fn filing(&self, topic: &[u8]) -> Filing {
        Filing { team: self.identity(), topic: sha256(topic) }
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
        let (running, link) = link(self.shutdown.child_token());
        self.spawn(order, slot, link).map(|()| running)
    }

    /// For a task that was accepted earlier, and so cannot be refused.
    pub(super) fn start_when_free(self: &Arc<Self>, order: Order) -> Running {
        let (team, (running, link)) = (self.clone(), link(self.shutdown.child_token()));
        tokio::spawn(async move {
            let interrupt = link.interrupt.clone();
            let slot = interrupt.run_until_cancelled(team.slots.clone().acquire_owned()).await;
            match slot {
                Some(Ok(slot)) => {
                    team.spawn(order, slot, link).unwrap_or_else(|why| (team.terms.log)(&why))
                }
                _ => link.end(Ending::of(Stop::Interrupted.into())).await,
            }
        });
        running
    }

    fn spawn(
        self: &Arc<Self>,
        order: Order,
        slot: OwnedSemaphorePermit,
        link: Link,
    ) -> Result<(), String> {
        let team = self.clone();
        let work = move || {
            let finished = run::block_on(team.carry_out(order, &link)).flatten();
            let finished = finished.unwrap_or_else(Finished::from);
            team.log(&finished);
            // Freed first, so that a caller who has its answer can send the next task.
            drop(slot);
            let ending = Ending::of(finished);
            futures::executor::block_on(link.end(ending));
        };
        let spawned = run::thread().spawn(work);
        spawned.map(drop).map_err(|error| format!("the server cannot start a run: {error}"))
    }

    async fn carry_out(&self, order: Order, link: &Link) -> Result<Finished, Stop> {
        let (unattended, interrupt) = (Unattended::default(), CancellationToken::new());
        let audience =
            Audience { person: self.person(), watcher: link, interrupt: interrupt.clone() };
        let pass_on_interrupt = async {
            link.interrupt.cancelled().await;
            // Another copy goes on at once, unless a call is left in doubt.
            let is_handed_on = self.shared.is_some() && self.shutdown.is_cancelled();
            let patience = if is_handed_on { LAST_ACT } else { Duration::ZERO };
            let no_acts = timeout(patience, unattended.acts.write()).await;
            interrupt.cancel();
            drop(no_acts);
            std::future::pending().await
        };
        tokio::select! {
            biased;
            never = pass_on_interrupt => never,
            finished = order.carry_out(self, unattended.clone(), audience) => finished,
        }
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
        if journal.is_none() && matches!(outcome.stop, Some(Stop::InUse(_))) {
            // Another copy was quicker.
            return;
        }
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
