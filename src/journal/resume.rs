//! Catching up with a recording, so that nothing is done anew until all of it has matched.

use std::cell::RefCell;
use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use tokio_util::sync::CancellationToken;

use super::Recording;
use super::format::Line;
use crate::host::EffectId;

pub(super) struct Resume<'a> {
    /// New effects wait for this.
    pub caught_up: CancellationToken,
    /// What is to be written once the recording has matched.
    pub held: RefCell<Vec<Line>>,
    /// For each scope, the events that were recorded and those seen again.
    events: RefCell<HashMap<&'a str, (usize, usize)>>,
}

impl<'a> Resume<'a> {
    pub fn new(recording: &'a Recording, overrides: Vec<String>) -> Self {
        let mut events = HashMap::<_, (usize, usize)>::new();
        for (scope, _) in &recording.events {
            events.entry(scope.as_str()).or_default().0 += 1;
        }
        Self {
            caught_up: CancellationToken::new(),
            held: RefCell::new(vec![Line::Resumed { overrides }]),
            events: RefCell::new(events),
        }
    }

    /// Counts an event. Within one scope they always come in the same order.
    pub fn is_repeat(&self, scope: &str) -> bool {
        self.events.borrow_mut().get_mut(scope).is_some_and(|(recorded, seen)| {
            *seen += 1;
            seen <= recorded
        })
    }

    /// With fewer `jobs` than before, a recorded item may still be waiting for its turn.
    pub fn is_queued(&self, id: &EffectId) -> bool {
        let events = self.events.borrow();
        let mut branches = id.0.match_indices(']').map(|(at, _)| &id.0[..=at]);
        branches.any(|scope| events.get(scope).is_some_and(|(_, seen)| *seen == 0))
    }
}

/// Polls `work` until it ends, or until nothing in it can go on.
pub(super) fn run_until_stalled<T>(mut work: Pin<&mut impl Future<Output = T>>) -> Option<T> {
    struct Woken(AtomicBool);
    impl Wake for Woken {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let woken = Arc::new(Woken(AtomicBool::new(true)));
    let waker = Waker::from(woken.clone());
    while woken.0.swap(false, Ordering::Relaxed) {
        if let Poll::Ready(value) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
            return Some(value);
        }
    }
    None
}
