//! What a task's caller is told.

use std::time::{Duration, SystemTime};

use a2a::{
    Artifact, Message, Part, Role, StreamResponse, Task, TaskArtifactUpdateEvent, TaskState,
    TaskStatus, TaskStatusUpdateEvent,
};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::host::Status;
use crate::serve::ending::Ending;
use crate::serve::running::{Running, Update};

/// Progress is sent no oftener, so that a burst of it is one update.
pub(super) const PACE: Duration = Duration::from_millis(200);

pub(super) fn new_task(id: String, context_id: String) -> Task {
    let status = TaskStatus { state: TaskState::Submitted, message: None, timestamp: None };
    Task { id, context_id, status, history: None, artifacts: None, metadata: None }
}

pub(super) struct Updates {
    id: String,
    context_id: String,
    /// `None` for now.
    time: Option<SystemTime>,
}

impl Updates {
    pub fn of(task: &Task) -> Self {
        Self { id: task.id.clone(), context_id: task.context_id.clone(), time: None }
    }

    pub fn at(self, time: SystemTime) -> Self {
        Self { time: Some(time), ..self }
    }

    pub fn status(&self, state: TaskState, text: Option<String>) -> TaskStatus {
        let timestamp = Some(self.time.unwrap_or_else(SystemTime::now).into());
        TaskStatus { state, message: text.map(|text| self.message(text)), timestamp }
    }

    pub fn progress(&self, text: String) -> StreamResponse {
        self.update(self.status(TaskState::Working, Some(text)))
    }

    /// Publishes a run's progress, until it ends.
    pub async fn relay(
        &self,
        mut running: Running,
        publish: impl Fn(StreamResponse),
    ) -> Box<Ending> {
        loop {
            let (lines, ending) = gather(&mut running).await;
            if !lines.is_empty() {
                publish(self.progress(lines.join("\n")));
            }
            if let Some(ending) = ending {
                return ending;
            }
        }
    }

    pub fn cancelled(&self) -> StreamResponse {
        self.update(self.status(TaskState::Canceled, None))
    }

    /// Only exit 0 is `completed`, since a caller may look at nothing but the state. An answer that
    /// fell short is still delivered.
    pub fn ending(&self, ending: &Ending) -> Vec<StreamResponse> {
        if ending.outcome.withdrawn {
            return vec![self.cancelled()];
        }
        let state = match ending.outcome.status {
            Status::Answered => TaskState::Completed,
            Status::Waiting => TaskState::InputRequired,
            Status::Invalid if ending.summary["journal"].is_null() => TaskState::Rejected,
            _ => TaskState::Failed,
        };
        let text =
            ending.question.as_ref().map(|open| open.text.clone()).or_else(|| ending.remarks());
        let mut status =
            self.status(state, text.or_else(|| Some("The run answered (exit 0).".into())));
        if let Some(message) = &mut status.message {
            message.metadata = Some(ending.details().collect());
        }
        self.artifact(ending.outcome.answer.clone())
            .into_iter()
            .chain([self.update(status)])
            .collect()
    }

    fn artifact(&self, answer: Value) -> Option<StreamResponse> {
        let part = match answer {
            Value::Null => return None,
            Value::String(text) => Part::text(text),
            data => Part::data(data),
        };
        let artifact = Artifact {
            artifact_id: "answer".into(),
            name: Some("answer".into()),
            parts: vec![part],
            description: None,
            metadata: None,
            extensions: None,
        };
        Some(StreamResponse::ArtifactUpdate(TaskArtifactUpdateEvent {
            task_id: self.id.clone(),
            context_id: self.context_id.clone(),
            artifact,
            last_chunk: Some(true),
            append: None,
            metadata: None,
        }))
    }

    fn update(&self, status: TaskStatus) -> StreamResponse {
        StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
            task_id: self.id.clone(),
            context_id: self.context_id.clone(),
            status,
            metadata: None,
        })
    }

    fn message(&self, text: String) -> Message {
        Message {
            task_id: Some(self.id.clone()),
            context_id: Some(self.context_id.clone()),
            ..Message::new(Role::Agent, vec![Part::text(text)])
        }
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
