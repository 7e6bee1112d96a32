//! The tasks that a caller can still ask about. Old ones are forgotten, so memory levels off;
//! their journals stay.

use a2a::{A2AError, ListTasksRequest, ListTasksResponse, Task, TaskState};
use a2a_server::TaskStore;
use a2a_server::pagination::resolve_page_size;
use a2a_server::task_store::TaskVersion;
use async_trait::async_trait;
use indexmap::IndexMap;
use tokio::sync::Mutex;

/// Each holds for each shelf.
const MAX_TASKS: usize = 256;
const MAX_BYTES: usize = 64 << 20;

/// The one that changed last is last.
#[derive(Default)]
pub(super) struct Store(Mutex<IndexMap<String, Kept>>);

struct Kept {
    task: Task,
    version: TaskVersion,
    /// Not measured while it is at work.
    bytes: usize,
}

/// Tasks push out only their own kind, so that a flood of refusals costs nobody an answer.
#[derive(PartialEq)]
enum Shelf {
    Waiting,
    Rejected,
    Ended,
}

/// `None` while it is at work.
fn shelf_of(task: &Task) -> Option<Shelf> {
    match task.status.state {
        TaskState::Submitted | TaskState::Working => None,
        TaskState::InputRequired => Some(Shelf::Waiting),
        TaskState::Rejected => Some(Shelf::Rejected),
        _ => Some(Shelf::Ended),
    }
}

fn keep(tasks: &mut IndexMap<String, Kept>, task: Task) -> TaskVersion {
    let version = tasks.shift_remove(&task.id).map_or(1, |old| old.version + 1);
    let shelf = shelf_of(&task);
    if shelf.is_none() {
        tasks.insert(task.id.clone(), Kept { task, version, bytes: 0 });
        return version;
    }
    let bytes = serde_json::to_vec(&task).map_or(0, |json| json.len());
    let is_like_it = |kept: &Kept| shelf_of(&kept.task) == shelf;
    let (mut count, mut total) = (1, bytes);
    tasks
        .values()
        .filter(|kept| is_like_it(kept))
        .for_each(|kept| (count, total) = (count + 1, total + kept.bytes));
    tasks.retain(|_, kept| {
        let goes = is_like_it(kept) && (count > MAX_TASKS || total > MAX_BYTES);
        if goes {
            (count, total) = (count - 1, total - kept.bytes);
        }
        !goes
    });
    tasks.insert(task.id.clone(), Kept { task, version, bytes });
    version
}

#[async_trait]
impl TaskStore for Store {
    async fn create(&self, task: Task) -> Result<TaskVersion, A2AError> {
        Ok(keep(&mut *self.0.lock().await, task))
    }

    async fn update(&self, task: Task) -> Result<TaskVersion, A2AError> {
        let mut tasks = self.0.lock().await;
        let state = &tasks
            .get(&task.id)
            .ok_or_else(|| A2AError::task_not_found(&task.id))?
            .task
            .status
            .state;
        if state.is_terminal() && *state != task.status.state {
            return Err(A2AError::unsupported_operation("the task has ended"));
        }
        Ok(keep(&mut tasks, task))
    }

    async fn get(&self, id: &str) -> Result<Option<Task>, A2AError> {
        Ok(self.0.lock().await.get(id).map(|kept| kept.task.clone()))
    }

    async fn list(&self, request: &ListTasksRequest) -> Result<ListTasksResponse, A2AError> {
        let start = request
            .page_token
            .as_deref()
            .filter(|token| !token.is_empty())
            .map_or(Ok(0), str::parse);
        let start: usize = start.map_err(|_| A2AError::invalid_params("unknown page token"))?;
        let matches = |task: &&Task| {
            request.context_id.as_ref().is_none_or(|id| *id == task.context_id)
                && request.status.as_ref().is_none_or(|state| *state == task.status.state)
                && task.status.timestamp >= request.status_timestamp_after
        };
        let (tasks, size) = (self.0.lock().await, resolve_page_size(request.page_size));
        let found: Vec<&Task> =
            tasks.values().rev().map(|kept| &kept.task).filter(matches).collect();
        let next = Some(start.saturating_add(size)).filter(|next| *next < found.len());
        Ok(ListTasksResponse {
            next_page_token: next.map(|next| next.to_string()).unwrap_or_default(),
            page_size: size.try_into().unwrap_or(i32::MAX),
            total_size: found.len().try_into().unwrap_or(i32::MAX),
            tasks: found.into_iter().skip(start).take(size).cloned().collect(),
        })
    }

    async fn begin_cancel(&self, id: &str) -> Result<Task, A2AError> {
        let mut tasks = self.0.lock().await;
        let mut task = tasks.get(id).ok_or_else(|| A2AError::task_not_found(id))?.task.clone();
        if task.status.state.is_terminal() {
            return Err(A2AError::task_not_cancelable(id));
        }
        task.status.state = TaskState::Canceled;
        (task.status.message, task.status.timestamp) =
            (None, Some(std::time::SystemTime::now().into()));
        keep(&mut tasks, task.clone());
        Ok(task)
    }
}
