//! Recording and replay, as one host around another.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::format::{Entry, Line};
use super::writer::raw;
use super::{Recording, Writer, diff};
use crate::host::{Done, Effect, EffectId, Event, Host, Outcome, Stop};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Matching {
    Strict,
}

pub(crate) struct Journal<'a> {
    inner: &'a dyn Host,
    /// With a past, no effect reaches the inner host.
    past: Option<(&'a Recording, Matching)>,
    served: RefCell<HashSet<&'a EffectId>>,
    writer: RefCell<Option<Writer>>,
    /// The first write that failed. Nothing is written after it, and nothing more is done.
    failure: RefCell<Option<Stop>>,
    start: Instant,
}

impl<'a> Journal<'a> {
    pub fn new(
        inner: &'a dyn Host,
        past: Option<(&'a Recording, Matching)>,
        writer: Option<Writer>,
    ) -> Self {
        let (served, failure) = Default::default();
        Self { inner, past, served, writer: RefCell::new(writer), failure, start: Instant::now() }
    }

    /// Gives the outcome as the journal sees it, and the file that was written.
    pub fn finish(self, mut outcome: Outcome) -> (Outcome, Option<PathBuf>) {
        if let Some(stop) = self.left_over().filter(|_| outcome.stop.is_none()) {
            outcome = Outcome { answer: Value::Null, ..outcome }.stopped(stop);
        }
        self.write(|writer| writer.finish(&outcome));
        if let Some(failure) = self.failure.take() {
            outcome = outcome.stopped(failure);
        }
        (outcome, self.writer.take().map(|writer| writer.path().to_owned()))
    }

    fn write(&self, write: impl FnOnce(&mut Writer) -> Result<(), Stop>) {
        let mut failure = self.failure.borrow_mut();
        if let (Some(writer), None) = (&mut *self.writer.borrow_mut(), &*failure) {
            *failure = write(writer).err();
        }
    }

    fn record(&self, id: &EffectId, effect: &Effect, result: &Result<Done, Stop>, at: Duration) {
        let ms = |duration: Duration| u64::try_from(duration.as_millis()).unwrap_or(u64::MAX);
        self.write(|writer| {
            let done = result.as_ref().ok();
            let entry = Entry {
                id: id.clone(),
                request: writer.store_parts(json!(effect))?,
                result: done.map(|done| raw(&done.output)).transpose()?,
                stop: result.as_ref().err().cloned(),
                at_ms: ms(at),
                ms: done.map_or(0, |done| ms(done.took)),
            };
            writer.write(&Line::Effect(entry))
        });
    }

    fn replay(
        &self,
        recording: &'a Recording,
        id: &EffectId,
        effect: &Effect,
    ) -> Result<Done, Stop> {
        let Some(entry) = recording.effects.get(id) else {
            return Err(Stop::Diverged(format!(
                "the run asks for {id}, which the recording does not have"
            )));
        };
        self.served.borrow_mut().insert(&entry.id);
        let (recorded, now) = (recording.request(entry), json!(effect));
        if recorded != now {
            let diff = diff::between(&diff::readable(&recorded), &diff::readable(&now));
            return Err(Stop::Diverged(format!("{id} differs from the recording:\n{diff}")));
        }
        match entry.output().map_err(Stop::Invalid)? {
            Some(output) => Ok(Done { output, took: Duration::from_millis(entry.ms) }),
            None => Err(entry.stop.clone().unwrap_or(Stop::Interrupted)),
        }
    }

    fn left_over(&self) -> Option<Stop> {
        let served = self.served.borrow();
        let unused: Vec<&EffectId> =
            self.past?.0.effects.keys().filter(|id| !served.contains(id)).collect();
        let (first, count) = (unused.first()?, unused.len());
        Some(Stop::Diverged(format!(
            "the run left {count} recorded effects unused, starting with {first}"
        )))
    }
}

#[async_trait(?Send)]
impl Host for Journal<'_> {
    /// A result whose write failed is still returned, since it may be the answer.
    async fn perform(&self, id: &EffectId, effect: &Effect) -> Result<Done, Stop> {
        if let Some(failure) = self.failure.borrow().clone() {
            return Err(failure);
        }
        let at = self.start.elapsed();
        let result = match self.past {
            Some((recording, _)) => self.replay(recording, id, effect),
            None => self.inner.perform(id, effect).await,
        };
        self.record(id, effect, &result, at);
        result
    }

    fn emit(&self, scope: &str, event: Event) {
        self.write(|writer| {
            writer.write(&Line::Event { scope: scope.to_owned(), event: event.clone() })
        });
        self.inner.emit(scope, event);
    }
}
