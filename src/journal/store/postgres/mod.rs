//! Journals in PostgreSQL: a row for each run, and a row for each of its lines.
//!
//! Two things keep a run to one writer. Its `owner` holds an advisory lock, and a run whose lock is
//! free may be taken over; that only says *when*. Each writer also draws a `claim`, and a line is
//! stored only under the latest; that is what makes it *safe*.

mod address;
mod connection;
mod feed;
mod open_run;
mod presence;
mod queries;
mod thread;
mod tls;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tokio_postgres::Row;
use tokio_postgres::types::ToSql;

use super::{
    Ends, LINES_TO_START, OpenJournal, Revision, STORE, Settings, Store, in_use, stored_name,
};
use crate::host::Stop;
use crate::journal::format::encoded;
use crate::journal::{Header, Recording};
use connection::{Connections, Failure, PAUSE};
use feed::Claim;
use open_run::OpenRun;
use presence::{Presence, Term};
use thread::{runtime, wait_for};

/// Of the tables. A release that changes them raises it, and migrates the older ones.
const VERSION: i32 = 1;

/// A shared lock is to be had only where the owner's own is free, and ends with the statement.
const IS_FREE: &str = "(owner IS NULL OR pg_try_advisory_xact_lock_shared(owner))";

pub(super) struct Postgres {
    presence: Presence,
    /// This machine and its current folder.
    origin: String,
    log: fn(&str),
}

/// Parameters that can go to the connections' thread.
type Owned = Vec<Box<dyn ToSql + Send + Sync>>;

impl Postgres {
    /// Connects at the first call, and makes the tables if they are not there.
    pub fn of_process(settings: &Settings) -> Result<&'static Self, Stop> {
        static DATABASE: OnceLock<Result<&'static Postgres, Stop>> = OnceLock::new();
        let connect = || {
            let servers = Connections::to_each(&settings.url)
                .map_err(|why| Stop::Invalid(format!("{STORE} cannot be used: {why}")))?;
            wait_for(Self::connect(Presence::new(servers), settings.log))
        };
        DATABASE.get_or_init(connect).clone()
    }

    async fn connect(presence: Presence, log: fn(&str)) -> Result<&'static Self, Stop> {
        let session = presence.lock(false).await?;
        let server = presence.connections();
        // A role that only reads and writes the tables must not try to make them.
        let if_missing = "SELECT WHERE to_regclass('runner_schema') IS NULL";
        if !server.query(if_missing, &[], 0).await?.is_empty() {
            server.in_time(session.batch_execute(include_str!("schema.sql"))).await?;
        }
        let if_later = "SELECT FROM runner_schema WHERE version > $1";
        if !server.query(if_later, &[&VERSION], 0).await?.is_empty() {
            return Err(Stop::Invalid(format!(
                "a later release made the tables in the database that {STORE} names; upgrade runner"
            )));
        }
        let (machine, folder) = (whoami::hostname(), std::env::current_dir());
        let origin =
            format!("{}:{}", machine.unwrap_or_default(), folder.unwrap_or_default().display());
        let database: &Self = Box::leak(Box::new(Self { presence, origin, log }));
        tokio::spawn(database.presence.keep(session, log));
        Ok(database)
    }

    fn query(&'static self, sql: impl Into<String>, parameters: Owned) -> Result<Vec<Row>, Stop> {
        Ok(self.try_query(sql.into(), parameters, 0)??)
    }

    /// The outer error is this process's own.
    fn try_query(
        &'static self,
        sql: String,
        parameters: Owned,
        bytes: u64,
    ) -> Result<Result<Vec<Row>, Failure>, Stop> {
        wait_for(async move {
            let parameters: Vec<_> =
                parameters.iter().map(|it| &**it as &(dyn ToSql + Sync)).collect();
            Ok(self.presence.connections().query(&sql, &parameters, bytes).await)
        })
    }

    fn term(&self) -> Result<Term, Stop> {
        self.presence.term().ok_or_else(|| self.presence.connections().silence())
    }

    /// The first parameters of a statement that makes this process a run's writer.
    fn bid(&self, journal: &Path, claim: i64) -> Owned {
        let Self { presence, origin, .. } = self;
        vec![name_of(journal), Box::new(presence.owner), Box::new(claim), Box::new(origin.clone())]
    }

    /// Frees a run that this process has or may get under `claim`, once the database is there. A
    /// statement that would put `claim` in the place of `former` can no longer do so.
    async fn give_back(&self, journal: PathBuf, claim: i64, former: i64) {
        let sql =
            "UPDATE runner_runs SET owner = NULL, claim = $2 WHERE name = $1 AND claim IN ($2, $3)";
        let name = stored_name(&journal);
        while self.presence.connections().query(sql, &[&name, &claim, &former], 0).await.is_err() {
            tokio::time::sleep(PAUSE).await;
        }
    }
}

/// No run has a NUL in its name, and PostgreSQL would refuse the question.
fn name_of(journal: &Path) -> Box<dyn ToSql + Send + Sync> {
    Box::new(stored_name(journal).filter(|name| !name.contains('\0')).map(str::to_owned))
}

