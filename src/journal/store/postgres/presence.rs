//! The advisory lock that shows this process to be alive. Its runs are free once the lock is.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use deadpool_postgres::{Client, ClientWrapper};
use tokio::time::sleep;

use super::connection::{Connections, PATIENCE, PAUSE};
use crate::host::Stop;

const HEARTBEAT: Duration = Duration::from_millis(500);
/// The server ends a session that is silent for so long, as that of a frozen or lost machine is.
const SILENCE: Duration = Duration::from_secs(8);
/// So long after a heartbeat was sent, the lock is surely still held.
const LEASE: Duration = Duration::from_secs(4);
/// A restart of the database frees every lock. The other copies get so long to take theirs again.
const GRACE: Duration = Duration::from_secs(3);

pub(super) struct Presence {
    /// The lock's number.
    pub owner: i64,
    held: Mutex<Option<Held>>,
    servers: Vec<Connections>,
    /// The one that has the lock, or last had it.
    chosen: AtomicUsize,
}

#[derive(Clone, Copy)]
struct Held {
    term: Term,
    /// When the last heartbeat that was answered was sent.
    confirmed: Instant,
}

/// One unbroken holding of the lock, in which no run can have been taken from this process.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Term {
    began: Instant,
    follows_outage: bool,
}

impl Presence {
    pub fn new(servers: Vec<Connections>) -> Self {
        Self { owner: rand::random(), held: Mutex::default(), servers, chosen: 0.into() }
    }

    /// Statements go to the server that has the lock.
    pub fn connections(&self) -> &Connections {
        &self.servers[self.chosen.load(Relaxed)]
    }

    /// `None` unless the lock is surely held.
    pub fn term(&self) -> Option<Term> {
        self.held().filter(|held| held.confirmed.elapsed() < LEASE).map(|held| held.term)
    }

    /// Whether a free lock of another process means that it is gone.
    pub fn may_take_over(&self) -> bool {
        self.term().is_some_and(|term| !term.follows_outage || term.began.elapsed() > GRACE)
    }

    /// Takes the lock at the first server that gives it, and else tells what the last one said.
    pub async fn lock(&self, follows_outage: bool) -> Result<ClientWrapper, Stop> {
        let mut refusal = self.connections().silence();
        for (number, server) in self.servers.iter().enumerate() {
            server.close_idle();
            match self.lock_at(server).await {
                Ok((session, began)) => {
                    self.chosen.store(number, Relaxed);
                    let term = Term { began, follows_outage };
                    *self.held() = Some(Held { term, confirmed: began });
                    return Ok(session);
                }
                Err(stop) => refusal = stop,
            }
        }
        Err(refusal)
    }

    /// The session is out of the pool, and only ever sends a few bytes, so the server always sees
    /// its silence.
    async fn lock_at(&self, server: &Connections) -> Result<(ClientWrapper, Instant), Stop> {
        let (session, began) = (Client::take(server.client().await?), Instant::now());
        let sql = format!(
            "SET idle_session_timeout = {}; SET statement_timeout = {}; SELECT pg_advisory_lock({})",
            SILENCE.as_millis(),
            PATIENCE.as_millis(),
            self.owner
        );
        server.in_time(session.batch_execute(&sql)).await?;
        Ok((session, began))
    }

    /// Holds the lock for as long as the process lives, and takes it again after an outage.
    pub async fn keep(&self, mut session: ClientWrapper, log: fn(&str)) {
        loop {
            let why = self.beat(session).await;
            *self.held() = None;
            log(&format!("{why}\nruns wait until it is back"));
            session = loop {
                match self.lock(true).await {
                    Ok(session) => break session,
                    Err(_) => sleep(PAUSE).await,
                }
            };
            log(&format!("the database at {} is back", self.connections().place));
        }
    }

    /// Returns when the session is lost.
    async fn beat(&self, session: ClientWrapper) -> Stop {
        loop {
            sleep(HEARTBEAT).await;
            let sent = Instant::now();
            if let Err(stop) = self.connections().in_time(session.batch_execute("")).await {
                return stop;
            }
            self.held().iter_mut().for_each(|held| held.confirmed = sent);
        }
    }

    fn held(&self) -> MutexGuard<'_, Option<Held>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
