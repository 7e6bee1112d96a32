//! Lets a person cancel one reply of a chat, from any thread.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio_util::sync::CancellationToken;

/// Holds a token from a message until the next one is asked for.
#[derive(Clone, Default)]
pub(crate) struct ReplySwitch(Arc<Mutex<Option<CancellationToken>>>);

impl ReplySwitch {
    pub fn arm(&self) {
        *self.reply() = Some(CancellationToken::new());
    }

    pub(super) fn disarm(&self) {
        *self.reply() = None;
    }

    /// Gives whether there was a reply to cancel.
    pub fn press(&self) -> bool {
        let reply = self.reply().clone().filter(|reply| !reply.is_cancelled());
        reply.inspect(CancellationToken::cancel).is_some()
    }

    pub(super) fn is_pressed(&self) -> bool {
        self.reply().as_ref().is_some_and(CancellationToken::is_cancelled)
    }

    pub(super) async fn pressed(&self) {
        let reply = self.reply().clone();
        reply.unwrap_or_default().cancelled().await;
    }

    fn reply(&self) -> MutexGuard<'_, Option<CancellationToken>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
