//! The one owner of a journal file. It holds the lock, and hands each line to the system at once.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::file::{self, cannot_write};
use super::format::{Header, Line};
use super::{Recording, parts};
#[cfg(any(feature = "a2a", feature = "mcp-server"))]
use crate::host::Outcome;
use crate::host::{Effect, Stop};
use crate::model::{Message, Picture, Request};

/// Added to the name of a journal that will replace another once its run has an answer.
const PARTIAL: &str = "partial";

pub(crate) struct Writer {
    file: File,
    path: PathBuf,
    run_id: String,
    /// The recording that this one will replace, locked meanwhile.
    replaced: Option<File>,
    parts: HashMap<String, usize>,
    part_count: usize,
    /// Those of the latest request, each with its part's number.
    last_messages: Vec<(Message, usize)>,
    /// The digests of those that are stored.
    pictures: HashSet<String>,
}

impl Writer {
    /// An existing recording stays whole until [`Self::take_place`].
    pub fn create(path: &Path, header: &Header) -> Result<Self, Stop> {
        Self::check_place(path)?;
        let exists = path.is_file();
        let replaced = exists.then(|| file::hold(path)).transpose()?;
        let path = if exists { Self::partial_path(path) } else { path.to_owned() };
        fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
            .map_err(|error| cannot_write(&path, &error))?;
        // Emptied only once it is locked, in case another run is writing it.
        let file = file::create(&path)?;
        if exists {
            file.set_len(0).map_err(|error| cannot_write(&path, &error))?;
        }
        let (parts, pictures) = Default::default();
        let mut writer = Self {
            file,
            path,
            run_id: header.id.clone(),
            replaced,
            parts,
            part_count: 0,
            last_messages: Vec::new(),
            pictures,
        };
        writer.write(header)?;
        Ok(writer)
    }

    /// Objects if a journal at `path` would cost the user another file.
    fn check_place(path: &Path) -> Result<(), Stop> {
        let refuse = |path: &Path, why: &str| {
            Err(Stop::Invalid(format!("{} {why}; name another file to record to", path.display())))
        };
        if is_partial(path) {
            return refuse(path, "has the name of a journal that is to replace another");
        }
        match [path, &Self::partial_path(path)].into_iter().find(|path| is_other_file(path)) {
            Some(other) => refuse(other, "is not a journal, and would be overwritten"),
            None => Ok(()),
        }
    }

    /// Reads a journal under its lock, and makes ready to add to it.
    pub fn reopen(path: &Path) -> Result<(Self, Recording), Stop> {
        let cannot = |error: io::Error| cannot_write(path, &error);
        let (mut file, mut bytes) = (file::reopen(path)?, Vec::new());
        file.read_to_end(&mut bytes).map_err(cannot)?;
        let (recording, whole_lines) = Recording::parse(path, &bytes)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let whole: String = text.lines().take(whole_lines).flat_map(|line| [line, "\n"]).collect();
        if bytes.starts_with(whole.as_bytes()) {
            file.set_len(whole.len() as u64).map_err(cannot)?;
        } else {
            // An editor has saved it in its own way, or its last newline is missing.
            file = file::rewrite(path, file, &whole)?;
        }
        file.seek(io::SeekFrom::End(0)).map_err(cannot)?;
        let parts = recording.parts.iter().map(|part| part.get().to_owned()).zip(0..).collect();
        let (part_count, pictures) =
            (recording.parts.len(), recording.pictures.keys().cloned().collect());
        Ok((
            Self {
                file,
                path: path.to_owned(),
                run_id: recording.header.id.clone(),
                replaced: None,
                parts,
                part_count,
                last_messages: Vec::new(),
                pictures,
            },
            recording,
        ))
    }

    /// Ends the journal of a served task that is not to go on, with an outcome made from its last
    /// one. A run that is over is left as it is.
    #[cfg(any(feature = "a2a", feature = "mcp-server"))]
    pub fn give_up(path: &Path, ending: impl FnOnce(Outcome) -> Outcome) -> Result<(), Stop> {
        let (mut writer, recording) = Self::reopen(path)?;
        let last = recording.outcome.unwrap_or(Outcome::default().stopped(Stop::Interrupted));
        if last.is_over() {
            return Ok(());
        }
        writer.write_durably(&Line::Outcome(Box::new(ending(last))))
    }

