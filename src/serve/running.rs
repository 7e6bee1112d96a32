//! The two ends of a run under way: its server's, and its own.

use std::cell::Cell;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::ending::Ending;
use crate::host::{EffectId, Event, Pulse, Stop, Watcher};
use crate::report::milestone;

/// A caller that reads slowly misses progress, and never holds up its run.
const UNREAD_UPDATES: usize = 256;

/// A client gives up on a call that shows no progress, and one model call can take minutes.
const HEARTBEAT: Duration = Duration::from_secs(10);

pub(super) enum Update {
    Progress(String),
    Ended(Box<Ending>),
}

pub(super) enum Acceptance {
    /// The journal holds what the caller sent.
    Recorded,
    /// The run has ended without one.
    Unrecorded,
}

type Verdict = Result<Acceptance, Stop>;

/// Dropping this interrupts the run.
pub(super) struct Running {
    updates: mpsc::Receiver<Update>,
    accepted: oneshot::Receiver<Verdict>,
    pub interrupt: DropGuard,
    /// Cancelled once the run has let go of its journal.
    pub ended: CancellationToken,
}

pub(super) struct Link {
    updates: mpsc::Sender<Update>,
    accepted: Cell<Option<oneshot::Sender<Verdict>>>,
    pub interrupt: CancellationToken,
    _ended: DropGuard,
}

pub(super) fn link(interrupt: CancellationToken) -> (Running, Link) {
    let ((sender, updates), (accept, accepted)) =
        (mpsc::channel(UNREAD_UPDATES), oneshot::channel());
    let ended = CancellationToken::new();
    let link = Link {
        updates: sender,
        accepted: Cell::new(Some(accept)),
        interrupt: interrupt.clone(),
        _ended: ended.clone().drop_guard(),
    };
    (Running { updates, accepted, interrupt: interrupt.drop_guard(), ended }, link)
}

impl Running {
    /// After [`Stop::Interrupted`], the message may or may not be stored. After another error the
    /// journal was not to be had, and nothing was done.
    pub async fn accepted(&mut self) -> Verdict {
        (&mut self.accepted).await.unwrap_or(Ok(Acceptance::Unrecorded))
    }

    pub async fn next(&mut self) -> Update {
        let broke_off = || Stop::Local("the run broke off; the server's log says why".into());
        let update = self.updates.recv().await;
        update.unwrap_or_else(|| Update::Ended(Ending::of(broke_off().into()).into()))
    }

    pub async fn next_or_heartbeat(&mut self) -> Update {
        let next = timeout(HEARTBEAT, self.next()).await;
        next.unwrap_or_else(|_| Update::Progress("still at work".into()))
    }
}

impl Link {
    pub async fn end(self, ending: Ending) {
        self.accept(match ending.lost_journal() {
            Some(stop) => Err(stop.clone()),
            None if ending.outcome.stop == Some(Stop::Interrupted) => Err(Stop::Interrupted),
            None if ending.summary["journal"].is_null() => Ok(Acceptance::Unrecorded),
            None => Ok(Acceptance::Recorded),
        });
        let _ = self.updates.send(Update::Ended(ending.into())).await;
    }

    fn accept(&self, verdict: Verdict) {
        if let Some(accepted) = self.accepted.take() {
            let _ = accepted.send(verdict);
        }
    }
}

/// A task is stored before its run's first event, and a reply before the first that is new.
impl Watcher for Link {
    fn event(&self, scope: &str, event: &Event) {
        if !matches!(event, Event::Warning { .. }) {
            self.accept(Ok(Acceptance::Recorded));
        }
        if let Some(text) = milestone(scope, event) {
            let _ = self.updates.try_send(Update::Progress(text));
        }
    }

    fn pulse(&self, _: &EffectId, pulse: Pulse<'_>) {
        if matches!(pulse, Pulse::Began { .. } | Pulse::Running { .. }) {
            self.accept(Ok(Acceptance::Recorded));
        }
    }
}
