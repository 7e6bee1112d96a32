//! The tasks of a server that is one of several copies. The shared store says how each stands, so
//! any copy answers for any task.

mod duties;
mod follow;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use a2a::{A2AError, Message, Task, TaskState};
use async_trait::async_trait;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::message::Sent;
use super::recorded::{RecordedTask, withdraw};
use super::subscription::{Subscription, no_subscribers};
use super::tasks::{TASKS_OF_CONTEXT, TaskError, Tasks};
use crate::host::Stop;
use crate::journal::{Glance, SharedStore};
use crate::serve::ending::open_question;
use crate::serve::order::Order;
use crate::serve::running::Acceptance;
use crate::serve::{STORE_AWAY, Team, aside};

/// How long a cancelled task's writer is given to let go. A frozen one loses it sooner.
const LETTING_GO: Duration = Duration::from_secs(30);
/// How often it is asked meanwhile.
const LOOK: Duration = Duration::from_millis(100);

/// Each is alive for as long as this copy has the task's run.
type Interrupts = HashMap<String, Weak<CancellationToken>>;

pub(super) struct SharedTasks {
    team: Arc<Team>,
    store: &'static dyn SharedStore,
    interrupts: Mutex<Interrupts>,
}

#[async_trait]
impl Tasks for SharedTasks {
    async fn send(
        self: Arc<Self>,
        message: Message,
        trace_parent: Option<String>,
    ) -> Result<Subscription, TaskError> {
        // Apart from the request, since a caller that hangs up would interrupt the run.
        let sending = tokio::spawn(self.accept(message, trace_parent)).await;
        sending.map_err(|error| Stop::Local(error.to_string()))?
    }

    async fn get(&self, id: &str) -> Result<Task, TaskError> {
        Ok(self.read(id).await?.ok_or_else(|| A2AError::task_not_found(id))?.task)
    }

    async fn in_context(&self, context_id: &str) -> Result<Vec<Task>, TaskError> {
        let mut tasks = Vec::new();
        for id in self.ids_in(context_id).await?.iter().rev() {
            tasks.extend(self.read(id).await?.map(|recorded| recorded.task));
        }
        Ok(tasks)
    }

    async fn subscribe(self: Arc<Self>, id: &str) -> Result<Subscription, TaskError> {
        // First, so that nothing falls between the task as it is and what follows.
        let seen = self.news(id, None).await?.line_count;
        let (task, subscribers) = (self.get(id).await?, no_subscribers());
        let subscription = Subscription::new(task.clone(), &subscribers);
        tokio::spawn(async move { self.watch(&task, Some(seen), &subscribers).await });
        Ok(subscription)
    }

    async fn cancel(&self, id: &str) -> Result<Task, TaskError> {
        if !self.get(id).await?.status.state.is_terminal() {
            let at_work =
                |_| A2AError::internal("the task's run has not let go of it yet; ask again");
            timeout(LETTING_GO, self.insist_on_cancelling(id)).await.map_err(at_work)??;
        }
        let task =
            Some(self.get(id).await?).filter(|task| task.status.state == TaskState::Canceled);
        Ok(task.ok_or_else(|| A2AError::task_not_cancelable(id))?)
    }
}

impl SharedTasks {
    pub fn start(team: Arc<Team>, store: &'static dyn SharedStore) -> Arc<Self> {
        let tasks = Arc::new(Self { team, store, interrupts: Mutex::default() });
        tokio::spawn(tasks.clone().see_to_duties());
        tasks
    }

    /// The caller hears of a task only once the store has it.
    async fn accept(
        self: Arc<Self>,
        message: Message,
        trace_parent: Option<String>,
    ) -> Result<Subscription, TaskError> {
        let earlier = match (&message.task_id, &message.context_id) {
            (None, Some(context_id)) => self.ids_in(context_id).await?,
            _ => Vec::new(),
        };
        let sent = match message.task_id.clone() {
            Some(id) => {
                let (task, journal) = (self.get(&id).await?, self.team.journal(&id));
                Sent::reply(message, task, self.ask(move |_| open_question(&journal)).await?)?
            }
            None => Sent::opening(message),
        };
        let work = sent.work(earlier, Some(self.team.filing(sent.task.context_id.as_bytes())));
        let id = sent.task.id.clone();
        match work.and_then(|work| self.team.start(Order { id, work, trace_parent })) {
            Ok(mut running) => {
                let acceptance = running.accepted().await.map_err(|stop| match stop {
                    Stop::Interrupted => TaskError::from(A2AError::internal(format!(
                        "the server stopped before it knew whether the message was stored; ask for the task {}",
                        sent.task.id
                    ))),
                    stop => stop.into(),
                })?;
                let subscription = self.follow(sent.started(), running);
                Ok(match acceptance {
                    Acceptance::Recorded => subscription,
                    // The store will never know of it, so this is the caller's only word.
                    Acceptance::Unrecorded => Subscription::ended(subscription.settled().await),
                })
            }
            Err(why) => Ok(Subscription::ended(sent.refused(why))),
        }
    }

    async fn insist_on_cancelling(&self, id: &str) -> Result<(), Stop> {
        loop {
            let journal = self.team.journal(id);
            self.ask(move |store| store.ask_to_cancel(&journal)).await?;
            if self.try_to_cancel(id).await? {
                return Ok(());
            }
            sleep(LOOK).await;
        }
    }

    /// Gives whether the task is now over. If not, a run still has it.
    async fn try_to_cancel(&self, id: &str) -> Result<bool, Stop> {
        self.interrupt_of(id).inspect(|interrupt| interrupt.cancel());
        let journal = self.team.journal(id);
        self.ask(move |_| match withdraw(&journal) {
            Err(Stop::InUse(_)) => Ok(false),
            withdrawn => withdrawn.map(|()| true),
        })
        .await
    }

    async fn read(&self, id: &str) -> Result<Option<RecordedTask>, Stop> {
        let (team, journal) = (self.team.clone(), self.team.journal(id));
        self.ask(move |_| {
            let is_own = |run: &Glance| {
                run.header.filing.as_ref().is_some_and(|it| it.team == team.identity())
            };
            Ok(Glance::at(&journal)?.filter(is_own).and_then(|run| RecordedTask::of(run, &team)))
        })
        .await
    }

    /// The one that settled last is last.
    async fn ids_in(&self, context_id: &str) -> Result<Vec<String>, Stop> {
        let filing = self.team.filing(context_id.as_bytes());
        let journals = self.ask(move |store| store.filed_under(&filing, TASKS_OF_CONTEXT)).await?;
        Ok(journals.iter().filter_map(|journal| self.team.id_of(journal)).collect())
    }

    async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&'static dyn SharedStore) -> Result<T, Stop> + Send + 'static,
    ) -> Result<T, Stop> {
        let store = self.store;
        if !store.is_reached() {
            return Err(Stop::StoreAway(STORE_AWAY.into()));
        }
        aside(move || question(store)).await.inspect_err(|stop| {
            // An outage is told once, when it begins.
            if !matches!(stop, Stop::StoreAway(_)) {
                (self.team.terms.log)(&stop.to_string());
            }
        })
    }

    fn interrupt_of(&self, id: &str) -> Option<Arc<CancellationToken>> {
        self.interrupts().get(id)?.upgrade()
    }

    fn interrupts(&self) -> MutexGuard<'_, Interrupts> {
        self.interrupts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
