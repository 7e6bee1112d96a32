//! The pool of connections to one server, and what their failures mean.

use std::error::Error;
use std::time::Duration;

use deadpool_postgres::{Client, Hook, HookError, Manager, Pool, PoolError};
use tokio::time::timeout;
use tokio_postgres::error::{Severity, SqlState};
use tokio_postgres::types::ToSql;
use tokio_postgres::{Config, Row};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::{Address, place_of};
use super::tls;
use crate::host::Stop;
use crate::journal::STORE;

const POOL_SIZE: usize = 8;
/// A database that takes longer over a small statement counts as away.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);
/// How long to wait before a database that is away is tried again.
pub(super) const PAUSE: Duration = Duration::from_millis(250);
/// The slowest that a long statement may travel.
const BYTES_A_SECOND: u64 = 1 << 20;
/// The statements rest on these, whatever the server's own defaults.
const SETTINGS: &str = "
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

pub(super) type Parameters<'p> = &'p [&'p (dyn ToSql + Sync)];

pub(super) struct Connections {
    pool: Pool,
    tls: MakeRustlsConnect,
    pub place: String,
}

/// Of a statement. Whatever its cause, the operator may mend it, so it counts as an outage.
pub(super) struct Failure {
    pub why: String,
    /// No answer came, so it may have been committed, or may still be.
    pub is_in_doubt: bool,
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::StoreAway(failure.why)
    }
}

impl Connections {
    /// One for each of the URL's hosts, and so never none. Connects to nothing yet.
    pub fn to_each(url: &str) -> Result<Vec<Self>, Box<dyn Error>> {
        let Address { configs, trust } = Address::parse(url)?;
        let tls = tls::connector(&trust)?;
        configs.into_iter().map(|config| Self::to(config, tls.clone())).collect()
    }

    fn to(config: Config, tls: MakeRustlsConnect) -> Result<Self, Box<dyn Error>> {
        // A pooler refuses settings that come with the login.
        let set_up = Hook::async_fn(|client, _| {
            Box::pin(async { client.batch_execute(SETTINGS).await.map_err(HookError::Backend) })
        });
        let place = place_of(&config);
        let pool = Pool::builder(Manager::new(config, tls.clone()));
        Ok(Self { pool: pool.max_size(POOL_SIZE).post_create(set_up).build()?, tls, place })
    }

    /// One statement, which sends or fetches about so many `bytes`. It is its own transaction, so
    /// a process that freezes holds no row.
    pub async fn query(
        &self,
        sql: &str,
        parameters: Parameters<'_>,
        bytes: u64,
    ) -> Result<Vec<Row>, Failure> {
        let failed = |stop: Stop, is_in_doubt| Failure { why: stop.to_string(), is_in_doubt };
        let client = self.client().await.map_err(|stop| failed(stop, false))?;
        let query = async { client.query(&client.prepare_cached(sql).await?, parameters).await };
        let patience = PATIENCE + Duration::from_secs(bytes / BYTES_A_SECOND);
        let lost = match timeout(patience, query).await {
            Ok(Ok(rows)) => return Ok(rows),
            Ok(Err(error)) if is_refusal(&error) => {
                return Err(failed(self.failure(&error), false));
            }
            Ok(Err(error)) => self.failure(&error),
            Err(_) => self.silence(),
        };
        // Or the server would keep a process for each try.
        let (statement, tls) = (Client::take(client).cancel_token(), self.tls.clone());
        tokio::spawn(async move { timeout(PATIENCE, statement.cancel_query(tls)).await });
        Err(failed(lost, true))
    }

    pub async fn client(&self) -> Result<Client, Stop> {
        match timeout(PATIENCE, self.pool.get()).await {
            Ok(Ok(client)) => Ok(client),
            Ok(Err(
                PoolError::Backend(error) | PoolError::PostCreateHook(HookError::Backend(error)),
            )) => Err(self.failure(&error)),
            Ok(Err(_)) | Err(_) => Err(self.silence()),
        }
    }

    pub async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<T, Stop> {
        let done = timeout(PATIENCE, work).await.map_err(|_| self.silence())?;
        done.map_err(|error| self.failure(&error))
    }

    /// After an outage they may be dead, and not know it.
    pub fn close_idle(&self) {
        self.pool.retain(|_, _| false);
    }

    pub fn silence(&self) -> Stop {
        self.away("it does not answer")
    }

    fn away(&self, why: &str) -> Stop {
        Stop::StoreAway(format!(
            "cannot reach the database at {}, which {STORE} names: {why}",
            self.place
        ))
    }

    fn failure(&self, error: &tokio_postgres::Error) -> Stop {
        let why = words_of(error);
        let refused =
            |cure: &str| format!("the database at {} cannot be used: {why}; {cure}", self.place);
        let state = error.code().map_or("", SqlState::code);
        match state.get(..2) {
            Some("28") => {
                Stop::Invalid(refused(&format!("check the user and the password in {STORE}")))
            }
            Some("3D") => Stop::Invalid(refused(&format!(
                "make it with `createdb`, or name another in {STORE}"
            ))),
            // The connection, a conflict, the server's resources, its operator or its system.
            Some("08" | "40" | "53" | "55" | "57" | "58") => self.away(&why),
            // A standby, which may be about to take over.
            Some("25") => self.away(&why),
            Some(_) => Stop::Local(refused(
                "runner needs PostgreSQL 14 or later, and the right to make and use its tables",
            )),
            // The crate tells these from other failures only in words.
            None if why.contains("TLS handshake") => Stop::Invalid(refused(
                "name its certificate or its CA with ?sslrootcert=FILE, or on a private network do without TLS: ?sslmode=disable",
            )),
            None if why.contains("password missing") => Stop::Invalid(refused(&format!(
                "write it in {STORE}, as in postgres://USER:PASSWORD@HOST/DATABASE"
            ))),
            None => self.away(&why),
        }
    }
}

/// Whether the server undid the statement, and goes on with the session.
fn is_refusal(error: &tokio_postgres::Error) -> bool {
    error.as_db_error().is_some_and(|it| it.parsed_severity() == Some(Severity::Error))
}

pub(super) fn words_of(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}
