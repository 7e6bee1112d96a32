//! What a task's caller is told.

use a2a::{
    Artifact, Message, Part, Role, StreamResponse, Task, TaskArtifactUpdateEvent, TaskState,
    TaskStatus, TaskStatusUpdateEvent,
};
use a2a_server::ExecutorContext;
use serde_json::Value;

use crate::host::Status;
use crate::serve::ending::Ending;

/// The fields of the `--json` object that the last status message carries as metadata.
const METADATA: [&str; 5] = ["status", "exit_code", "warnings", "journal", "usage"];

pub(super) struct Updates {
    id: String,
    context_id: String,
    history: Vec<Message>,
}

impl Updates {
    pub fn new(context: ExecutorContext) -> Self {
        let stored = context.stored_task.map(|task| (task.history, task.status.message));
        let (history, question) = stored.unwrap_or_default();
        let mut history = history.unwrap_or_default();
        // Only a call that does not stream finds these in the stored task already.
        for message in question.into_iter().chain(context.message) {
            if !history.contains(&message) {
                history.push(message);
            }
        }
        Self { id: context.task_id, context_id: context.context_id, history }
    }

    /// A stream opens with the whole task.
    pub fn task(&self, state: TaskState, text: Option<String>) -> StreamResponse {
        StreamResponse::Task(Task {
            id: self.id.clone(),
            context_id: self.context_id.clone(),
            status: TaskStatus {
                state,
                message: text.map(|text| self.message(text)),
                timestamp: None,
            },
            history: Some(self.history.clone()),
            artifacts: None,
            metadata: None,
        })
    }

    pub fn status(&self, state: TaskState, text: String) -> StreamResponse {
        self.update(state, self.message(text))
    }

    /// Only exit 0 is `completed`, since a caller may look at nothing but the state. An answer that
    /// fell short is still delivered.
    pub fn ending(&self, ending: &Ending) -> Vec<StreamResponse> {
        let state = match ending.outcome.status {
            Status::Answered => TaskState::Completed,
            Status::Waiting => TaskState::InputRequired,
            Status::Interrupted => TaskState::Canceled,
            Status::Invalid if ending.summary["journal"].is_null() => TaskState::Rejected,
            _ => TaskState::Failed,
        };
        let text = ending.question.clone().or_else(|| ending.remarks());
        let mut message = self.message(text.unwrap_or_else(|| "The run answered (exit 0).".into()));
        message.metadata =
            Some(METADATA.map(|key| (key.into(), ending.summary[key].clone())).into());
        self.artifact(ending.outcome.answer.clone())
            .into_iter()
            .chain([self.update(state, message)])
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

    fn update(&self, state: TaskState, message: Message) -> StreamResponse {
        StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
            task_id: self.id.clone(),
            context_id: self.context_id.clone(),
            status: TaskStatus { state, message: Some(message), timestamp: None },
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
