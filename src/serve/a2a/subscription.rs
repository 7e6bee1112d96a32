//! Following a task.

use a2a::{StreamResponse, Task};
use tokio::sync::broadcast::{self, error::RecvError};

/// A subscriber that falls further behind misses progress, and still gets the ending.
const UNREAD_UPDATES: usize = 32;

/// Dropping it ends their subscriptions.
pub(super) type Subscribers = broadcast::Sender<StreamResponse>;

pub(super) fn no_subscribers() -> Subscribers {
    Subscribers::new(UNREAD_UPDATES)
}

/// A task as it was, and what happens to it until it next ends or waits.
pub(super) struct Subscription {
    pub task: Task,
    updates: broadcast::Receiver<StreamResponse>,
}

impl Subscription {
    pub fn new(task: Task, subscribers: &Subscribers) -> Self {
        Self { task, updates: subscribers.subscribe() }
    }

    /// For a task to which nothing more will happen.
    pub fn ended(task: Task) -> Self {
        Self { task, updates: broadcast::channel(1).1 }
    }

    pub async fn next(&mut self) -> Option<StreamResponse> {
        loop {
            match self.updates.recv().await {
                Ok(update) => return Some(update),
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return None,
            }
        }
    }

    /// The task, once it has ended or waits.
    pub async fn settled(mut self) -> Task {
        while let Some(update) = self.next().await {
            apply(&mut self.task, &update);
        }
        self.task
    }
}

pub(super) fn apply(task: &mut Task, update: &StreamResponse) {
    match update {
        StreamResponse::StatusUpdate(update) => task.status = update.status.clone(),
        StreamResponse::ArtifactUpdate(update) => {
            task.artifacts = Some(vec![update.artifact.clone()])
        }
        StreamResponse::Task(_) | StreamResponse::Message(_) => {}
    }
}
