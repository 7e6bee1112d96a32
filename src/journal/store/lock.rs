//! Opening a journal's file so that no other run can write it, and anybody can still read it.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use super::in_use;
use crate::host::Stop;

/// A journal holds all that its run read, so it is for its owner alone.
pub(super) fn create(path: &Path) -> Result<File, Stop> {
    let mut options = File::options();
    options.create(true).write(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = locked(path, &mut options)?;
    #[cfg(unix)]
    if path.is_file() {
        // For a file that was already there. Some file systems have no modes.
        let _ = file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600));
    }
    Ok(file)
}

pub(super) fn reopen(path: &Path) -> Result<File, Stop> {
    locked(path, File::options().read(true).write(true))
}

/// Only keeps writers out.
pub(super) fn hold(path: &Path) -> Result<File, Stop> {
    locked(path, File::options().read(true))
}

/// Replaces a file in one move, and gives the new one.
pub(super) fn rewrite(path: &Path, old: File, text: &str) -> Result<File, Stop> {
    let replace = || -> io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let mut new = tempfile::NamedTempFile::new_in(folder.unwrap_or(Path::new(".")))?;
        new.write_all(text.as_bytes())?;
        new.as_file().set_permissions(old.metadata()?.permissions())?;
        new.as_file().sync_data()?;
        drop(old);
        Ok(new.persist(path).map(drop)?)
    };
    replace().map_err(|error| cannot_write(path, &error))?;
    reopen(path)
}

#[cfg(not(windows))]
fn locked(path: &Path, options: &mut OpenOptions) -> Result<File, Stop> {
    let file = options.open(path).map_err(|error| cannot_write(path, &error))?;
    match file.try_lock() {
        Err(std::fs::TryLockError::WouldBlock) => Err(in_use(path)),
        // A file system without locks is no reason not to run.
        Ok(()) | Err(std::fs::TryLockError::Error(_)) => Ok(file),
    }
}

/// A lock on Windows would keep readers out too, so the file is only not shared for writing.
#[cfg(windows)]
fn locked(path: &Path, options: &mut OpenOptions) -> Result<File, Stop> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_DELETE: u32 = 4;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    options.share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path).map_err(|error| match error
        .raw_os_error()
    {
        Some(ERROR_SHARING_VIOLATION) => in_use(path),
        _ => cannot_write(path, &error),
    })
}

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Stop {
    Stop::Local(format!("cannot write the journal {}: {error}", path.display()))
}
