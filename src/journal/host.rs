//! Recording, replay, resume and rerun, as one host around another.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::time::Instant;

use async_trait::async_trait;
use serde_json::Value;

use super::course::Course;
use super::format::{EffectRecord, ErrorRecord, Line, Unmatched};
use super::replay::{Matching, Replay};
use super::rerun::{Decision, Rerun};
use super::resume::{Resume, run_until_stalled};
use super::stamps::Stamps;
use super::writer::raw;
use super::{Recording, Writer};
use crate::host::{
    Done, Effect, EffectId, Event, Host, Job, Outcome, Output, Question, Stop, ToolError, approves,
};

/// What a run starts from.
pub(crate) enum Past<'a> {
    Nothing,
    /// No effect reaches the inner host.
    Replay(&'a Recording, Matching),
    /// With the `--set` arguments that this try adds.
    Resume(&'a Recording, Vec<String>),
}

pub(crate) struct Journal<'a> {
    inner: &'a dyn Host,
    replay: Option<Replay<'a>>,
    resume: Option<Resume<'a>>,
    course: Option<Course<'a>>,
    rerun: Option<&'a Rerun<'a>>,
    writer: RefCell<Option<Writer>>,
    stamps: RefCell<Stamps>,
    /// Nothing is written after this, and nothing more is done.
    failure: RefCell<Option<Stop>>,
    start: Instant,
    /// Where the recording's clock stopped, and what the reused results once took.
    earlier_ms: Cell<u64>,
}

impl<'a> Journal<'a> {
    pub fn new(inner: &'a dyn Host, past: Past<'a>, writer: Option<Writer>) -> Self {
        let course = match past {
            Past::Replay(past, Matching::Strict) if past.header.chat => {
                Some(Course::of_answers(past))
            }
            Past::Resume(past, _) if past.header.chat => Some(Course::of_events(past)),
            _ => None,
        };
        let (replay, resume) = match past {
            Past::Nothing => (None, None),
            Past::Replay(recording, matching) => (Some(Replay::new(recording, matching)), None),
            Past::Resume(recording, overrides) => (
                Some(Replay::new(recording, Matching::Strict)),
                Some(Resume::new(recording, overrides)),
            ),
        };
        let earlier_ms = replay.as_ref().map_or(0, |replay| replay.recording.length_ms());
        let stamps = replay.as_ref().map(|replay| replay.recording.stamps.clone());
        Self {
            inner,
            replay,
            resume,
            course,
            rerun: None,
            writer: RefCell::new(writer),
            stamps: RefCell::new(stamps.unwrap_or_default()),
            failure: RefCell::default(),
            start: Instant::now(),
            earlier_ms: Cell::new(earlier_ms),
        }
    }

    /// Lets `rerun` answer what would otherwise go live.
    pub fn reusing(self, rerun: Option<&'a Rerun<'a>>) -> Self {
        Self { rerun, ..self }
    }

    /// Runs a flow that uses this host, and gives its outcome as the journal sees it.
    pub async fn keep(&self, flow: impl Future<Output = Outcome>) -> Outcome {
        let mut flow = pin!(flow);
        let mut ended = None;
        if let (Some(replay), Some(resume)) = (&self.replay, &self.resume) {
            ended = run_until_stalled(flow.as_mut());
            let objection = match &ended {
                Some(outcome) if replay.check_all_used(|_| true).is_err() => outcome.stop.clone(),
                _ => None,
            };
            let objection = objection
                .or(replay.check_all_used(|id| ended.is_some() || !resume.is_queued(id)).err());
            if let Some(stop) = objection {
                self.fail(stop);
            }
            resume.caught_up.cancel();
            for line in resume.held.take() {
                self.write(|writer| writer.write(&line));
            }
        }
        let mut outcome = match ended {
            Some(outcome) => outcome,
            None => flow.await,
        };
        if let Some(replay) = &self.replay
            && outcome.stop.is_none()
            && let Err(stop) = replay.check_all_used(|_| true)
        {
            outcome = Outcome { answer: Value::Null, ..outcome }.stopped(stop);
        }
        if outcome.stop.is_none() {
            self.hand_on_unmatched();
        }
        self.write(|writer| writer.write(&Line::Outcome(Box::new(outcome.clone()))));
        self.failure.take().into_iter().fold(outcome, Outcome::stopped)
    }

