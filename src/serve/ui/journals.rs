//! All that the page reads of journals, apart from the runs that it starts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;

use crate::host::{EffectId, ItemChoice, Question, Stop};
use crate::journal::is_stored;
pub(super) use crate::journal::{Glance, Latest, Revision, Sample, is_being_written};
use crate::report::live::{Asked, RunSummary};
use crate::run::{RUNS_FOLDER, history};
use crate::text::fingerprint;

/// A list reads only the two ends of a longer journal, so damage in its middle shows once it is opened.
const LONGEST_CHECKED: u64 = 1 << 20;
const MOST_REMEMBERED: usize = 1000;

type Summary = Result<RunSummary, Stop>;

/// Those of the runs that have been listed and are not going on.
#[derive(Default)]
pub(super) struct Summaries(Mutex<HashMap<PathBuf, (Option<Revision>, Summary)>>);

/// Newest first, with those that are damaged. Of a database's, only so many are there.
pub(super) fn list(stored: usize) -> Result<impl Iterator<Item = (Timestamp, PathBuf)>, Stop> {
    Ok(history::recorded(Latest::OfAll(stored))?.filter(|(_, journal)| {
        let is_named_so = journal.extension().is_some_and(|it| it == "jsonl" || it == "partial");
        is_named_so || journal.parent() != Some(Path::new(RUNS_FOLDER))
    }))
}

/// `named`, if it is the journal of a run of this folder or of the database.
pub(super) fn find(named: PathBuf) -> Result<Option<PathBuf>, Stop> {
    if is_stored(&named) {
        return Ok(Revision::of(&named)?.map(|_| named));
    }
    let journal = settled(named);
    let is_usual = journal.parent() == Some(Path::new(RUNS_FOLDER)) && journal.is_file();
    Ok((is_usual || list(0)?.any(|(_, listed)| listed == journal)).then_some(journal))
}

/// A journal that is to replace another takes that one's name when its run ends.
pub(super) fn settled(journal: PathBuf) -> PathBuf {
    let is_partial = journal.extension().is_some_and(|extension| extension == "partial");
    if is_partial && !journal.exists() { journal.with_extension("") } else { journal }
}

/// The question that a run stopped at. Its ticket is the same for as long as it is open.
pub(super) fn open_question(sample: &Sample) -> Option<(EffectId, Asked)> {
    let is_waiting = matches!(sample.recording.outcome.as_ref()?.stop, Some(Stop::Waiting(_)));
    let (id, question): (_, Question) = sample.recording.open_question().filter(|_| is_waiting)?;
    let ticket = fingerprint(&format!("{} {id} {}", sample.recording.header.id, question.text()));
    Some((id, Asked { ticket, question }))
}

impl Summaries {
    pub fn of(&self, journal: &Path) -> Summary {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let revision = Revision::of(journal)?;
        if let Some((_, summary)) = known.get(journal).filter(|(then, _)| *then == revision) {
            return summary.clone();
        }
        let is_running = is_being_written(journal);
        let is_checked = !is_running && revision.is_some_and(|it| it.bytes <= LONGEST_CHECKED);
        let summary = summarise(journal, is_running, is_checked);
        if known.len() == MOST_REMEMBERED {
            known.clear();
        }
        if !is_running && !matches!(summary, Err(Stop::StoreAway(_))) {
            known.insert(journal.to_owned(), (revision, summary.clone()));
        }
        summary
    }
}

fn summarise(journal: &Path, is_running: bool, is_checked: bool) -> Summary {
    let glance = Glance::at(journal)?;
    if is_checked || glance.is_none() {
        Sample::read(journal, &ItemChoice::default())?;
    }
    let unread = || Stop::Invalid(format!("{} is not saved as UTF-8", journal.display()));
    let Glance { header, task, outcome, .. } = glance.ok_or_else(unread)?;
    let task = if header.chat { "A chat" } else { &task };
    Ok(RunSummary::new(&header.workflow, task, outcome.as_ref(), is_running))
}
