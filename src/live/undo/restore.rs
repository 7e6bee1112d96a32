//! Putting a run's files back. It can be interrupted and done again.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{Change, FOLDER, LogEntry, Undo, WriteLock};
use crate::live::draft::DraftFile;
use crate::live::paths::followed;
use crate::text::{names, sha256};

/// What is done with a file that somebody else has changed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IfChanged {
    Leave,
    Overwrite,
}

/// What became of one file.
pub(crate) enum Undone {
    Restored,
    /// The run had made it.
    Removed,
    /// It had changed since, and what it held is now in this copy.
    Overwritten(PathBuf),
    /// It has changed since, and was left alone.
    Left,
}

impl Undone {
    /// A line that tells what became of `file`.
    pub fn words(file: &str, undone: &io::Result<Self>) -> String {
        match undone {
            Ok(Self::Restored) => format!("restored {file}\n"),
            Ok(Self::Removed) => format!("removed {file}\n"),
            Ok(Self::Overwritten(copy)) => {
                format!("undid {file}, and kept what it held in {}\n", copy.display())
            }
            Ok(Self::Left) => {
                format!("left {file}: it has changed since; `runner undo --force` undoes it too\n")
            }
            Err(error) => format!("left {file}: {error}\n"),
        }
    }
}

type UndoneFiles = Vec<(String, io::Result<Undone>)>;

impl Undo {
    /// The files that the run changed or made, and that are not as they were before it.
    pub fn changed_files(&self) -> Vec<String> {
        let differs = |(path, changes): &(PathBuf, Vec<Change>)| {
            !content_of(path).is_ok_and(|now| now.as_deref().map(sha256) == changes[0].before)
        };
        self.changes().into_iter().filter(differs).map(|(path, _)| shown(&path)).collect()
    }

    /// Gives what became of each file that was not as it was before the run.
    pub fn restore(&self, if_changed: IfChanged) -> io::Result<UndoneFiles> {
        if !self.has_log() {
            return Ok(Vec::new());
        }
        if if_changed == IfChanged::Leave && !is_private(&self.folder) {
            return Err(io::Error::other(format!(
                "{FOLDER} is open to other users, so it may have come from someone else; if it is \
                 yours, give --force"
            )));
        }
        self.restore_each(self.changes(), if_changed, LogEntry::Restored)
    }

    /// The same, for a run that takes back its own changes in `folder`.
    pub(in crate::live) fn revert(&self, folder: &Path) -> io::Result<UndoneFiles> {
        let (mut files, folder) = (self.changes(), followed(folder));
        files.retain(|path, _| followed(path).starts_with(&folder));
        self.restore_each(files, IfChanged::Leave, LogEntry::Reverted)
    }

    fn restore_each(
        &self,
        files: BTreeMap<PathBuf, Vec<Change>>,
        if_changed: IfChanged,
        entry: fn(PathBuf) -> LogEntry,
    ) -> io::Result<UndoneFiles> {
        let mut lock = WriteLock::wait()?;
        let undone = files.into_iter().filter_map(|(path, changes)| {
            let undone = self.restore_file(&mut lock, &path, &changes, if_changed).transpose()?;
            if !matches!(undone, Ok(Undone::Left) | Err(_)) {
                // The file is back, also on a disk that has no room for this line.
                let _ = self.log(&entry(path.clone()));
            }
            Some((shown(&path), undone))
        });
        let undone = undone.collect();
        self.remove_empty_folders();
        Ok(undone)
    }

    /// Each file's changes in order. None of the lists is empty.
    fn changes(&self) -> BTreeMap<PathBuf, Vec<Change>> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for entry in self.entries() {
            match entry {
                LogEntry::File(path, change) => files.entry(path).or_default().push(change),
                LogEntry::Restored(path) | LogEntry::Reverted(path) => _ = files.remove(&path),
                LogEntry::Folder(_) => {}
            }
        }
        files
    }

    fn restore_file(
        &self,
        lock: &mut WriteLock,
        path: &Path,
        changes: &[Change],
        if_changed: IfChanged,
    ) -> io::Result<Option<Undone>> {
        let (content, original) = (content_of(path)?, changes[0].before.as_ref());
        let now = content.as_deref().map(sha256);
        if now.as_ref() == original {
            return Ok(None);
        }
        let undone = match (is_the_runs_own(now.as_ref(), changes), content) {
            (false, _) if if_changed == IfChanged::Leave => return Ok(Some(Undone::Left)),
            (false, Some(content)) => Undone::Overwritten(self.keep(&content)?),
            _ if original.is_none() => Undone::Removed,
            _ => Undone::Restored,
        };
        match original {
            Some(digest) => self.put_back(lock, path, digest)?,
            None => fs::remove_file(path)?,
        }
        Ok(Some(undone))
    }

    fn put_back(&self, lock: &mut WriteLock, path: &Path, digest: &str) -> io::Result<()> {
        let copy = self.folder.join(digest);
        let content = fs::read(&copy).ok().filter(|content| sha256(content) == digest);
        let content = content.ok_or_else(|| io::Error::other("its copy is gone or damaged"))?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let draft = DraftFile::beside(path)?;
        lock.note_draft(path, &draft)?;
        draft.write(&content, Some(&path.metadata().or_else(|_| copy.metadata())?))?;
        draft.take_place()
    }

    fn remove_empty_folders(&self) {
        let made = self.entries().into_iter().filter_map(|entry| match entry {
            LogEntry::Folder(path) => Some(path),
            LogEntry::File(..) | LogEntry::Restored(_) | LogEntry::Reverted(_) => None,
        });
        let mut made: Vec<_> = made.collect();
        made.sort();
        for folder in made.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// Whether only the run's changes lie between a file's first content and the digest `now`. A change
/// that does not fit is taken for one that a kill or a failure kept from happening.
fn is_the_runs_own(now: Option<&String>, changes: &[Change]) -> bool {
    let first = changes.iter().rev().try_fold(now, |state, Change { before, after }| {
        (state == Some(after) || state == before.as_ref()).then_some(before.as_ref())
    });
    first.is_some()
}

/// `None` if there is no file.
fn content_of(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match path.symlink_metadata() {
        Ok(found) if found.is_file() => fs::read(path).map(Some),
        Ok(_) => Err(io::Error::other("a link or a folder has taken its place; remove that")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn shown(path: &Path) -> String {
    names::with_slashes(dunce::simplified(path))
}

/// A log says which files to write, so one that a checkout has brought along is not followed.
#[cfg(unix)]
fn is_private(folder: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    folder.metadata().is_ok_and(|found| found.permissions().mode() & 0o077 == 0)
}

#[cfg(not(unix))]
fn is_private(_: &Path) -> bool {
    true
}
