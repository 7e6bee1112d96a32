//! Telling subscribers of a task: from its run while this copy has that, and else from the store.

use std::sync::Arc;

use a2a::{StreamResponse, Task};
use tokio_util::sync::CancellationToken;

use super::SharedTasks;
use crate::host::Stop;
use crate::journal::News;
use crate::report::milestone;
use crate::serve::a2a::subscription::{Subscribers, Subscription, no_subscribers};
use crate::serve::a2a::updates::{PACE, Updates};
use crate::serve::running::Running;

const STOPPING: &str = "This server is stopping. Another goes on with the task, so ask again.";

impl SharedTasks {
    pub(super) fn follow(self: Arc<Self>, task: Task, running: Running) -> Subscription {
        let (subscribers, own) = (no_subscribers(), self.note_run(task.id.clone(), &running));
        let subscription = Subscription::new(task.clone(), &subscribers);
        tokio::spawn(async move {
            let (updates, publish) = (Updates::of(&task), |update| _ = subscribers.send(update));
            let ending = updates.relay(running, publish).await;
            drop(own);
            if ending.outcome.is_settled() && ending.lost_journal().is_none() {
                updates.ending(&ending).into_iter().for_each(publish);
            } else {
                self.watch(&task, None, &subscribers).await;
            }
        });
        subscription
    }

    /// The run can be interrupted by its id, until the result is dropped.
    pub(super) fn note_run(&self, id: String, running: &Running) -> Arc<CancellationToken> {
        let interrupt = Arc::new(running.interrupt.token().clone());
        self.interrupts().insert(id, Arc::downgrade(&interrupt));
        interrupt
    }

    /// Returns once the task is settled, with more lines than were `seen`, or nobody listens.
    pub(super) async fn watch(
        &self,
        task: &Task,
        mut seen: Option<i64>,
        subscribers: &Subscribers,
    ) {
        let (updates, publish) = (Updates::of(task), |update| _ = subscribers.send(update));
        while subscribers.receiver_count() > 0 {
            if self.team.shutdown.is_cancelled() {
                return publish(updates.progress(STOPPING.into()));
            }
            // A look that fails is made again.
            if let Ok((news, ending)) = self.look(&task.id, seen).await {
                let lines = news.events.iter().filter_map(|(scope, event)| milestone(scope, event));
                let progress =
                    Some(lines.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty());
                progress.into_iter().for_each(|text| publish(updates.progress(text)));
                if let Some(ending) = ending {
                    return ending.into_iter().for_each(publish);
                }
                seen = Some(news.line_count);
            }
            tokio::time::sleep(PACE).await;
        }
    }

    async fn look(
        &self,
        id: &str,
        seen: Option<i64>,
    ) -> Result<(News, Option<Vec<StreamResponse>>), Stop> {
        let news = self.news(id, seen).await?;
        if news.is_pending || seen == Some(news.line_count) {
            return Ok((news, None));
        }
        // A task that was deleted ends with no update.
        Ok((news, self.read(id).await?.map_or(Some(Vec::new()), |recorded| recorded.ending)))
    }

    pub(super) async fn news(&self, id: &str, from: Option<i64>) -> Result<News, Stop> {
        let journal = self.team.journal(id);
        self.ask(move |store| store.news(&journal, from)).await
    }
}
