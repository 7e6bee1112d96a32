//! The runs that this server has started. Each has a thread, and none depends on an open page.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::journals::Glance;
use super::work::Work;
use super::{Ui, secret};
use crate::host::{EffectId, Event, Pulse, Question, Stop, Watcher};
use crate::live::Person;
use crate::report::live::{Asked, Now};
use crate::report::{Activities, closing_line};
use crate::run::{self, Audience, Finished};

/// By their journals. One that has ended stays only if it has a failure to tell.
#[derive(Default)]
pub(super) struct Jobs(Mutex<HashMap<PathBuf, Arc<Job>>>);

pub(super) struct Job {
    state: watch::Sender<JobState>,
    pub interrupt: CancellationToken,
}

#[derive(Default)]
struct JobState {
    has_begun: bool,
    has_ended: bool,
    activities: Activities,
    question: Option<(Asked, oneshot::Sender<String>)>,
    /// The latest thing that runner had to say while a call was under way.
    notice: Option<String>,
    /// Why it ended, if its journal does not say.
    failure: Option<Stop>,
}

impl Jobs {
    fn all(&self) -> MutexGuard<'_, HashMap<PathBuf, Arc<Job>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, journal: &Path) -> Option<Arc<Job>> {
        self.all().get(journal).cloned()
    }

    /// Waits until each has closed its journal and its programs.
    pub async fn ended(&self) {
        let jobs: Vec<_> = self.all().values().cloned().collect();
        for job in jobs {
            let _ = job.state.subscribe().wait_for(|state| state.has_ended).await;
        }
    }
}

/// Returns once the run is under way. A mistake that keeps it from starting is the error.
pub(super) async fn launch(ui: &Arc<Ui>, journal: &Path, work: Work) -> Result<(), Stop> {
    let job = Job { state: watch::Sender::default(), interrupt: ui.shutdown.child_token() };
    let job = Arc::new(job);
    {
        let mut all = ui.jobs.all();
        if all.get(journal).is_some_and(|other| !other.state.borrow().has_ended) {
            return Err(Stop::Invalid("this run is going on already".into()));
        }
        let (own, ui, path) = (job.clone(), ui.clone(), journal.to_owned());
        let spawned = run::thread().spawn(move || own.carry_out(&ui, &path, work));
        spawned.map_err(|error| Stop::Local(format!("cannot start a run: {error}")))?;
        all.insert(journal.to_owned(), job.clone());
    }
    let mut state = job.state.subscribe();
    match state.wait_for(|state| state.has_begun || state.has_ended).await {
        Ok(state) if !state.has_begun => state.failure.clone().map_or(Ok(()), Err),
        _ => Ok(()),
    }
}

impl Job {
    fn carry_out(self: Arc<Self>, ui: &Ui, journal: &Path, work: Work) {
        let asker = self.clone();
        let person = Person::elsewhere(Arc::new(move |question| asker.ask(question)));
        let audience = Audience { person, watcher: &*self, interrupt: self.interrupt.clone() };
        let finished = run::block_on(work.carry_out(journal, audience)).flatten();
        let Finished { outcome, .. } = finished.unwrap_or_else(Finished::from);

        let recorded = Glance::at(journal).ok().flatten().and_then(|run| run.outcome?.stop);
        let failure = outcome.stop.clone().filter(|stop| Some(stop) != recorded.as_ref());
        let has_begun = self.state.borrow().has_begun;
        if has_begun {
            (ui.terms.log)(&format!("{}; journal: {}", closing_line(&outcome), journal.display()));
        }
        if failure.is_none() || !has_begun {
            ui.jobs.all().remove(journal);
        }
        self.state.send_replace(JobState {
            has_begun,
            has_ended: true,
            failure,
            ..Default::default()
        });
    }

    fn ask(&self, question: &Question) -> oneshot::Receiver<String> {
        let (answer, answered) = oneshot::channel();
        let asked = Asked { ticket: secret(), question: question.clone() };
        self.state.send_modify(|state| {
            (state.has_begun, state.question) = (true, Some((asked, answer)));
        });
        answered
    }

    /// Closes the question that has this ticket, and gives the way to answer it.
    pub fn take_question(&self, ticket: &str) -> Option<oneshot::Sender<String>> {
        let mut taken = None;
        self.state.send_modify(|state| {
            taken = state.question.take_if(|(asked, _)| asked.ticket == ticket);
        });
        taken.map(|(_, answer)| answer)
    }

    pub fn is_asking(&self) -> bool {
        self.state.borrow().question.is_some()
    }

    pub fn now(&self) -> Now {
        let state = self.state.borrow();
        Now {
            journal: String::new(),
            is_running: !state.has_ended,
            activities: state.activities.listed(),
            question: state.question.as_ref().map(|(asked, _)| asked.clone()),
            notice: state.notice.clone(),
            failure: state.failure.as_ref().map(Stop::to_string),
        }
    }
}

impl Watcher for Job {
    fn event(&self, _: &str, event: &Event) {
        self.state.send_modify(|state| match event {
            // It may come before there is a journal, and a mistake may still follow.
            Event::Warning { message } => state.notice = Some(message.clone()),
            Event::ModelCall { .. } => (state.has_begun, state.notice) = (true, None),
            _ => state.has_begun = true,
        });
    }

    fn pulse(&self, id: &EffectId, pulse: Pulse<'_>) {
        self.state.send_modify(|state| {
            state.has_begun = true;
            state.activities.update(id, &pulse);
            if let Pulse::Retrying { why, .. } = pulse {
                state.notice = Some(why.to_owned());
            }
        });
    }
}
