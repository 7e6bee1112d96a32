//! Dropping the oldest runs' copies, once there are too many.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use super::{FOLDER, LOG};

const MOST_BYTES: u64 = 1 << 30;
/// A file takes this much of a disk, however small it is.
const BLOCK: u64 = 4096;

/// The run at `current` stays, even if it is over the limit alone.
pub(super) fn keeping(current: &Path) {
    let runs = fs::read_dir(FOLDER).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut others: Vec<_> = runs.filter(|run| run.is_dir() && run != current).collect();
    others.sort_by_cached_key(|run| {
        Reverse(run.join(LOG).metadata().and_then(|log| log.modified()).ok())
    });
    let mut total = size_of_run(current);
    for run in others {
        total = total.saturating_add(size_of_run(&run));
        if total > MOST_BYTES {
            let _ = fs::remove_dir_all(run);
        }
    }
}

fn size_of_run(run: &Path) -> u64 {
    let files = fs::read_dir(run).into_iter().flatten().flatten();
    files.filter_map(|file| file.metadata().ok()).map(|file| file.len().max(BLOCK)).sum()
}
