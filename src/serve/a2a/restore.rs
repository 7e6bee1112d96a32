//! The tasks of an earlier server, from their journals.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use a2a::{Message, Part, Role, Task};

use super::store::MAX_TASKS;
use super::tasks::Tasks;
use super::updates::{self, Updates};
use crate::host::{Outcome, Status};
use crate::journal::{Glance, Header, ServedTask, Writer};
use crate::run::{self, Finished};
use crate::serve::Team;
use crate::serve::ending::Ending;
use crate::serve::order::{Order, Work};

/// Journals are never deleted, and a start must stay quick.
const JOURNALS_LOOKED_AT: usize = 10_000;

pub(super) fn all(tasks: &Arc<Tasks>) {
    let Stored { latest, answered } = stored(&tasks.team);
    for ServedTask { context_id, task_id, .. } in answered.iter().rev() {
        tasks.contexts.note_answer(context_id, task_id);
    }
    for (written, glance) in latest.into_iter().rev() {
        let Some(task) = task_in(&glance.header, &tasks.team) else { continue };
        let Glance { path, outcome, .. } = glance;
        match outcome.filter(|outcome| outcome.status != Status::Interrupted || outcome.withdrawn) {
            Some(outcome) => {
                let ending = Ending::of(Finished { outcome, journal: Some(path) });
                let (id, updates) = (task.id.clone(), Updates::of(&task).at(written));
                tasks.store.put(task);
                tasks.store.settle(&id, updates.ending(&ending));
            }
            None => take_up(tasks, task, &path),
        }
    }
}

fn take_up(tasks: &Arc<Tasks>, task: Task, journal: &Path) {
    let (team, id) = (&tasks.team, task.id.clone());
    // Another server in this folder may be at work on it.
    if let Err(stop) = Writer::check_unused(journal) {
        return (team.terms.log)(&format!("the task {id} is not taken up: {stop}"));
    }
    (team.terms.log)(&format!("going on with the task {id}"));
    let order = Order { id, work: Work::Resume, trace_parent: None };
    tasks.follow(task, team.start_when_free(order));
}

/// Both are newest first.
#[derive(Default)]
struct Stored {
    /// Each task that is not over, and as many of the others as the store keeps.
    latest: Vec<(SystemTime, Glance)>,
    answered: Vec<ServedTask>,
}

fn stored(team: &Team) -> Stored {
    let dated = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?, path));
    let mut journals: Vec<_> = team.stored_journals().filter_map(dated).collect();
    journals.sort_by(|a, b| b.cmp(a));
    let (mut found, mut ended) = (Stored::default(), 0);
    for (written, path) in journals.into_iter().take(JOURNALS_LOOKED_AT) {
        let Some(glance) = Glance::at(&path).filter(|glance| is_own(team, glance)) else {
            continue;
        };
        if glance.outcome.as_ref().is_some_and(|outcome| !outcome.answer.is_null()) {
            found.answered.extend(glance.header.served.clone());
        }
        let is_over = glance.outcome.as_ref().is_some_and(Outcome::is_over);
        ended += usize::from(is_over);
        if !is_over || ended <= MAX_TASKS {
            found.latest.push((written, glance));
        }
    }
    found
}

/// A journal can name keys and commands, so one that was brought here is never run unasked.
fn is_own(team: &Team, glance: &Glance) -> bool {
    let served = glance.header.served.as_ref();
    served.is_some_and(|served| team.journal(&served.task_id) == glance.path)
        && run::is_private(&glance.path)
        && glance.is_run_of(&team.terms.file)
}

fn task_in(header: &Header, team: &Team) -> Option<Task> {
    let served = header.served.clone()?;
    let mut inputs = header.inputs.clone();
    inputs.retain(|name, _| !team.input_rights.is_closed(name));
    let inputs = (!inputs.is_empty()).then(|| Part::data(inputs.into()));
    let parts = header.task.iter().map(Part::text).chain(inputs).collect();
    let opening = Message { message_id: served.message_id, ..Message::new(Role::User, parts) };
    Some(Task {
        history: Some(vec![opening]),
        ..updates::new_task(served.task_id, served.context_id)
    })
}