    pub fn into_writer(self) -> Option<Writer> {
        self.writer.into_inner()
    }

    /// A run that has ended is read without its origin, and must not forget what that did.
    fn hand_on_unmatched(&self) {
        let unmatched = match (self.rerun, &self.replay) {
            (Some(rerun), _) => rerun.unmatched(),
            (None, Some(replay)) => replay.recording.unmatched.clone(),
            (None, None) => return,
        };
        if unmatched != Unmatched::default() {
            self.write(|writer| writer.write(&Line::Unmatched(unmatched)));
        }
    }

    fn fail(&self, stop: Stop) {
        self.failure.borrow_mut().get_or_insert(stop);
    }

    fn check(&self) -> Result<(), Stop> {
        self.failure.borrow().clone().map_or(Ok(()), Err)
    }

    fn write(&self, write: impl FnOnce(&mut Writer) -> Result<(), Stop>) {
        if let (Some(writer), Ok(())) = (&mut *self.writer.borrow_mut(), self.check()) {
            write(writer).unwrap_or_else(|stop| self.fail(stop));
        }
    }

    fn record(&self, id: &EffectId, effect: &Effect, result: &Result<Done, Stop>, at_ms: u64) {
        self.write(|writer| {
            let done = result.as_ref().ok();
            if let Some(Done { output: Output::Tool(output), .. }) = done {
                output.pictures.iter().try_for_each(|picture| writer.store_picture(picture))?;
            }
            let reply = match done {
                Some(Done { output: Output::Reply(completion), .. }) => {
                    Some(raw(&completion.reply)?)
                }
                _ => None,
            };
            let entry = EffectRecord {
                id: id.clone(),
                request: writer.store_parts(effect)?,
                result: done.map(|done| raw(&done.output)).transpose()?,
                reply,
                stop: result.as_ref().err().cloned().map(Stop::without_doubt),
                error: ErrorRecord::of(effect, result),
                at_ms,
                ms: done.map_or(0, Done::ms),
            };
            writer.write(&Line::Effect(entry))
        });
    }

    /// Notes how a call that has acted, now or in an earlier run, leaves the files that it names.
    fn stamp_files(&self, effect: &Effect) {
        if let Effect::Tool(job) = effect
            && !job.action.is_safe_to_repeat()
            && let Some(stamps) = self.stamps.borrow_mut().take_after(&job.action)
        {
            self.write(|writer| writer.write(&Line::Files(stamps)));
        }
    }

    /// For an effect that this run's own journal does not have.
    async fn obtain(&self, id: &EffectId, effect: &Effect) -> Result<Done, Stop> {
        let Some(rerun) = self.rerun else { return self.go_live(id, effect).await };
        let result = match (rerun.decide(id, effect), effect) {
            (Decision::Reuse(done), _) => {
                self.stamp_files(effect);
                Ok(done)
            }
            (Decision::ReadAgain(then), _) => {
                rerun.choose_reading(effect, then, self.inner.perform(id, effect).await)
            }
            (Decision::Ask(text), Effect::Tool(job)) => match self.is_allowed(id, text).await {
                Ok(true) => return self.go_live(id, effect).await,
                Ok(false) => refused(job, "the user chose not to run it again"),
                Err(stop) => Err(stop),
            },
            _ => return self.go_live(id, effect).await,
        };
        self.record(id, effect, &result, self.now_ms());
        self.earlier_ms.update(|ms| ms.saturating_add(result.as_ref().map_or(0, Done::ms)));
        result
    }

