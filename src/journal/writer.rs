//! Turning a run into a journal's lines, for whichever store holds it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Serialize;
use serde_json::value::RawValue;

use super::format::{Header, Line, encoded, raw};
use super::store::{OpenJournal, Pending, Promise, store_of};
use super::{Recording, parts};
use crate::host::{Effect, Outcome, Stop};
use crate::model::{Message, Picture, Request};

pub(crate) struct Writer {
    journal: Box<dyn OpenJournal>,
    run_id: String,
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
        Ok(Self::new(store_of(path)?.create(path, header)?, header))
    }

    /// Reads a journal under its lock, and makes ready to add to it.
    pub fn reopen(path: &Path) -> Result<(Self, Recording), Stop> {
        let (journal, recording) = store_of(path)?.reopen(path)?;
        let writer = Self {
            parts: recording.parts.iter().map(|part| part.get().to_owned()).zip(0..).collect(),
            part_count: recording.parts.len(),
            pictures: recording.pictures.keys().cloned().collect(),
            ..Self::new(journal, &recording.header)
        };
        Ok((writer, recording))
    }

    fn new(journal: Box<dyn OpenJournal>, header: &Header) -> Self {
        let (parts, part_count, last_messages, pictures) = Default::default();
        Self { journal, run_id: header.id.clone(), parts, part_count, last_messages, pictures }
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
        futures::executor::block_on(async {
            writer.close(ending(last))?.await?;
            writer.ensure(Promise::Durable).await
        })
    }

    pub fn run_id(&self) -> &str {
        &self.run_id
    }

    pub fn path(&self) -> &Path {
        self.journal.path()
    }

    pub(super) fn write(&mut self, line: &impl Serialize) -> Result<(), Stop> {
        self.journal.append(encoded(line)?)
    }

    pub(super) fn ensure(&mut self, promise: Promise) -> Pending {
        self.journal.ensure(promise)
    }

    pub(super) fn close(&mut self, outcome: Outcome) -> Result<Pending, Stop> {
        let is_settled = outcome.is_settled();
        Ok(self.journal.close(encoded(&Line::Outcome(Box::new(outcome)))?, is_settled))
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
        self.journal.take_place()
    }

    pub fn discard(self) {
        self.journal.discard();
    }
}
