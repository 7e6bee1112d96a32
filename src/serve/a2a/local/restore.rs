//! The tasks of an earlier server, from their journals.

use std::path::PathBuf;
use std::sync::Arc;

use super::LocalTasks;
use super::store::MAX_TASKS;
use crate::host::Outcome;
use crate::journal::{Glance, ServedTask, is_being_written};
use crate::run;
use crate::serve::Team;
use crate::serve::a2a::recorded::RecordedTask;
use crate::serve::order::{Order, Sequel, Work};

/// Journals are never deleted, and a start must stay quick.
const JOURNALS_LOOKED_AT: usize = 10_000;

pub(super) fn all(tasks: &Arc<LocalTasks>) {
    let Stored { latest, answered } = stored(&tasks.team);
    for ServedTask { context_id, task_id, .. } in answered.iter().rev() {
        tasks.contexts.note_answer(context_id, task_id);
    }
    for glance in latest.into_iter().rev() {
        let (team, journal) = (&tasks.team, glance.path.clone());
        let Some(RecordedTask { task, ending }) = RecordedTask::of(glance, team) else { continue };
        let id = task.id.clone();
        if ending.is_some() {
            tasks.store.put(task);
        } else if is_being_written(&journal) {
            (team.terms.log)(&format!(
                "the task {id} is not taken up: another server is at work on it"
            ));
        } else {
            let order = Order { id, work: Work::Rest(Sequel::TakeUp), trace_parent: None };
            tasks.follow(task, team.start_when_free(order));
        }
    }
}

/// Both are newest first.
#[derive(Default)]
struct Stored {
    /// Each task that is not over, and as many of the others as the store keeps.
    latest: Vec<Glance>,
    answered: Vec<ServedTask>,
}

fn stored(team: &Team) -> Stored {
    let dated = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?, path));
    let mut journals: Vec<_> = team.stored_journals().filter_map(dated).collect();
    journals.sort_by(|a, b| b.cmp(a));
    let (mut found, mut ended) = (Stored::default(), 0);
    for (_, path) in journals.into_iter().take(JOURNALS_LOOKED_AT) {
        let Some(glance) = Glance::at(&path).ok().flatten().filter(|glance| is_own(team, glance))
        else {
            continue;
        };
        if glance.outcome.as_ref().is_some_and(|outcome| !outcome.answer.is_null()) {
            found.answered.extend(glance.header.served.clone());
        }
        let is_over = glance.outcome.as_ref().is_some_and(Outcome::is_over);
        ended += usize::from(is_over);
        if !is_over || ended <= MAX_TASKS {
            found.latest.push(glance);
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