    /// A result whose write failed is still returned, since it may be the answer.
    async fn go_live(&self, id: &EffectId, effect: &Effect) -> Result<Done, Stop> {
        if matches!(effect, Effect::Tool(job) if job.may_act()) {
            self.write(|writer| writer.write_durably(&Line::Started { id: id.clone() }));
        }
        self.check()?;
        if let Some(rerun) = self.rerun {
            rerun.note_live(id, effect);
        }
        let at_ms = self.now_ms();
        let result = self.inner.perform(id, effect).await;
        self.record(id, effect, &result, at_ms);
        self.stamp_files(effect);
        result.map_err(Stop::without_doubt)
    }

    fn now_ms(&self) -> u64 {
        self.earlier_ms
            .get()
            .saturating_add(u64::try_from(self.start.elapsed().as_millis()).unwrap_or(u64::MAX))
    }

    async fn may_repeat(&self, id: &EffectId, job: &Job) -> Result<bool, Stop> {
        let text = format!(
            "{id} was started and has no result, so it may have taken effect. To do it again is to\n{}",
            job.action
        );
        self.is_allowed(id, text).await
    }

    async fn is_allowed(&self, id: &EffectId, text: String) -> Result<bool, Stop> {
        let done = self.inner.perform(id, &Effect::Question(Question::Approval { text })).await?;
        Ok(matches!(done.output, Output::Answer(answer) if approves(&answer.text)))
    }
}

fn refused(job: &Job, why: &str) -> Result<Done, Stop> {
    Ok(Done { output: job.failure(ToolError::not_run(why))?, took: Default::default() })
}

#[async_trait(?Send)]
impl Host for Journal<'_> {
    async fn perform(&self, id: &EffectId, effect: &Effect) -> Result<Done, Stop> {
        self.check()?;
        let Some(replay) = &self.replay else { return self.obtain(id, effect).await };
        let entry = replay.recording.effects.get(id);
        let Some(resume) = &self.resume else {
            if replay.recording.uncertain.contains(id) {
                self.write(|writer| writer.write(&Line::Started { id: id.clone() }));
            }
            let entry = entry.filter(|_| !replay.waits_to_repeat(id));
            let entry = entry.ok_or_else(|| replay.missing(id))?;
            let result = replay.serve(entry, effect);
            self.record(id, effect, &result, entry.at_ms);
            return result.map_err(Stop::without_doubt);
        };
        if let Some(entry) = entry.filter(|entry| entry.result.is_some()) {
            if let Some(rerun) = self.rerun {
                rerun.pass(id, effect);
            }
            return replay.serve(entry, effect).inspect_err(|stop| self.fail(stop.clone()));
        }
        resume.caught_up.cancelled().await;
        self.check()?;
        match effect {
            Effect::Tool(job)
                if replay.recording.uncertain.contains(id) && !self.may_repeat(id, job).await? =>
            {
                let why = "it was interrupted and may have taken effect, and the user chose not to repeat it";
                let done = Ok(refused(job, why)?);
                self.record(id, effect, &done, self.now_ms());
                done
            }
            _ => self.obtain(id, effect).await,
        }
    }

    fn emit(&self, scope: &str, event: Event) {
        if let Some(rerun) = self.rerun {
            rerun.follow(scope, &event);
        }
        if matches!(event, Event::ItemsListed { .. } | Event::ItemEnded(_)) {
            return self.inner.emit(scope, event);
        }
        if let Some(Err(stop)) = self.course.as_ref().map(|course| course.follow(scope, &event)) {
            self.fail(stop);
        }
        if self.course.is_some() && matches!(self.check(), Err(Stop::Diverged(_))) {
            return;
        }
        let line = || Line::Event { scope: scope.to_owned(), event: event.clone() };
        match &self.resume {
            Some(resume) if resume.is_repeat(scope) => return,
            Some(resume) if !resume.caught_up.is_cancelled() => {
                resume.held.borrow_mut().push(line())
            }
            _ => self.write(|writer| writer.write(&line())),
        }
        self.inner.emit(scope, event);
    }
}
