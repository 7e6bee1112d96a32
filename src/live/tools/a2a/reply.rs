//! What a remote agent's message or task comes to.

use a2a::{Message, Part, PartContent, Role, Task, TaskState};
use serde_json::Value;

use crate::host::{RemoteEnding, RemoteReply};
use crate::text::json::text_of;

pub(super) fn of_message(message: &Message) -> RemoteReply {
    let (answer, context_id) = (value_of([&message.parts]), message.context_id.clone());
    RemoteReply { answer, context_id, ending: RemoteEnding::Completed }
}

/// `None` while it is at work.
pub(super) fn of_task(task: &Task) -> Option<RemoteReply> {
    let said = value_of(task.status.message.iter().map(|message| &message.parts));
    let failed = |how: &str| match text_of(&said) {
        why if why.is_empty() => RemoteEnding::Failed(how.into()),
        why => RemoteEnding::Failed(format!("{how}: {why}")),
    };
    let mut answer = value_of(task.artifacts.iter().flatten().map(|artifact| &artifact.parts));
    let ending = match task.status.state {
        TaskState::Unspecified | TaskState::Submitted | TaskState::Working => return None,
        TaskState::Failed => failed("its task failed"),
        TaskState::Canceled => failed("its task was cancelled"),
        TaskState::Rejected => failed("it rejected the task"),
        TaskState::AuthRequired => failed("it wants further authorization"),
        TaskState::InputRequired => {
            RemoteEnding::Asks { task_id: task.id.clone(), question: text_of(&said) }
        }
        TaskState::Completed => {
            // An agent without artifacts answers in its status, or in its last message.
            let last = task.history.iter().flatten().last().filter(|last| last.role == Role::Agent);
            let answers = [answer, said, value_of(last.map(|last| &last.parts))];
            answer = answers.into_iter().find(|answer| !answer.is_null()).unwrap_or_default();
            RemoteEnding::Completed
        }
    };
    Some(RemoteReply { answer, context_id: Some(task.context_id.clone()), ending })
}

/// One data part keeps its type. A group's texts are the chunks of one text; files are named.
fn value_of<'a>(groups: impl IntoIterator<Item = &'a Vec<Part>>) -> Value {
    let groups: Vec<_> = groups.into_iter().collect();
    if let [parts] = groups[..]
        && let [Part { content: PartContent::Data(data), .. }] = &parts[..]
    {
        return data.clone();
    }
    let shown = |part: &Part| match &part.content {
        PartContent::Text(text) => text.clone(),
        PartContent::Data(data) => format!("\n{data}\n"),
        PartContent::Url(url) => format!("\n[not shown: {url}]\n"),
        PartContent::Raw(_) => {
            let name = part.filename.as_deref().or(part.media_type.as_deref());
            format!("\n[not shown: {}]\n", name.unwrap_or("a file"))
        }
    };
    let texts: Vec<String> = groups.iter().map(|parts| parts.iter().map(shown).collect()).collect();
    Some(texts.join("\n\n").trim()).filter(|text| !text.is_empty()).into()
}
