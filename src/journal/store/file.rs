//! Journals as files. Each line is handed to the system at once.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::lock::{self, cannot_write};
use super::{Ends, LINES_TO_START, OpenJournal, Pending, Promise, Revision, Store, ready};
use crate::host::Stop;
use crate::journal::format::encoded;
use crate::journal::{Header, Recording};

/// Added to the name of a journal that will replace another once its run has an answer.
const PARTIAL: &str = "partial";

pub(super) struct Files;

struct OpenFile {
    file: File,
    path: PathBuf,
    /// The recording that this one will replace, locked meanwhile.
    replaced: Option<File>,
}

impl Store for Files {
    /// An existing recording stays whole until [`OpenJournal::take_place`].
    fn create(&self, path: &Path, header: &Header) -> Result<Box<dyn OpenJournal>, Stop> {
        check_place(path)?;
        let exists = path.is_file();
        let replaced = exists.then(|| lock::hold(path)).transpose()?;
        let path = if exists { partial_path(path) } else { path.to_owned() };
        fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
            .map_err(|error| cannot_write(&path, &error))?;
        // Emptied only once it is locked, in case another run is writing it.
        let file = lock::create(&path)?;
        if exists {
            file.set_len(0).map_err(|error| cannot_write(&path, &error))?;
        }
        let mut open = OpenFile { file, path, replaced };
        open.append(encoded(header)?)?;
        Ok(Box::new(open))
    }

    fn reopen(&self, path: &Path) -> Result<(Box<dyn OpenJournal>, Recording), Stop> {
        let cannot = |error: io::Error| cannot_write(path, &error);
        let (mut file, mut bytes) = (lock::reopen(path)?, Vec::new());
        file.read_to_end(&mut bytes).map_err(cannot)?;
        let (recording, whole_lines) = Recording::parse(path, &bytes)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let whole: String = text.lines().take(whole_lines).flat_map(|line| [line, "\n"]).collect();
        if bytes.starts_with(whole.as_bytes()) {
            file.set_len(whole.len() as u64).map_err(cannot)?;
        } else {
            // An editor has saved it in its own way, or its last newline is missing.
            file = lock::rewrite(path, file, &whole)?;
        }
        file.seek(SeekFrom::End(0)).map_err(cannot)?;
        Ok((Box::new(OpenFile { file, path: path.to_owned(), replaced: None }), recording))
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, Stop> {
        fs::read(path)
            .map_err(|error| Stop::Invalid(format!("cannot read {}: {error}", path.display())))
    }

    fn ends(&self, path: &Path) -> Result<Option<Ends>, Stop> {
        let read = || -> io::Result<Ends> {
            let file = File::open(path)?;
            let lines = BufReader::new(&file).split(b'\n').take(LINES_TO_START);
            let first = lines.collect::<io::Result<_>>()?;
            Ok(Ends { first, last: last_line(&file)?, written: file.metadata()?.modified()? })
        };
        Ok(read().ok())
    }

    fn revision(&self, path: &Path) -> Result<Option<Revision>, Stop> {
        let of =
            |found: fs::Metadata| Ok(Revision { bytes: found.len(), written: found.modified()? });
        Ok(path.metadata().and_then(of).ok())
    }

    fn has_writer(&self, path: &Path) -> Result<bool, Stop> {
        // A run that has only just made its file has yet to lock it.
        Ok(has_content(path) && matches!(lock::hold(path), Err(Stop::InUse(_))))
    }
}

impl OpenJournal for OpenFile {
    fn path(&self) -> &Path {
        &self.path
    }

    fn append(&mut self, line: Vec<u8>) -> Result<(), Stop> {
        self.file.write_all(&line).map_err(|error| cannot_write(&self.path, &error))
    }

    fn ensure(&mut self, promise: Promise) -> Pending {
        ready(match (promise == Promise::Durable).then(|| self.file.sync_data()) {
            // A pipe or a device has nothing to sync.
            Some(Err(error)) if error.kind() != io::ErrorKind::InvalidInput => {
                Err(cannot_write(&self.path, &error))
            }
            _ => Ok(()),
        })
    }

    fn take_place(&mut self) -> Result<(), Stop> {
        let destination = self.path.with_extension("");
        if is_partial(&self.path) && !is_other_file(&destination) {
            // Windows cannot replace a file that is open.
            self.replaced = None;
            let moved = self.file.sync_data().and_then(|()| fs::rename(&self.path, &destination));
            moved.map_err(|error| cannot_write(&destination, &error))?;
            self.path = destination;
        }
        Ok(())
    }

    fn discard(self: Box<Self>) {
        if is_partial(&self.path) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

pub(crate) fn partial_path(replaced: &Path) -> PathBuf {
    replaced.with_added_extension(PARTIAL)
}

/// Copies a journal that no run is writing.
pub(crate) fn copy_file(journal: &Path, to: &Path) -> Result<(), Stop> {
    let _held = lock::hold(journal)?;
    let made = fs::create_dir_all(to.parent().unwrap_or(Path::new("")));
    made.and_then(|()| fs::copy(journal, to)).map(drop).map_err(|error| cannot_write(to, &error))
}

/// Objects if a journal at `path` would cost the user another file.
fn check_place(path: &Path) -> Result<(), Stop> {
    let refuse = |path: &Path, why: &str| {
        Err(Stop::Invalid(format!("{} {why}; name another file to record to", path.display())))
    };
    if is_partial(path) {
        return refuse(path, "has the name of a journal that is to replace another");
    }
    match [path, &partial_path(path)].into_iter().find(|path| is_other_file(path)) {
        Some(other) => refuse(other, "is not a journal, and would be overwritten"),
        None => Ok(()),
    }
}

fn is_partial(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == PARTIAL)
}

fn has_content(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() > 0)
}

fn is_other_file(path: &Path) -> bool {
    has_content(path) && !Recording::starts_at(path)
}

fn last_line(mut file: &File) -> io::Result<Vec<u8>> {
    let (length, mut reach) = (file.metadata()?.len(), 1 << 16);
    loop {
        let start = file.seek(SeekFrom::Start(length.saturating_sub(reach)))?;
        let mut end = Vec::new();
        file.read_to_end(&mut end)?;
        match end.trim_ascii_end().iter().rposition(|byte| *byte == b'\n') {
            Some(newline) => return Ok(end.split_off(newline)),
            None if start == 0 => return Ok(end),
            None => reach *= 4,
        }
    }
}
