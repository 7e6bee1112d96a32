//! From a caller's message to a run.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use a2a::{A2AError, Message, PartContent, StreamResponse, TaskState};
use a2a_server::{AgentExecutor, ExecutorContext};
use futures::stream::{self, BoxStream, StreamExt};
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::updates::Updates;
use crate::serve::Team;
use crate::serve::ending::{Ending, open_question};
use crate::serve::team::{Order, Running, Update, Work};
use crate::text::json::text_of;

/// Progress is sent no oftener, because the handler drops a subscriber that falls behind.
const PACE: Duration = Duration::from_millis(200);

type Responses = BoxStream<'static, Result<StreamResponse, A2AError>>;

pub(super) struct Executor {
    team: Arc<Team>,
    /// By task. A run's token is also cancelled once it has ended.
    interrupts: Mutex<HashMap<String, CancellationToken>>,
}

impl Executor {
    pub fn new(team: Arc<Team>) -> Self {
        Self { team, interrupts: Mutex::default() }
    }

    fn interrupts(&self) -> MutexGuard<'_, HashMap<String, CancellationToken>> {
        self.interrupts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(&self, context: &ExecutorContext, is_reply: bool) -> Result<Running, String> {
        let message = context.message.as_ref().ok_or("there is no message")?;
        let trace_parent = context.service_params.get("traceparent").and_then(|all| all.first());
        let running = self.team.start(Order {
            id: context.task_id.clone(),
            work: work_in(message, is_reply)?,
            trace_parent: trace_parent.cloned(),
        })?;
        let mut interrupts = self.interrupts();
        interrupts.retain(|_, interrupt| !interrupt.is_cancelled());
        interrupts.insert(context.task_id.clone(), running.interrupt.token().clone());
        Ok(running)
    }
}

impl AgentExecutor for Executor {
    /// The handler reads this stream to its end, whether or not the caller stays.
    fn execute(&self, context: ExecutorContext) -> Responses {
        let is_reply = context.message.as_ref().is_some_and(|message| message.task_id.is_some());
        let started = self.start(&context, is_reply);
        let journal = self.team.journal(&context.task_id);
        let updates = Updates::new(context);
        let running = match started {
            Ok(running) => running,
            Err(why) => {
                // A waiting task is not lost to a reply that came at a bad time.
                let task = match open_question(&journal) {
                    Some(question) => updates.task(
                        TaskState::InputRequired,
                        Some(format!("The reply was not taken: {why}\n\n{question}")),
                    ),
                    None => updates.task(TaskState::Rejected, Some(why)),
                };
                return stream::iter([Ok(task)]).boxed();
            }
        };
        let first = updates.task(TaskState::Working, None);
        let rest = stream::unfold(Some((running, updates)), async |open| {
            let (mut running, updates) = open?;
            let (lines, ending) = gather(&mut running).await;
            let progress =
                (!lines.is_empty()).then(|| updates.status(TaskState::Working, lines.join("\n")));
            let responses: Vec<_> = progress
                .into_iter()
                .chain(ending.iter().flat_map(|ending| updates.ending(ending)))
                .collect();
            Some((responses, ending.is_none().then_some((running, updates))))
        });
        stream::iter([first]).chain(rest.flat_map(stream::iter)).map(Ok).boxed()
    }

    /// The handler itself marks the task.
    fn cancel(&self, context: ExecutorContext) -> Responses {
        self.interrupts().remove(&context.task_id).inspect(|interrupt| interrupt.cancel());
        stream::empty().boxed()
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

/// Text is the task, and data holds the inputs. Nothing that a message points to is fetched.
fn work_in(message: &Message, is_reply: bool) -> Result<Work, String> {
    let (mut texts, mut inputs) = (Vec::new(), Map::new());
    for part in &message.parts {
        match &part.content {
            PartContent::Text(text) => texts.push(text.clone()),
            PartContent::Data(data) if is_reply => texts.push(text_of(data)),
            PartContent::Data(Value::Object(data)) => inputs.extend(data.clone()),
            PartContent::Data(_) => return Err("a data part must be an object of inputs".into()),
            PartContent::Raw(_) | PartContent::Url(_) => {
                return Err("this agent takes no files; send the content as text".into());
            }
        }
    }
    let text = texts.join("\n");
    Ok(if is_reply {
        Work::Reply(text)
    } else {
        Work::Task { text: Some(text).filter(|text| !text.trim().is_empty()), inputs }
    })
}
