//! The tasks of a server that is alone. It remembers them, and reads journals only at its start.

mod contexts;
mod restore;
mod store;

use std::sync::Arc;

use a2a::{A2AError, Message, Task, TaskState};
use async_trait::async_trait;

use super::message::Sent;
use super::recorded::withdraw;
use super::subscription::Subscription;
use super::tasks::{TaskError, Tasks};
use super::updates::Updates;
use crate::host::Status;
use crate::serve::Team;
use crate::serve::ending::open_question;
use crate::serve::order::Order;
use crate::serve::running::Running;
use contexts::Contexts;
use store::Store;

pub(super) struct LocalTasks {
    team: Arc<Team>,
    store: Store,
    contexts: Contexts,
}

#[async_trait]
impl Tasks for LocalTasks {
    async fn send(
        self: Arc<Self>,
        message: Message,
        trace_parent: Option<String>,
    ) -> Result<Subscription, TaskError> {
        let sent = match message.task_id.clone() {
            Some(id) => {
                Sent::reply(message, self.store.get(&id)?, open_question(&self.team.journal(&id))?)?
            }
            None => Sent::opening(message),
        };
        let id = sent.task.id.clone();
        let work = sent.work(self.contexts.answered_in(&sent.task.context_id), None);
        match work.and_then(|work| self.team.start(Order { id: id.clone(), work, trace_parent })) {
            Ok(running) => self.follow(sent.started(), running),
            Err(why) => {
                let task = sent.refused(why);
                self.store.put(task.clone());
                return Ok(Subscription::ended(task));
            }
        }
        Ok(self.store.subscribe(&id)?)
    }

    async fn get(&self, id: &str) -> Result<Task, TaskError> {
        Ok(self.store.get(id)?)
    }

    async fn in_context(&self, context_id: &str) -> Result<Vec<Task>, TaskError> {
        Ok(self.store.in_context(context_id))
    }

    async fn subscribe(self: Arc<Self>, id: &str) -> Result<Subscription, TaskError> {
        Ok(self.store.subscribe(id)?)
    }

    async fn cancel(&self, id: &str) -> Result<Task, TaskError> {
        let subscription = self.store.subscribe(id)?;
        let task =
            if self.store.interrupt(id) { subscription.settled().await } else { subscription.task };
        match task.status.state {
            TaskState::Canceled => Ok(task),
            ref state if state.is_terminal() => Err(A2AError::task_not_cancelable(id).into()),
            _ => {
                self.withdraw(id);
                self.store.settle(id, vec![Updates::of(&task).cancelled()]);
                self.get(id).await
            }
        }
    }
}

impl LocalTasks {
    pub fn start(team: Arc<Team>) -> Arc<Self> {
        let tasks = Arc::new(Self { team, store: Store::default(), contexts: Contexts::default() });
        restore::all(&tasks);
        tasks
    }

    /// Keeps `task` up to date with its run.
    fn follow(self: &Arc<Self>, task: Task, running: Running) {
        let (tasks, id, updates) = (self.clone(), task.id.clone(), Updates::of(&task));
        let context_id = task.context_id.clone();
        self.store.put_working(task, running.interrupt.token().clone());
        tokio::spawn(async move {
            let ending = updates.relay(running, |update| tasks.store.publish(&id, update)).await;
            let last = match ending.outcome.status {
                Status::Interrupted if tasks.team.shutdown.is_cancelled() => {
                    vec![updates.progress(
                        "The server is stopping. The task goes on when it starts again.".into(),
                    )]
                }
                Status::Interrupted => {
                    tasks.withdraw(&id);
                    vec![updates.cancelled()]
                }
                _ => updates.ending(&ending),
            };
            if !ending.outcome.answer.is_null() {
                tasks.contexts.note_answer(&context_id, &id);
            }
            tasks.store.settle(&id, last);
        });
    }

    fn withdraw(&self, id: &str) {
        if let Err(stop) = withdraw(&self.team.journal(id)) {
            (self.team.terms.log)(&format!(
                "a restart may take up the cancelled task {id}: {stop}"
            ));
        }
    }
}
