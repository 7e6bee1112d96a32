//! A run's own end of its journal. The run hands its lines to a [`Feed`], and waits only where it
//! asks for a promise.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::Postgres;
use super::feed::{Claim, Ending, Feed, Order, Standing};
use super::thread::{broke_off, runtime, wait_for};
use crate::host::Stop;
use crate::journal::store::{OpenJournal, Pending, Promise, ready};

/// How long one that is dropped waits to let go of its run. Its feed goes on trying.
const LETTING_GO: Duration = Duration::from_secs(1);

pub(super) struct OpenRun {
    database: &'static Postgres,
    path: PathBuf,
    /// `None` once the run is closed.
    orders: Option<mpsc::UnboundedSender<Order>>,
    standing: watch::Receiver<Standing>,
}

impl OpenRun {
    pub fn start(database: &'static Postgres, path: &Path, claim: Claim) -> Result<Self, Stop> {
        let ((orders, received), (told, standing)) =
            (mpsc::unbounded_channel(), watch::channel(Ok(claim.term)));
        runtime()?.spawn(
            Feed { database, path: path.to_owned(), claim, standing: told }.carry_out(received),
        );
        Ok(Self { database, path: path.to_owned(), orders: Some(orders), standing })
    }

    fn order(&self, order: Order) -> Result<(), Stop> {
        let sent = self.orders.as_ref().and_then(|orders| orders.send(order).ok());
        sent.ok_or_else(|| failure_in(&self.standing))
    }

    fn commit(&mut self, last: Option<Vec<u8>>, ending: Option<Ending>) -> Pending {
        let ((done, committed), standing) = (oneshot::channel(), self.standing.clone());
        // An order that the feed no longer takes is dropped, and `done` with it.
        let _ = self.order(Order { line: last, ending, done: Some(done) });
        self.orders.take_if(|_| ending.is_some());
        async move { committed.await.map_err(|_| failure_in(&standing)) }.boxed()
    }
}

fn failure_in(standing: &watch::Receiver<Standing>) -> Stop {
    standing.borrow().clone().err().unwrap_or_else(broke_off)
}

impl OpenJournal for OpenRun {
    fn path(&self) -> &Path {
        &self.path
    }

    fn append(&mut self, line: Vec<u8>) -> Result<(), Stop> {
        self.order(Order { line: Some(line), ending: None, done: None })
    }

    fn ensure(&mut self, promise: Promise) -> Pending {
        let (then, now) = (self.standing.borrow().clone(), self.database.presence.term());
        let is_known = promise == Promise::StillOwned && now.is_some_and(|now| then == Ok(now));
        if is_known || self.orders.is_none() {
            ready(then.map(drop))
        } else {
            self.commit(None, None)
        }
    }

    fn close(&mut self, outcome: Vec<u8>, is_settled: bool) -> Pending {
        self.commit(Some(outcome), Some(if is_settled { Ending::Settled } else { Ending::Open }))
    }
}

impl Drop for OpenRun {
    fn drop(&mut self) {
        if self.orders.is_some() {
            let free = self.commit(None, Some(Ending::Open));
            let _ = wait_for(async { Ok(timeout(LETTING_GO, free).await) });
        }
    }
}