fn not_there(journal: &Path) -> Stop {
    Stop::Invalid(format!(
        "the database has no {}; `runner runs` lists its runs",
        journal.display()
    ))
}

impl Store for Postgres {
    fn create(
        &'static self,
        journal: &Path,
        header: &Header,
    ) -> Result<Box<dyn OpenJournal>, Stop> {
        if stored_name(journal).is_none_or(|name| name.trim().is_empty()) {
            return Err(Stop::Invalid("a stored journal needs a name, as in store:NAME".into()));
        }
        // A row is no run until it has a line. So a caller who hears that this failed is never wrong.
        let sql = "INSERT INTO runner_runs (name, owner, claim, origin, team, topic, is_task)
                   VALUES ($1, $2, $3, $4, $5, $6, $7)
                   ON CONFLICT DO NOTHING RETURNING id, line_count, bytes";
        let (term, number) = (self.term()?, rand::random());
        let (team, topic) = header.filing.clone().map(|filing| (filing.team, filing.topic)).unzip();
        let mut parameters = self.bid(journal, number);
        parameters.extend::<Owned>(vec![
            Box::new(team),
            Box::new(topic),
            Box::new(header.served.is_some()),
        ]);
        let Some(row) = self.query(sql, parameters)?.pop() else {
            return Err(Stop::Invalid(format!(
                "{} is there already, and a stored run is never replaced; name another journal",
                journal.display()
            )));
        };
        let mut run = OpenRun::start(self, journal, Claim::of(&row, number, term))?;
        run.append(encoded(header)?)?;
        Ok(Box::new(run))
    }

    fn reopen(&'static self, journal: &Path) -> Result<(Box<dyn OpenJournal>, Recording), Stop> {
        let sql =
            format!("SELECT claim, {IS_FREE} FROM runner_runs WHERE name = $1 AND line_count > 0");
        let found =
            self.query(sql, vec![name_of(journal)])?.pop().ok_or_else(|| not_there(journal))?;
        let former: i64 =
            found.get::<_, bool>(1).then(|| found.get(0)).ok_or_else(|| in_use(journal))?;
        let sql = format!(
            "UPDATE runner_runs SET owner = $2, claim = $3, origin = $4, opened = now(),
                 is_to_be_cancelled = is_to_be_cancelled AND is_pending
             WHERE name = $1 AND claim = $5 AND {IS_FREE} RETURNING id, line_count, bytes"
        );
        let (term, number) = (self.term()?, rand::random());
        let mut parameters = self.bid(journal, number);
        parameters.push(Box::new(former));
        let claimed = self.try_query(sql, parameters, 0)?;
        if claimed.as_ref().is_err_and(|failure| failure.is_in_doubt) {
            runtime()?.spawn(self.give_back(journal.to_owned(), number, former));
        }
        let row = claimed?.pop().ok_or_else(|| in_use(journal))?;
        let run = OpenRun::start(self, journal, Claim::of(&row, number, term))?;
        Ok((Box::new(run), Recording::parse(journal, &self.read(journal)?)?.0))
    }

    fn read(&'static self, journal: &Path) -> Result<Vec<u8>, Stop> {
        let Revision { bytes, .. } = self.revision(journal)?.ok_or_else(|| not_there(journal))?;
        let sql = "SELECT line FROM runner_lines
                   WHERE run = (SELECT id FROM runner_runs WHERE name = $1) ORDER BY number";
        let rows = self.try_query(sql.into(), vec![name_of(journal)], bytes)??;
        Ok(rows.iter().map(|row| row.get(0)).collect::<Vec<&[u8]>>().concat())
    }

    fn ends(&'static self, journal: &Path) -> Result<Option<Ends>, Stop> {
        // A long line is fetched only if it is one that a glance reads.
        let sql = format!(
            r#"SELECT written, line, number = line_count - 1 FROM runner_runs JOIN runner_lines ON run = id
               WHERE name = $1 AND number = ANY (ARRAY(SELECT generate_series(0, {LINES_TO_START} - 1)::bigint) || line_count - 1)
                 AND (number = 0 OR substring(line FOR 8) IN ('{{"event"', '{{"outcom'))
               ORDER BY number"#
        );
        let rows = self.query(sql, vec![name_of(journal)])?;
        Ok(rows.last().map(|last| Ends {
            first: rows.iter().map(|row| row.get(1)).collect(),
            last: if last.get(2) { last.get(1) } else { Vec::new() },
            written: last.get(0),
        }))
    }

    fn revision(&'static self, journal: &Path) -> Result<Option<Revision>, Stop> {
        let sql = "SELECT bytes, greatest(written, opened) FROM runner_runs
                   WHERE name = $1 AND line_count > 0";
        let revision =
            |row: Row| Revision { bytes: row.get::<_, i64>(0).unsigned_abs(), written: row.get(1) };
        Ok(self.query(sql, vec![name_of(journal)])?.pop().map(revision))
    }

    fn has_writer(&'static self, journal: &Path) -> Result<bool, Stop> {
        let sql = format!("SELECT NOT {IS_FREE} FROM runner_runs WHERE name = $1");
        Ok(self.query(sql, vec![name_of(journal)])?.pop().is_some_and(|row| row.get(0)))
    }
}
