//! From a caller's message to a run, and from the run back to its task.

use std::sync::Arc;
use std::time::Duration;

use a2a::{A2AError, Message, PartContent, Role, Task, TaskState};
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};

use super::contexts::Contexts;
use super::store::{Store, Subscription};
use super::updates::{self, Updates};
use crate::host::{Outcome, Status};
use crate::journal::{ServedTask, Writer};
use crate::serve::Team;
use crate::serve::ending::{Ending, OpenQuestion, open_question};
use crate::serve::order::{Earlier, NewTask, Order, Work};
use crate::serve::team::{Running, Update};
use crate::text::json::text_of;

/// Progress is sent no oftener, so that a burst of it is one update.
const PACE: Duration = Duration::from_millis(200);

pub(super) struct Tasks {
    pub team: Arc<Team>,
    pub store: Store,
    pub contexts: Contexts,
}

impl Tasks {
    pub fn new(team: Arc<Team>) -> Self {
        Self { team, store: Store::default(), contexts: Contexts::default() }
    }

    /// Starts a task, or answers the question of one. It goes on whether or not the caller stays.
    pub fn send(
        self: &Arc<Self>,
        message: Message,
        trace_parent: Option<String>,
    ) -> Result<Subscription, A2AError> {
        if message.role != Role::User {
            return Err(A2AError::invalid_params(
                "a caller's message must have the role ROLE_USER",
            ));
        }
        let mut task = match &message.task_id {
            Some(id) => self.waiting_task(id, &message)?,
            None => {
                let context_id = message.context_id.clone().filter(|id| !id.trim().is_empty());
                let context_id = context_id.unwrap_or_else(a2a::new_context_id);
                updates::new_task(a2a::new_task_id(), context_id)
            }
        };
        let started = (self.work_in(&message, &task))
            .and_then(|work| self.team.start(Order { id: task.id.clone(), work, trace_parent }));
        task.history
            .get_or_insert_default()
            .extend(task.status.message.take().into_iter().chain([message]));
        match started {
            Ok(running) => {
                let id = task.id.clone();
                self.follow(task, running);
                self.store.subscribe(&id)
            }
            Err(why) => Ok(Subscription::ended(self.refuse(task, why))),
        }
    }

    /// Returns once the run has ended and its journal says so, so that no restart takes it up.
    pub async fn cancel(&self, id: &str) -> Result<Task, A2AError> {
        let subscription = self.store.subscribe(id)?;
        let task =
            if self.store.interrupt(id) { subscription.settled().await } else { subscription.task };
        match task.status.state {
            TaskState::Canceled => Ok(task),
            ref state if state.is_terminal() => Err(A2AError::task_not_cancelable(id)),
            _ => {
                self.withdraw(id);
                self.store.settle(id, vec![Updates::of(&task).cancelled()]);
                self.store.get(id)
            }
        }
    }

    /// Keeps `task` up to date with its run.
    pub fn follow(self: &Arc<Self>, mut task: Task, mut running: Running) {
        let (tasks, id, updates) = (self.clone(), task.id.clone(), Updates::of(&task));
        let context_id = task.context_id.clone();
        task.status = updates.status(TaskState::Working, None);
        self.store.put_working(task, running.interrupt.token().clone());
        tokio::spawn(async move {
            let ending = loop {
                let (lines, ending) = gather(&mut running).await;
                if !lines.is_empty() {
                    tasks.store.publish(&id, updates.progress(lines.join("\n")));
                }
                if let Some(ending) = ending {
                    break ending;
                }
            };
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
        let withdrawn = |last| Outcome { withdrawn: true, ..last };
        if let Err(stop) = Writer::give_up(&self.team.journal(id), withdrawn) {
            (self.team.terms.log)(&format!(
                "a restart may take up the cancelled task {id}: {stop}"
            ));
        }
    }

    fn waiting_task(&self, id: &str, reply: &Message) -> Result<Task, A2AError> {
        let task = self.store.get(id)?;
        if task.status.state.is_terminal() {
            Err(A2AError::unsupported_operation("the task has ended"))
        } else if reply.context_id.as_ref().is_some_and(|context| *context != task.context_id) {
            Err(A2AError::invalid_params("the task belongs to another `contextId`"))
        } else if task.status.state != TaskState::InputRequired {
            Err(A2AError::invalid_request("the task is at work, and has asked nothing"))
        } else {
            Ok(task)
        }
    }

    /// A waiting task is not lost to a reply that came at a bad time.
    fn refuse(&self, mut task: Task, why: String) -> Task {
        let (state, text) = match open_question(&self.team.journal(&task.id)) {
            Some(OpenQuestion { text: question, .. }) => {
                (TaskState::InputRequired, format!("The reply was not taken: {why}\n\n{question}"))
            }
            None => (TaskState::Rejected, why),
        };
        task.status = Updates::of(&task).status(state, Some(text));
        self.store.put(task.clone());
        task
    }

    /// Text is the task, and data holds the inputs. Nothing that a message points to is fetched.
    fn work_in(&self, message: &Message, task: &Task) -> Result<Work, String> {
        let is_reply = message.task_id.is_some();
        let (mut texts, mut inputs) = (Vec::new(), Map::new());
        for part in &message.parts {
            match &part.content {
                PartContent::Text(text) => texts.push(text.clone()),
                PartContent::Data(data) if is_reply => texts.push(text_of(data)),
                PartContent::Data(Value::Object(data)) => inputs.extend(data.clone()),
                PartContent::Data(_) => {
                    return Err("a data part must be an object of inputs".into());
                }
                PartContent::Raw(_) | PartContent::Url(_) => {
                    return Err("this agent takes no files; send the content as text".into());
                }
            }
        }
        let text = texts.join("\n");
        if is_reply {
            return Ok(Work::Reply(text));
        }
        Ok(Work::Task(NewTask {
            text: Some(text).filter(|text| !text.trim().is_empty()),
            inputs,
            earlier: Earlier::Runs(self.contexts.answered_in(&task.context_id)),
            memory_context: Some(task.context_id.clone()),
            served: Some(ServedTask {
                task_id: task.id.clone(),
                context_id: task.context_id.clone(),
                message_id: message.message_id.clone(),
            }),
        }))
    }
}

/// The next lines of progress, and the ending if it follows at once.
async fn gather(running: &mut Running) -> (Vec<String>, Option<Box<Ending>>) {
    let (mut lines, mut update) = (Vec::new(), running.next().await);
    let deadline = Instant::now() + PACE;
    loop {
        match update {
            Update::Progress(line) => lines.push(line),
            Update::Ended(ending) => return (lines, Some(ending)),
        }
        let Ok(next) = timeout_at(deadline, running.next()).await else { return (lines, None) };
        update = next;
    }
}
