//! Seeing to the tasks that no caller is asking this copy about: those that another has left, and
//! those that were cancelled through another.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::SharedTasks;
use crate::host::Stop;
use crate::serve::order::{Order, Sequel, Work};
use crate::serve::running::Update;

const ROUND: Duration = Duration::from_millis(250);
/// How long a task that could be neither taken up nor ended, as a damaged one, is left alone.
const REST: Duration = Duration::from_secs(60);
/// Likewise, for one that the store would not hand over.
const SHORT_REST: Duration = Duration::from_secs(3);

impl SharedTasks {
    /// Returns at the shutdown.
    pub(super) async fn see_to_duties(self: Arc<Self>) {
        while !self.team.shutdown.is_cancelled() {
            self.interrupts().retain(|_, interrupt| interrupt.strong_count() > 0);
            let team = self.team.identity();
            for duty in self.ask(move |store| store.duties(&team)).await.unwrap_or_default() {
                let Some(id) = self.team.id_of(&duty.journal) else { continue };
                if duty.is_to_be_cancelled {
                    let _ = self.try_to_cancel(&id).await;
                } else if self.interrupt_of(&id).is_none() {
                    self.take_up(id);
                }
            }
            sleep(ROUND).await;
        }
    }

    /// Every copy tries, and the first with a free slot gets the journal.
    fn take_up(&self, id: String) {
        let order = Order { id: id.clone(), work: Work::Rest(Sequel::TakeUp), trace_parent: None };
        let mut running = self.team.start_when_free(order);
        let own = self.note_run(id, &running);
        tokio::spawn(async move {
            let ending = loop {
                if let Update::Ended(ending) = running.next().await {
                    break ending;
                }
            };
            match ending.outcome.stop {
                Some(Stop::Invalid(_) | Stop::Local(_)) => sleep(REST).await,
                Some(Stop::StoreAway(_)) => sleep(SHORT_REST).await,
                _ => {}
            }
            drop(own);
        });
    }
}
