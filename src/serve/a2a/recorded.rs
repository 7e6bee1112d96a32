//! A task, as its journal tells it.

use std::path::Path;

use a2a::{Message, Part, Role, StreamResponse, Task, TaskState};

use super::subscription::apply;
use super::updates::{Updates, new_task};
use crate::host::{Outcome, Stop};
use crate::journal::{Glance, Writer};
use crate::run::Finished;
use crate::serve::Team;
use crate::serve::ending::Ending;

pub(super) struct RecordedTask {
    pub task: Task,
    /// The updates that brought it there. `None` until it has ended or waits.
    pub ending: Option<Vec<StreamResponse>>,
}

impl RecordedTask {
    /// `None` for a run that is no task.
    pub fn of(Glance { path, header, outcome, written, .. }: Glance, team: &Team) -> Option<Self> {
        let (served, mut inputs) = (header.served?, header.inputs);
        inputs.retain(|name, _| !team.input_rights.is_closed(name));
        let inputs = (!inputs.is_empty()).then(|| Part::data(inputs.into()));
        let parts = header.task.into_iter().map(Part::text).chain(inputs).collect();
        let opening = Message { message_id: served.message_id, ..Message::new(Role::User, parts) };
        let mut task =
            Task { history: Some(vec![opening]), ..new_task(served.task_id, served.context_id) };
        let updates = Updates::of(&task).at(written);
        task.status = updates.status(TaskState::Working, None);
        let ending = outcome
            .filter(Outcome::is_settled)
            .map(|outcome| updates.ending(&Ending::of(Finished { outcome, journal: Some(path) })));
        ending.iter().flatten().for_each(|update| apply(&mut task, update));
        Some(Self { task, ending })
    }
}

/// Notes that the task was cancelled, unless it is over.
pub(super) fn withdraw(journal: &Path) -> Result<(), Stop> {
    Writer::give_up(journal, |last| Outcome { withdrawn: true, ..last })
}
