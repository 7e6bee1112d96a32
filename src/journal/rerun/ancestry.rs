//! The journals that a rerun draws on. One that stopped holds only part of what its own origin
//! did, so that origin counts too.

use std::path::Path;

use crate::text::sha256;

use crate::host::Stop;
use crate::journal::format::{Fresh, Origin};
use crate::journal::{Recording, is_stored};

#[derive(Default)]
pub(crate) struct Ancestry {
    /// Newest first, each with what was to be done afresh when it was run again.
    pub(super) runs: Vec<(Recording, Fresh)>,
    /// A journal that belongs among them, and is gone or has changed.
    pub(super) lost: Option<String>,
}

impl Ancestry {
    /// For a rerun of `recording`.
    pub fn of(recording: Recording, fresh: Fresh) -> Self {
        let mut ancestry = Self::behind(&recording).unwrap_or_default();
        ancestry.runs.insert(0, (recording, fresh));
        ancestry
    }

    /// Puts `later` first: a try at the same work, whose results are newer than these.
    pub fn after(self, mut later: Self) -> Self {
        later.runs.extend(self.runs);
        Self { runs: later.runs, lost: self.lost.or(later.lost) }
    }

    /// `None` unless `recording` is a rerun that did not reach its end.
    pub fn behind(recording: &Recording) -> Option<Self> {
        let mut ancestry = Self::default();
        let mut next = Some(origin_if_unfinished(recording)?);
        while let Some(origin) = next.take() {
            match origin.read() {
                Some(recording) => {
                    next = origin_if_unfinished(&recording);
                    ancestry.runs.push((recording, origin.fresh));
                }
                None => ancestry.lost = Some(origin.journal),
            }
        }
        Some(ancestry)
    }
}

fn origin_if_unfinished(recording: &Recording) -> Option<Origin> {
    if recording.is_finished() { None } else { recording.header.rerun_of.clone() }
}

impl Origin {
    pub fn new(journal: &Path, fresh: Fresh) -> Result<Self, Stop> {
        let bytes = Recording::bytes_at(journal)?;
        Ok(Self { journal: journal.to_string_lossy().into(), sha256: sha256(&bytes), fresh })
    }

    /// A header may name any file. Whoever knew its digest has had its text already.
    fn read(&self) -> Option<Recording> {
        let path = Path::new(&self.journal);
        if !is_stored(path) && !Recording::starts_at(path) {
            return None;
        }
        let bytes = Recording::bytes_at(path).ok().filter(|bytes| sha256(bytes) == self.sha256)?;
        Recording::parse(path, &bytes).ok().map(|(recording, _)| recording)
    }
}
