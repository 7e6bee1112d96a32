//! Where journals are kept: in files, or in a database that several machines share. A journal is
//! named by a path either way, and one in the database starts with `store:`.

mod file;
mod lock;
#[cfg(feature = "postgres")]
mod postgres;
mod shared;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::{Header, Recording};
use crate::host::Stop;
pub(crate) use file::{copy_file, partial_path};
#[cfg(feature = "a2a")]
pub(crate) use shared::News;
#[cfg(any(feature = "a2a", feature = "mcp-server"))]
pub(crate) use shared::{SharedStore, shared_store};

/// The variable that holds the database's URL.
pub(crate) const STORE: &str = "RUNNER_STORE";
const PREFIX: &str = "store:";
/// Only the header, and what the task's own template asks for, come before a run's start.
const LINES_TO_START: usize = 9;

static SETTINGS: OnceLock<Settings> = OnceLock::new();

#[cfg_attr(not(feature = "postgres"), allow(dead_code))]
struct Settings {
    url: String,
    /// Is told when the database goes away, and when it is back.
    log: fn(&str),
}

/// Each method blocks until it is done. One that cannot reach the store gives [`Stop::StoreAway`].
pub(super) trait Store: Sync {
    /// The header is its first line, and is stored as any other is.
    fn create(&'static self, journal: &Path, header: &Header)
    -> Result<Box<dyn OpenJournal>, Stop>;

    /// Reads a journal as its only writer. Gives [`Stop::InUse`] if it has another.
    fn reopen(&'static self, journal: &Path) -> Result<(Box<dyn OpenJournal>, Recording), Stop>;

    fn read(&'static self, journal: &Path) -> Result<Vec<u8>, Stop>;

    /// `None` if there is no such journal.
    fn ends(&'static self, journal: &Path) -> Result<Option<Ends>, Stop>;

    /// Likewise.
    fn revision(&'static self, journal: &Path) -> Result<Option<Revision>, Stop>;

    fn has_writer(&'static self, journal: &Path) -> Result<bool, Stop>;
}

/// A journal, held by its one writer until this is dropped. After an error, nothing more may be
/// written or done.
pub(super) trait OpenJournal {
    fn path(&self) -> &Path;

    /// Lines are stored in order, and soon. `line` ends in a newline.
    fn append(&mut self, line: Vec<u8>) -> Result<(), Stop>;

    fn ensure(&mut self, promise: Promise) -> Pending;

    /// Stores the last line. A served task that is not settled is then for any server to take up.
    fn close(&mut self, outcome: Vec<u8>, _is_settled: bool) -> Pending {
        ready(self.append(outcome))
    }

    /// Replaces the recording that this one was written beside, if there is one.
    fn take_place(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// Leaves that recording as it is, and deletes this one.
    fn discard(self: Box<Self>) {}
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Promise {
    /// No other writer has taken the journal over.
    StillOwned,
    /// That, and the lines so far outlast this process.
    Stored,
    /// They outlast a power cut too.
    Durable,
}

/// It waits for as long as the store is away, and needs no particular runtime.
pub(super) type Pending = BoxFuture<'static, Result<(), Stop>>;

fn ready(result: Result<(), Stop>) -> Pending {
    std::future::ready(result).boxed()
}

/// Which of a database's runs are wanted, and how many.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "postgres"), allow(dead_code))]
pub(crate) enum Latest {
    /// On this machine, in this folder. Another's run may have another workflow of the same name.
    MadeHere(usize),
    OfAll(usize),
}

pub(super) struct Ends {
    /// Up to [`LINES_TO_START`].
    pub first: Vec<Vec<u8>>,
    pub last: Vec<u8>,
    pub written: SystemTime,
}

/// It differs once the journal does.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) struct Revision {
    pub bytes: u64,
    pub written: SystemTime,
}

impl Revision {
    /// `None` if there is no journal.
    pub fn of(journal: &Path) -> Result<Option<Self>, Stop> {
        store_of(journal)?.revision(journal)
    }
}

/// From now on, new journals go to the database at `url`. It is reached when it is first needed.
pub(crate) fn use_database(url: String, log: fn(&str)) {
    let _ = SETTINGS.set(Settings { url, log });
}

pub(crate) fn has_database() -> bool {
    SETTINGS.get().is_some()
}

pub(crate) fn stored_path(name: &str) -> PathBuf {
    format!("{PREFIX}{name}").into()
}

/// `None` for a file.
pub(crate) fn stored_name(journal: &Path) -> Option<&str> {
    journal.to_str()?.strip_prefix(PREFIX)
}

pub(crate) fn is_stored(journal: &Path) -> bool {
    stored_name(journal).is_some()
}

/// The database's latest journals, with the time when each was last written.
pub(crate) fn latest_stored(latest: Latest) -> Result<Vec<(SystemTime, PathBuf)>, Stop> {
    if has_database() { database()?.latest(latest) } else { Ok(Vec::new()) }
}

/// Whether a run holds `journal`. Where none does, this may hold it for an instant, in which no
/// run could take it. So ask only after a change, or while the last answer was yes.
pub(crate) fn is_being_written(journal: &Path) -> bool {
    store_of(journal).and_then(|store| store.has_writer(journal)).unwrap_or(false)
}

pub(super) fn store_of(journal: &Path) -> Result<&'static dyn Store, Stop> {
    match is_stored(journal) {
        true if !has_database() => Err(Stop::Invalid(format!(
            "{} is in a database; set {STORE} to that database's URL",
            journal.display()
        ))),
        true => Ok(database()?),
        false => Ok(&file::Files),
    }
}

#[cfg(feature = "postgres")]
fn database() -> Result<&'static dyn shared::Database, Stop> {
    Ok(postgres::Postgres::of_process(SETTINGS.wait())?)
}

#[cfg(not(feature = "postgres"))]
fn database() -> Result<&'static dyn shared::Database, Stop> {
    Err(Stop::Invalid(format!(
        "{STORE} is set, and this runner was built without the cargo feature `postgres`"
    )))
}

fn in_use(journal: &Path) -> Stop {
    Stop::InUse(format!(
        "{} is locked: another run is using it; wait for that run, or name another journal",
        journal.display()
    ))
}
