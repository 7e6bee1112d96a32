//! Following a journal from outside its run, without reading it.

use std::path::Path;
#[cfg(feature = "a2a")]
use std::time::SystemTime;

use super::file;
use crate::host::Stop;

/// It differs once the journal does.
#[cfg(feature = "a2a")]
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) struct Revision {
    pub bytes: u64,
    written: Option<SystemTime>,
}

#[cfg(feature = "a2a")]
impl Revision {
    /// `None` if there is no journal.
    pub fn of(journal: &Path) -> Option<Self> {
        let found = journal.metadata().ok()?;
        Some(Self { bytes: found.len(), written: found.modified().ok() })
    }
}

/// Whether a run holds `journal`. Where none does, this holds it for an instant, in which no run
/// could take it. So ask only after a change, or while the last answer was yes.
pub(crate) fn is_being_written(journal: &Path) -> bool {
    // A run that has only just made its file has yet to lock it.
    let has_begun = journal.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    has_begun && matches!(file::hold(journal), Err(Stop::Invalid(_)))
}
