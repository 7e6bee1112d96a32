//! Changes to files take turns: those of one run's branches, and of all the runs in one folder.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{FOLDER, open_private, unkept};
use crate::live::draft::DraftFile;

/// Some file systems have no locks, and a run's own branches must take turns there too.
static IN_PROCESS: Mutex<()> = Mutex::new(());

/// The locked file names the draft that is being written. If its writer is killed, whoever takes
/// the lock next removes that draft.
pub(in crate::live) struct WriteLock {
    file: File,
    _in_process: MutexGuard<'static, ()>,
}

impl WriteLock {
    pub fn wait() -> io::Result<Self> {
        let in_process = IN_PROCESS.lock().unwrap_or_else(PoisonError::into_inner);
        let file = open_private(&path(), File::options().read(true).write(true)).map_err(unkept)?;
        let _ = file.lock();
        Ok(Self::taken(file, in_process))
    }

    /// `None` also if nothing was ever changed from this folder.
    pub(super) fn if_free() -> Option<Self> {
        let in_process = IN_PROCESS.try_lock().ok()?;
        let file = File::options().read(true).write(true).open(path()).ok()?;
        let is_held = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
        (!is_held).then(|| Self::taken(file, in_process))
    }

    /// Comes before `draft` is written beside `target`.
    pub fn note_draft(&mut self, target: &Path, draft: &DraftFile) -> io::Result<()> {
        let path = target.with_file_name(draft.name());
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.file.write_all(path.to_string_lossy().as_bytes())
    }

    fn taken(mut file: File, in_process: MutexGuard<'static, ()>) -> Self {
        let mut left = String::new();
        if file.read_to_string(&mut left).is_ok() && DraftFile::is_at(Path::new(&left)) {
            let _ = fs::remove_file(left);
        }
        Self { file, _in_process: in_process }
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        let _ = self.file.set_len(0);
    }
}

fn path() -> PathBuf {
    Path::new(FOLDER).join("lock")
}