    /// Objects if a run is writing `journal`.
    #[cfg(feature = "a2a")]
    pub fn check_unused(journal: &Path) -> Result<(), Stop> {
        file::hold(journal).map(drop)
    }

    /// Copies a journal that no run is writing.
    pub fn copy(journal: &Path, to: &Path) -> Result<(), Stop> {
        let _held = file::hold(journal)?;
        let made = fs::create_dir_all(to.parent().unwrap_or(Path::new("")));
        made.and_then(|()| fs::copy(journal, to))
            .map(drop)
            .map_err(|error| cannot_write(to, &error))
    }

    pub fn partial_path(replaced: &Path) -> PathBuf {
        replaced.with_added_extension(PARTIAL)
    }

    pub fn run_id(&self) -> &str {
        &self.run_id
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

    /// The line outlasts a power cut.
    pub(super) fn write_durably(&mut self, line: &Line) -> Result<(), Stop> {
        self.write(line)?;
        match self.file.sync_data() {
            // A pipe or a device has nothing to sync.
            Err(error) if error.kind() != io::ErrorKind::InvalidInput => {
                Err(cannot_write(&self.path, &error))
            }
            _ => Ok(()),
        }
    }

    /// Stores the request's new parts, and gives it with their numbers in their place.
    pub(super) fn store_parts(&mut self, effect: &Effect) -> Result<Box<RawValue>, Stop> {
        let Effect::Chat(chat) = effect else { return raw(effect) };
        let Request { model, messages, tools, tool_choice, schema, sampling } = &chat.request;
        let messages = self.store_messages(messages)?;
        raw(&parts::StoredChat {
            model,
            messages,
            tools: (!tools.is_empty()).then(|| self.store_part(tools)).transpose()?,
            tool_choice: *tool_choice,
            schema: schema.as_ref().map(|schema| self.store_part(schema)).transpose()?,
            sampling,
        })
    }

    /// A request most often goes on from the one before it, whose messages need no second look.
    fn store_messages(&mut self, messages: &[Message]) -> Result<Vec<usize>, Stop> {
        let pairs = self.last_messages.iter().zip(messages);
        let kept = pairs.take_while(|((last, _), message)| last == *message).count();
        self.last_messages.truncate(kept);
        for message in &messages[kept..] {
            let number = self.store_part(message)?;
            self.last_messages.push((message.clone(), number));
        }
        Ok(self.last_messages.iter().map(|(_, number)| *number).collect())
    }

    fn store_part(&mut self, part: &impl Serialize) -> Result<usize, Stop> {
        let value = raw(part)?;
        if let Some(known) = self.parts.get(value.get()) {
            return Ok(*known);
        }
        let number = self.part_count;
        self.part_count += 1;
        self.parts.insert(value.get().to_owned(), number);
        self.write(&Line::Part { number, value }).map(|()| number)
    }

    pub(super) fn store_picture(&mut self, picture: &Picture) -> Result<(), Stop> {
        if !self.pictures.insert(picture.sha256.clone()) {
            return Ok(());
        }
        self.write(&Line::Picture {
            sha256: picture.sha256.clone(),
            base64: picture.base64.to_string(),
        })
    }

    /// Replaces the recording that this one was written beside, if there is one.
    pub fn take_place(&mut self) -> Result<(), Stop> {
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

    pub fn discard(self) {
        if is_partial(&self.path) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn is_partial(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == PARTIAL)
}

fn is_other_file(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() > 0)
        && !Recording::starts_at(path)
}

pub(super) fn raw(value: &impl Serialize) -> Result<Box<RawValue>, Stop> {
    to_raw_value(value)
        .map_err(|error| Stop::Local(format!("cannot encode a journal line: {error}")))
}
