//! What a caller's message asks for.

use a2a::{A2AError, Message, PartContent, Task, TaskState};
use serde_json::{Map, Value};

use super::updates::{Updates, new_task};
use crate::journal::{Filing, ServedTask};
use crate::serve::ending::OpenQuestion;
use crate::serve::order::{Earlier, NewTask, Sequel, Work};
use crate::text::json::text_of;

/// A message, with the task that it opens or goes on with.
pub(super) struct Sent {
    message: Message,
    pub task: Task,
    /// The one that it answers.
    question: Option<OpenQuestion>,
}

impl Sent {
    pub fn opening(message: Message) -> Self {
        let context_id = message.context_id.clone().filter(|id| !id.trim().is_empty());
        let task = new_task(a2a::new_task_id(), context_id.unwrap_or_else(a2a::new_context_id));
        Self { message, task, question: None }
    }

    pub fn reply(
        message: Message,
        task: Task,
        question: Option<OpenQuestion>,
    ) -> Result<Self, A2AError> {
        if task.status.state.is_terminal() {
            Err(A2AError::unsupported_operation("the task has ended"))
        } else if message.context_id.as_ref().is_some_and(|context| *context != task.context_id) {
            Err(A2AError::invalid_params("the task belongs to another `contextId`"))
        } else if task.status.state != TaskState::InputRequired || question.is_none() {
            Err(at_work())
        } else {
            Ok(Self { message, task, question })
        }
    }

    /// Text is the task, and data holds the inputs. Nothing that a message points to is fetched.
    /// `earlier` are the ids of its context's tasks.
    pub fn work(&self, earlier: Vec<String>, filing: Option<Filing>) -> Result<Work, String> {
        let Self { message, task, question } = self;
        let (mut texts, mut inputs) = (Vec::new(), Map::new());
        for part in &message.parts {
            match &part.content {
                PartContent::Text(text) => texts.push(text.clone()),
                PartContent::Data(data) if question.is_some() => texts.push(text_of(data)),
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
        if let Some(question) = question {
            return Ok(Work::Rest(Sequel::Reply { text, question: question.number }));
        }
        Ok(Work::Task(Box::new(NewTask {
            text: Some(text).filter(|text| !text.trim().is_empty()),
            inputs,
            earlier: Earlier::Runs(earlier),
            memory_context: Some(task.context_id.clone()),
            served: Some(ServedTask {
                task_id: task.id.clone(),
                context_id: task.context_id.clone(),
                message_id: message.message_id.clone(),
            }),
            filing,
        })))
    }

    pub fn started(self) -> Task {
        self.into_task(TaskState::Working, None)
    }

    /// A waiting task is not lost to a reply that came at a bad time.
    pub fn refused(self, why: String) -> Task {
        let (state, text) = match &self.question {
            Some(OpenQuestion { text: question, .. }) => {
                (TaskState::InputRequired, format!("The reply was not taken: {why}\n\n{question}"))
            }
            None => (TaskState::Rejected, why),
        };
        self.into_task(state, Some(text))
    }

    fn into_task(self, state: TaskState, text: Option<String>) -> Task {
        let Self { message, mut task, .. } = self;
        let status = Updates::of(&task).status(state, text);
        let asked = std::mem::replace(&mut task.status, status).message;
        task.history.get_or_insert_default().extend(asked.into_iter().chain([message]));
        task
    }
}

pub(super) fn at_work() -> A2AError {
    A2AError::invalid_request("the task is at work, and has asked nothing")
}
