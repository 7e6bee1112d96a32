//! Storing one run's lines in order, a few at a time. It tries again for as long as the database
//! is away.

use std::path::PathBuf;
use std::time::Duration;

use futures::channel::oneshot;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, timeout_at};
use tokio_postgres::Row;

use super::Postgres;
use super::connection::{PAUSE, Parameters};
use super::presence::Term;
use crate::host::Stop;

/// Lines that nobody waits for are gathered for so long, and share a commit.
const LINGER: Duration = Duration::from_millis(5);
/// A statement takes no further line once it has so many bytes.
const BATCH: usize = 4 << 20;

/// A try whose answer was lost may be made again: its lines are then there already.
const APPEND: &str = "
    WITH run AS (
        UPDATE runner_runs
        SET line_count = $3 + cardinality($4), bytes = $5, written = now(),
            owner = CASE WHEN $6 THEN NULL ELSE owner END,
            is_pending = is_task AND NOT $7 AND (is_pending OR cardinality($4) > 0)
        WHERE id = $1 AND claim = $2 AND line_count IN ($3::bigint, $3 + cardinality($4::bytea[]))
        RETURNING id
    ), added AS (
        INSERT INTO runner_lines
        SELECT id, $3 + place - 1, line FROM run, unnest($4) WITH ORDINALITY AS new (line, place)
        ON CONFLICT DO NOTHING
    )
    SELECT FROM run";

/// A writer's right to a run, and how much of the run is stored.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub run: i64,
    pub number: i64,
    pub line_count: i64,
    pub bytes: i64,
    /// The one in which the claim was last seen to hold.
    pub term: Term,
}

impl Claim {
    /// `row` has the run's `id`, `line_count` and `bytes`.
    pub fn of(row: &Row, number: i64, term: Term) -> Self {
        Self { run: row.get(0), number, line_count: row.get(1), bytes: row.get(2), term }
    }
}

/// That term, or why nothing more can be stored.
pub(super) type Standing = Result<Term, Stop>;

pub(super) struct Order {
    pub line: Option<Vec<u8>>,
    pub ending: Option<Ending>,
    /// Is told once this and all before it are committed. It is dropped if they never will be.
    pub done: Option<oneshot::Sender<()>>,
}

/// How the run is let go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Settled,
    Open,
}

pub(super) struct Feed {
    pub database: &'static Postgres,
    pub path: PathBuf,
    pub claim: Claim,
    pub standing: watch::Sender<Standing>,
}

impl Feed {
    pub async fn carry_out(mut self, mut orders: mpsc::UnboundedReceiver<Order>) {
        while let Some(batch) = gather(&mut orders).await {
            let stored = self.store(&batch).await;
            self.standing.send_modify(|standing| *standing = stored.map(|()| self.claim.term));
            if self.standing.borrow().is_err() {
                drop((batch, orders));
                return self
                    .database
                    .give_back(self.path, self.claim.number, self.claim.number)
                    .await;
            }
            batch.into_iter().filter_map(|order| order.done).for_each(|done| _ = done.send(()));
        }
    }

    async fn store(&mut self, batch: &[Order]) -> Result<(), Stop> {
        let lines: Vec<_> = batch.iter().filter_map(|order| order.line.as_deref()).collect();
        let size: usize = lines.iter().map(|line| line.len()).sum();
        let ending = batch.last().and_then(|order| order.ending);
        let Claim { run, number, line_count, bytes, .. } = self.claim;
        let (bytes, ends, settles) =
            (bytes + size as i64, ending.is_some(), ending == Some(Ending::Settled));
        let parameters: Parameters<'_> =
            &[&run, &number, &line_count, &lines, &bytes, &ends, &settles];
        let (rows, term) = self.insist(parameters, size as u64).await;
        if rows.is_empty() {
            let name = self.path.display();
            return Err(Stop::InUse(format!(
                "another process has taken {name} over, so this one stops"
            )));
        }
        self.claim =
            Claim { line_count: line_count + lines.len() as i64, bytes, term, ..self.claim };
        Ok(())
    }

    async fn insist(&self, parameters: Parameters<'_>, bytes: u64) -> (Vec<Row>, Term) {
        let (Postgres { presence, log, .. }, mut has_told) = (self.database, false);
        loop {
            // Without its lock, this process could lose the run right after it had begun a call.
            if let Some(term) = presence.term() {
                match presence.connections().query(APPEND, parameters, bytes).await {
                    Ok(rows) => return (rows, term),
                    Err(_) if std::mem::replace(&mut has_told, true) => {}
                    Err(failure) => log(&format!("{} waits: {}", self.path.display(), failure.why)),
                }
            }
            sleep(PAUSE).await;
        }
    }
}

/// The orders for one statement. `None` once the run is closed.
async fn gather(orders: &mut mpsc::UnboundedReceiver<Order>) -> Option<Vec<Order>> {
    let (mut next, mut deadline) = (Some(orders.recv().await?), Some(Instant::now() + LINGER));
    let (mut batch, mut size) = (Vec::new(), 0);
    while let Some(order) = next.take() {
        size += order.line.as_ref().map_or(0, Vec::len);
        deadline.take_if(|_| order.done.is_some());
        batch.push(order);
        next = match deadline {
            _ if size >= BATCH => None,
            Some(deadline) => timeout_at(deadline, orders.recv()).await.ok().flatten(),
            None => orders.try_recv().ok(),
        };
    }
    Some(batch)
}
