//! The runs that were made in this folder, and those in the database.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{RUNS_FOLDER, fresh_id, journal_file};
use crate::host::Stop;
use crate::journal::{Latest, Recording, is_stored, latest_stored, partial_path, resolved};

/// A line for each run that was recorded outside the runs' folder: its time, and its journal.
const ELSEWHERE: &str = ".runner/recorded";

/// Stands before `.jsonl` in the name of each journal that `runner eval` writes.
const OF_EVAL: &str = ".eval";

/// Where one run of an eval goes. It is a trial with settings of its own, so [`latest`] leaves it out.
pub(crate) fn eval_journal(workflow: &Path) -> PathBuf {
    journal_file(workflow, &(fresh_id() + OF_EVAL))
}

fn is_of_eval(journal: &Path) -> bool {
    journal.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with(OF_EVAL))
}

/// Lets [`latest`] find a journal that is about to be written. A folder that cannot be written to
/// is no reason not to run.
pub(crate) fn remember(journal: &Path) {
    let Some(name) = journal.to_str().filter(|name| !name.contains('\n')) else { return };
    if is_stored(journal) || journal.parent() == Some(Path::new(RUNS_FOLDER)) {
        return;
    }
    let _ = Path::new(ELSEWHERE).parent().map(fs::create_dir_all);
    let list = fs::File::options().create(true).append(true).open(ELSEWHERE);
    let line = format!("{} {name}\n", Timestamp::now());
    let _ = list.and_then(|mut list| list.write_all(line.as_bytes()));
}

/// Each journal with the time of its run, newest first. Of a database's, only `stored` are there.
pub(crate) fn latest(stored: Latest) -> Result<impl Iterator<Item = (Timestamp, PathBuf)>, Stop> {
    Ok(recorded(stored)?.filter(|(_, path)| is_stored(path) || Recording::starts_at(path)))
}

/// The same, with the files that stand in a journal's place and do not start as one.
pub(crate) fn recorded(stored: Latest) -> Result<impl Iterator<Item = (Timestamp, PathBuf)>, Stop> {
    let usual = fs::read_dir(RUNS_FOLDER).into_iter().flatten().flatten();
    let usual = usual.map(|entry| entry.path()).filter(|path| !is_of_eval(path));
    let usual = usual.map(|path| (Timestamp::MAX, path));
    let listed = fs::read_to_string(ELSEWHERE).unwrap_or_default();
    let elsewhere = listed.lines().filter_map(|line| {
        let (time, journal) = line.split_once(' ')?;
        let (time, journal) = (time.parse().ok()?, Path::new(journal));
        Some([(time, journal.to_owned()), (time, partial_path(journal))])
    });
    // A checkout touches a committed journal, which must not make it the newest run.
    let dated = |(at_most, path): (Timestamp, PathBuf)| {
        let written = Timestamp::try_from(fs::metadata(&path).ok()?.modified().ok()?).ok()?;
        Some((written.min(at_most), path))
    };
    let mut found: Vec<_> = usual.chain(elsewhere.flatten()).filter_map(dated).collect();
    let stored = latest_stored(stored)?.into_iter();
    found.extend(stored.filter_map(|(written, path)| Some((written.try_into().ok()?, path))));
    found.sort_by(|a, b| b.cmp(a));
    let mut seen = BTreeSet::new();
    Ok(found.into_iter().filter(move |(_, path)| seen.insert(resolved(path))))
}

pub(crate) fn last() -> Result<PathBuf, Stop> {
    let none = "`last` stands for the newest run, and this folder has none; name a journal";
    latest(Latest::MadeHere(1))?
        .next()
        .map(|(_, path)| path)
        .ok_or_else(|| Stop::Invalid(none.into()))
}
