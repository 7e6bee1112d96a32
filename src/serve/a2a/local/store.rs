//! The tasks that a caller can still ask about, and who follows them. Old ones are forgotten, so
//! memory levels off; their journals stay.

use std::sync::{Mutex, MutexGuard, PoisonError};

use a2a::{A2AError, StreamResponse, Task, TaskState};
use indexmap::IndexMap;
use tokio_util::sync::CancellationToken;

use crate::serve::a2a::subscription::{Subscribers, Subscription, apply, no_subscribers};

/// Each holds for each shelf.
pub(super) const MAX_TASKS: usize = 256;
const MAX_BYTES: usize = 64 << 20;

/// The one that settled last is last.
#[derive(Default)]
pub(super) struct Store(Mutex<IndexMap<String, Kept>>);

struct Kept {
    task: Task,
    /// Not measured while it is at work.
    bytes: usize,
    /// Both are dropped when the task settles.
    subscribers: Option<Subscribers>,
    interrupt: Option<CancellationToken>,
}

/// Tasks push out only their own kind, so that a flood of refusals costs nobody an answer.
#[derive(PartialEq)]
enum Shelf {
    Working,
    Waiting,
    Rejected,
    Ended,
}

impl Store {
    pub fn get(&self, id: &str) -> Result<Task, A2AError> {
        self.with(id, |kept| kept.task.clone())
    }

    pub fn subscribe(&self, id: &str) -> Result<Subscription, A2AError> {
        self.with(id, |kept| {
            if kept.task.status.state.is_terminal() {
                return Subscription::ended(kept.task.clone());
            }
            Subscription::new(
                kept.task.clone(),
                kept.subscribers.get_or_insert_with(no_subscribers),
            )
        })
    }

    /// Adds or replaces a task that is not at work.
    pub fn put(&self, task: Task) {
        let id = task.id.clone();
        self.insert(task, None);
        self.settle(&id, Vec::new());
    }

    /// Adds or replaces a task whose run `interrupt` ends.
    pub fn put_working(&self, task: Task, interrupt: CancellationToken) {
        self.insert(task, Some(interrupt));
    }

    /// Gives whether the task had a run.
    pub fn interrupt(&self, id: &str) -> bool {
        let interrupt = self.with(id, |kept| kept.interrupt.clone());
        interrupt.ok().flatten().inspect(CancellationToken::cancel).is_some()
    }

    pub fn publish(&self, id: &str, update: StreamResponse) {
        let _ = self.with(id, |kept| {
            apply(&mut kept.task, &update);
            kept.subscribers.as_ref().map(|subscribers| subscribers.send(update).is_ok())
        });
    }

    /// Publishes the last updates for now, and ends the subscriptions.
    pub fn settle(&self, id: &str, updates: Vec<StreamResponse>) {
        for update in updates {
            self.publish(id, update);
        }
        let mut tasks = self.tasks();
        let Some(Kept { task, .. }) = tasks.shift_remove(id) else { return };
        let bytes = serde_json::to_vec(&task).map_or(0, |json| json.len());
        make_room(&mut tasks, &shelf_of(&task), bytes);
        tasks.insert(id.to_owned(), Kept { task, bytes, subscribers: None, interrupt: None });
    }

    pub fn in_context(&self, context_id: &str) -> Vec<Task> {
        let tasks = self.tasks();
        let newest_first = tasks.values().rev().map(|kept| &kept.task);
        newest_first.filter(|task| task.context_id == context_id).cloned().collect()
    }

    /// Whoever subscribed while the task waited stays subscribed.
    fn insert(&self, task: Task, interrupt: Option<CancellationToken>) {
        let mut tasks = self.tasks();
        let subscribers = tasks.shift_remove(&task.id).and_then(|old| old.subscribers);
        tasks.insert(task.id.clone(), Kept { task, bytes: 0, subscribers, interrupt });
    }

    fn with<T>(&self, id: &str, work: impl FnOnce(&mut Kept) -> T) -> Result<T, A2AError> {
        self.tasks().get_mut(id).map(work).ok_or_else(|| A2AError::task_not_found(id))
    }

    fn tasks(&self) -> MutexGuard<'_, IndexMap<String, Kept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn shelf_of(task: &Task) -> Shelf {
    match task.status.state {
        TaskState::Submitted | TaskState::Working => Shelf::Working,
        TaskState::InputRequired => Shelf::Waiting,
        TaskState::Rejected => Shelf::Rejected,
        _ => Shelf::Ended,
    }
}

/// Forgets the oldest tasks on `shelf`, until one more of so many bytes fits.
fn make_room(tasks: &mut IndexMap<String, Kept>, shelf: &Shelf, bytes: usize) {
    let is_like_it = |kept: &Kept| *shelf != Shelf::Working && shelf_of(&kept.task) == *shelf;
    let sizes = || tasks.values().filter(|kept| is_like_it(kept)).map(|kept| kept.bytes);
    let (mut count, mut total) = (sizes().count() + 1, sizes().sum::<usize>() + bytes);
    tasks.retain(|_, kept| {
        let goes = is_like_it(kept) && (count > MAX_TASKS || total > MAX_BYTES);
        if goes {
            (count, total) = (count - 1, total - kept.bytes);
        }
        !goes
    });
}
