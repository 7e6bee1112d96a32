//! The one owner of a journal file. It holds the lock, and hands each line to the system at once.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::format::{Header, Line};
use super::parts;
use crate::host::{Outcome, Stop};

/// Added to the name of a journal that will replace another once its run has an answer.
const PARTIAL: &str = "partial";

pub(crate) struct Writer {
    file: File,
    path: PathBuf,
    /// The recording that this one will replace, locked meanwhile.
    _replaced: Option<File>,
    parts: HashMap<String, usize>,
}

impl Writer {
    /// An existing recording stays whole until [`Self::finish`].
    pub fn create(path: &Path, header: &Header) -> Result<Self, Stop> {
        let exists = fs::metadata(path).is_ok_and(|found| found.is_file());
        let replaced = exists.then(|| lock(path, File::open(path))).transpose()?;
        let path = if exists { path.with_added_extension(PARTIAL) } else { path.to_owned() };
        fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
            .map_err(|error| cannot_write(&path, &error))?;
        // Emptied only once it is locked, in case another run is writing it.
        let file =
            lock(&path, File::options().create(true).write(true).truncate(false).open(&path))?;
        if exists {
            file.set_len(0).map_err(|error| cannot_write(&path, &error))?;
        }
        let mut writer = Self { file, path, _replaced: replaced, parts: HashMap::new() };
        writer.write(header)?;
        Ok(writer)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn write(&mut self, line: &impl Serialize) -> Result<(), Stop> {
        let mut bytes =
            serde_json::to_vec(line).map_err(|error| cannot_write(&self.path, &error.into()))?;
        bytes.push(b'\n');
        self.file.write_all(&bytes).map_err(|error| cannot_write(&self.path, &error))
    }

    /// Stores the request's new parts, and gives it back with their numbers in their place.
    pub(super) fn store_parts(&mut self, mut request: Value) -> Result<Box<RawValue>, Stop> {
        for slot in parts::slots(&mut request) {
            let value = raw(slot)?;
            let (number, known) = (self.parts.len(), self.parts.get(value.get()).copied());
            if known.is_none() {
                self.parts.insert(value.get().to_owned(), number);
                self.write(&Line::Part { number, value })?;
            }
            *slot = known.unwrap_or(number).into();
        }
        raw(&request)
    }

    /// Writes the outcome and, if the run reached its end, puts the journal in its final place.
    pub(super) fn finish(&mut self, outcome: &Outcome) -> Result<(), Stop> {
        self.write(&Line::Outcome(outcome.clone()))?;
        if outcome.stop.is_none()
            && self.path.extension().is_some_and(|extension| extension == PARTIAL)
        {
            let destination = self.path.with_extension("");
            let moved = self.file.sync_data().and_then(|()| fs::rename(&self.path, &destination));
            moved.map_err(|error| cannot_write(&destination, &error))?;
            self.path = destination;
        }
        Ok(())
    }
}

pub(super) fn raw(value: &impl Serialize) -> Result<Box<RawValue>, Stop> {
    to_raw_value(value)
        .map_err(|error| Stop::Local(format!("cannot encode a journal line: {error}")))
}

fn lock(path: &Path, opened: io::Result<File>) -> Result<File, Stop> {
    let file = opened.map_err(|error| cannot_write(path, &error))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Stop::Invalid(format!(
            "{} is locked: another run is using it; wait for that run, or name another journal",
            path.display()
        ))),
        // A file system without locks is no reason not to run.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Stop {
    Stop::Local(format!("cannot write the journal {}: {error}", path.display()))
}
