//! What it takes to put back the files that a run changes: a log, and copies of the old content.
//! Both are on disk before a file is touched, so they outlast a kill at any point.

mod lock;
mod prune;
mod restore;

use std::collections::HashMap;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::paths::from_here;
use crate::text::{fingerprint, sha256};
pub(super) use lock::WriteLock;
pub(crate) use restore::{IfChanged, Undone};

pub(crate) const FOLDER: &str = ".runner/undo";
const LOG: &str = "log";

/// One run's log and copies. A resumed run adds to the same ones.
#[derive(Clone)]
pub(crate) struct Undo {
    folder: PathBuf,
    /// The digest of what this process last wrote to each file. That needs no copy.
    written: Arc<Mutex<HashMap<PathBuf, String>>>,
}

/// A line of the log. It is written first, so what it tells of may never have happened.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LogEntry {
    Folder(PathBuf),
    File(PathBuf, Change),
    /// The earlier changes of this file have been undone.
    Restored(PathBuf),
    /// The same, by the run itself, which can still go on.
    Reverted(PathBuf),
}

/// The digests of a file's content. A copy is named by its digest.
#[derive(Serialize, Deserialize)]
struct Change {
    /// `None` if there was no file.
    before: Option<String>,
    after: String,
}

impl Default for Undo {
    fn default() -> Self {
        Self::of_run("")
    }
}

impl Undo {
    /// `id` may come from anybody's journal, so it is never part of a path.
    pub fn of_run(id: &str) -> Self {
        Self { folder: Path::new(FOLDER).join(fingerprint(id)), written: Arc::default() }
    }

    /// For the end of a run: clears what a killed run has left, makes room, and gives the files
    /// that this run has changed.
    pub fn close(&self) -> Vec<String> {
        if let Some(_lock) = WriteLock::if_free()
            && self.has_log()
        {
            prune::keeping(&self.folder);
        }
        self.changed_files()
    }

    pub fn has_log(&self) -> bool {
        self.folder.join(LOG).exists()
    }

    pub fn was_used(&self) -> bool {
        self.entries().iter().any(|entry| matches!(entry, LogEntry::Restored(_)))
    }

    /// Comes before `folder` is made, with the folders above it.
    pub(super) fn note_folders(&self, folder: &Path) -> io::Result<()> {
        let missing = folder.ancestors().map(from_here);
        let mut missing = missing.filter(|path| !path.as_os_str().is_empty() && !path.exists());
        missing.try_for_each(|path| self.log(&LogEntry::Folder(path))).map_err(unkept)
    }

    /// Comes before `new` is written to `path`.
    pub(super) fn note_change(
        &self,
        path: &Path,
        old: Option<&[u8]>,
        new: &[u8],
    ) -> io::Result<()> {
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        let (before, after) = (old.map(sha256), sha256(new));
        if let Some(old) = old.filter(|_| written.get(path) != before.as_ref()) {
            self.keep(old).map_err(unkept)?;
        }
        let change = Change { before, after: after.clone() };
        self.log(&LogEntry::File(path.to_owned(), change)).map_err(unkept)?;
        written.insert(path.to_owned(), after);
        Ok(())
    }

    /// Gives the copy's path. A copy that has its name is whole.
    fn keep(&self, content: &[u8]) -> io::Result<PathBuf> {
        let (copy, unfinished) =
            (self.folder.join(sha256(content)), self.folder.join("unfinished"));
        if !copy.exists() {
            let mut file = open_private(&unfinished, File::options().write(true).truncate(true))?;
            let written = file.write_all(content).and_then(|()| file.sync_data());
            drop(file);
            written.inspect_err(|_| _ = fs::remove_file(&unfinished))?;
            fs::rename(unfinished, &copy)?;
        }
        Ok(copy)
    }

    fn log(&self, entry: &LogEntry) -> io::Result<()> {
        let mut log = open_private(&self.folder.join(LOG), File::options().append(true))?;
        // The line break comes first, to end a line that a kill has torn.
        log.write_all(format!("\n{}", serde_json::to_string(entry)?).as_bytes())?;
        log.sync_data()
    }

    fn entries(&self) -> Vec<LogEntry> {
        let log = fs::read(self.folder.join(LOG)).unwrap_or_default();
        let lines = log.split(|byte| *byte == b'\n');
        lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }
}

/// Makes the file and its folder if need be, for their owner alone.
fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    // `.runner` itself is made as the rest of runner makes it.
    Path::new(FOLDER).parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    }
    folders.recursive(true).create(path.parent().unwrap_or(path))?;
    options.create(true).open(path)
}

fn unkept(error: io::Error) -> io::Error {
    io::Error::other(format!(
        "nothing was changed, because {FOLDER} cannot be written: {error}; make room, or run in a \
         folder that you may write to"
    ))
}
