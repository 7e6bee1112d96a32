//! What a caller can do with tasks, wherever they are kept.

use std::sync::Arc;

use a2a::{A2AError, Message, Task};
use async_trait::async_trait;

use super::subscription::Subscription;
use crate::host::Stop;

/// So many of a context's latest tasks are listed, and make its history. The journal of the oldest
/// holds all that came before it.
pub(super) const TASKS_OF_CONTEXT: usize = 256;

#[async_trait]
pub(super) trait Tasks: Send + Sync {
    /// Starts a task, or answers the question of one. It goes on whether or not the caller stays.
    async fn send(
        self: Arc<Self>,
        message: Message,
        trace_parent: Option<String>,
    ) -> Result<Subscription, TaskError>;

    async fn get(&self, id: &str) -> Result<Task, TaskError>;

    /// The one that settled last is first.
    async fn in_context(&self, context_id: &str) -> Result<Vec<Task>, TaskError>;

    async fn subscribe(self: Arc<Self>, id: &str) -> Result<Subscription, TaskError>;

    /// Returns once the run has ended and its journal says so, so that no server takes it up.
    async fn cancel(&self, id: &str) -> Result<Task, TaskError>;
}

pub(super) enum TaskError {
    Refused(Box<A2AError>),
    StoreAway,
}

impl From<A2AError> for TaskError {
    fn from(error: A2AError) -> Self {
        Self::Refused(error.into())
    }
}

impl From<Stop> for TaskError {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::InUse(_) => super::message::at_work().into(),
            Stop::StoreAway(_) => Self::StoreAway,
            _ => A2AError::internal("the task cannot be read; the server's log says why").into(),
        }
    }
}
