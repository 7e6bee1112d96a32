//! The way in to one model on one server. Calls pass in the order of their coming, and are held
//! back once the server has shown that it cannot take them all. None of this is recorded: it changes
//! when a call is made, and never what it says.

mod pace;
mod slots;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, Notify};
use tokio::time::timeout_at;

use pace::Pace;
use slots::Slots;

#[derive(Default)]
pub(super) struct Gate {
    /// Held by the call that is next.
    turnstile: Mutex<()>,
    call_ended: Notify,
    traffic: RefCell<Traffic>,
}

#[derive(Default)]
struct Traffic {
    /// When each call in flight started, by its serial number.
    in_flight: BTreeMap<u64, Instant>,
    next_serial: u64,
    /// The call in flight is to have the server to itself.
    is_reserved: bool,
    /// Two calls have been in flight at once.
    is_shared: bool,
    last_answer: Option<Instant>,
    pace: Pace,
    slots: Slots,
}

/// One call in flight, until this is dropped.
pub(super) struct Pass<'g> {
    gate: &'g Gate,
    serial: u64,
    /// The calls in flight when it started, with itself.
    company: usize,
}

impl Gate {
    pub async fn enter(&self, alone: bool) -> Pass<'_> {
        let _next = self.turnstile.lock().await;
        loop {
            let (has_room, due) = {
                let traffic = self.traffic.borrow();
                let limit = if alone || traffic.is_reserved { 1 } else { traffic.slots.limit() };
                (traffic.in_flight.len() < limit, traffic.pace.next_start())
            };
            if !has_room {
                self.call_ended.notified().await;
            } else if let Some(due) = due.filter(|due| *due > Instant::now()) {
                let _ = timeout_at(due.into(), self.call_ended.notified()).await;
            } else {
                break;
            }
        }
        let mut traffic = self.traffic.borrow_mut();
        let (serial, now) = (traffic.next_serial, Instant::now());
        traffic.next_serial += 1;
        traffic.is_reserved = alone;
        traffic.is_shared |= !traffic.in_flight.is_empty();
        traffic.in_flight.insert(serial, now);
        traffic.pace.started(serial, now);
        Pass { gate: self, serial, company: traffic.in_flight.len() }
    }

    pub fn has_answered(&self) -> bool {
        self.traffic.borrow().last_answer.is_some()
    }

    /// Whether the server has answered a call since `then`, or has been at work on one all along.
    pub fn has_served_since(&self, then: Instant) -> bool {
        let traffic = self.traffic.borrow();
        traffic.last_answer.is_some_and(|answered| answered > then)
            || traffic.in_flight.values().next().is_some_and(|started| *started < then)
    }
}

impl Pass<'_> {
    pub fn answered(self) {
        let mut traffic = self.gate.traffic.borrow_mut();
        traffic.last_answer = Some(Instant::now());
        traffic.pace.answered();
        traffic.slots.answered();
    }

    /// Calls that come one after another need no pace: each waits as it is told.
    pub fn rate_limited(self, wait: Option<Duration>) {
        let mut traffic = self.gate.traffic.borrow_mut();
        if traffic.is_shared {
            let others = traffic.in_flight.len() - 1;
            traffic.pace.refused(self.serial, wait, others, Instant::now());
        }
    }

    /// The call found no room. Gives whether others were in flight beside it, and if so lowers
    /// their number.
    pub fn crowded_out(self) -> bool {
        let mut traffic = self.gate.traffic.borrow_mut();
        let next_serial = traffic.next_serial;
        let had_company = self.company > 1 || next_serial > self.serial + 1;
        if had_company {
            let crowd = self.company.max(traffic.in_flight.len());
            traffic.slots.lower(crowd, self.serial, next_serial);
        } else if traffic.is_reserved {
            traffic.slots.pardon();
        }
        had_company
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut traffic = self.gate.traffic.borrow_mut();
        traffic.in_flight.remove(&self.serial);
        traffic.is_reserved = false;
        self.gate.call_ended.notify_one();
    }
}
