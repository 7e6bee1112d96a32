//! What a store that several machines share can tell, beyond one journal's lines.

// Most of it is for served teams.
#![cfg_attr(not(all(feature = "a2a", feature = "postgres")), allow(dead_code))]

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Latest, Store, database, has_database};
use crate::host::{Event, Stop};
use crate::journal::Filing;

pub(super) trait Database: Store + SharedStore {}

impl<T: Store + SharedStore> Database for T {}

/// Each method blocks, as those of [`Store`] do.
pub(crate) trait SharedStore: Sync {
    /// As it was last seen, a moment ago. This asks nothing.
    fn is_reached(&self) -> bool;

    /// The journals that were last begun or resumed, with the time when each was last written.
    fn latest(&'static self, latest: Latest) -> Result<Vec<(SystemTime, PathBuf)>, Stop>;

    /// The latest `at_most` runs under `filing`, in the order in which they were last written.
    fn filed_under(&'static self, filing: &Filing, at_most: usize) -> Result<Vec<PathBuf>, Stop>;

    /// Leaves no run under `filing` but `journal`, if that is there and is no task.
    fn refile(&'static self, filing: &Filing, journal: &Path) -> Result<(), Stop>;

    /// The tasks of `team` that this process is to see to, oldest first: each that is not settled
    /// and has no writer, and each of its own that is to be cancelled.
    fn duties(&'static self, team: &str) -> Result<Vec<Duty>, Stop>;

    /// Leaves word for whoever has the task, or next takes it up. The word lapses if the task
    /// waits and gets its reply, so that a cancel which failed does not strike later.
    fn ask_to_cancel(&'static self, journal: &Path) -> Result<(), Stop>;

    /// The events from the line `from` on, with their scopes. Without `from`, only how far it is.
    fn news(&'static self, journal: &Path, from: Option<i64>) -> Result<News, Stop>;
}

pub(crate) struct Duty {
    pub journal: PathBuf,
    pub is_to_be_cancelled: bool,
}

#[derive(Default)]
pub(crate) struct News {
    pub events: Vec<(String, Event)>,
    pub line_count: i64,
    /// It is a task that is at work, or is to be taken up.
    pub is_pending: bool,
}

/// `None` where journals are files.
pub(crate) fn shared_store() -> Result<Option<&'static dyn SharedStore>, Stop> {
    has_database().then(|| Ok(database()? as &dyn SharedStore)).transpose()
}
