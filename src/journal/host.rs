//! Recording, replay, resume and rerun, as one host around another.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use serde_json::Value;
use tokio::sync::RwLock;
use tokio_util::sync::CancellationToken;

use super::course::Course;
use super::format::{EffectRecord, ErrorRecord, Line, Unmatched, raw};
use super::replay::{Matching, Replay};
use super::rerun::{Decision, Rerun};
use super::resume::{Resume, run_until_stalled};
use super::stamps::Stamps;
use super::store::{Pending, Promise};
use super::{Recording, Writer};
use crate::host::{
    Done, Effect, EffectId, Event, Host, Job, Outcome, Output, Question, Stop, ToolError, approves,
};

/// How long an interrupted run still waits for a store that is away.
const PATIENCE: Duration = Duration::from_secs(1);

/// For a run that a server carries out, with nobody to look whether a call took effect.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unattended {
    /// Read by each call that may act, for as long as it is under way. So whoever writes it can
    /// interrupt the run, and leave no call in doubt.
    pub acts: Arc<RwLock<()>>,
}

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
    unattended: Option<&'a Unattended>,
    writer: RefCell<Option<Writer>>,
    interrupt: CancellationToken,
    stamps: RefCell<Stamps>,
    /// Nothing is written after this, and nothing more is done.
    failure: RefCell<Option<Stop>>,
    start: Instant,
    /// Where the recording's clock stopped, and what the reused results once took.
    earlier_ms: Cell<u64>,
}

impl<'a> Journal<'a> {
    pub fn new(
        inner: &'a dyn Host,
        past: Past<'a>,
        writer: Option<Writer>,
        interrupt: CancellationToken,
    ) -> Self {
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
            unattended: None,
            writer: RefCell::new(writer),
            interrupt,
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

    pub fn unattended(self, unattended: Option<&'a Unattended>) -> Self {
        Self { unattended, ..self }
    }

    /// Runs a flow that uses this host, and gives its outcome as the journal sees it.
    pub async fn keep(&self, flow: impl Future<Output = Outcome>) -> Outcome {
        let mut flow = pin!(flow);
        let mut ended = None;
        if self.resume.is_none() {
            // Whoever hears of the run can then find it.
            let _ = self.ensure(Promise::Stored).await;
        }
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
        let _ = self.wait_for(|writer| writer.close(outcome.clone())).await;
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

    async fn ensure(&self, promise: Promise) -> Result<(), Stop> {
        self.wait_for(|writer| Ok(writer.ensure(promise))).await
    }

    /// Waits until the store has done what `ask` asks. If it cannot, that is the journal's failure.
    async fn wait_for(
        &self,
        ask: impl FnOnce(&mut Writer) -> Result<Pending, Stop>,
    ) -> Result<(), Stop> {
        self.check()?;
        let Some(pending) = self.writer.borrow_mut().as_mut().map(ask) else { return Ok(()) };
        let given_up = async {
            self.interrupt.cancelled().await;
            tokio::time::sleep(PATIENCE).await;
        };
        let kept = tokio::select! {
            biased;
            kept = async { pending?.await } => kept,
            () = given_up => Err(Stop::Interrupted),
        };
        kept.inspect_err(|stop| self.fail(stop.clone()))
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
        let may_act = matches!(effect, Effect::Tool(job) if job.may_act());
        let _acting = match self.unattended.filter(|_| may_act) {
            Some(unattended) => Some(unattended.acts.read().await),
            None => None,
        };
        if may_act {
            if self.interrupt.is_cancelled() {
                // It never began, so it is not in doubt.
                self.record(id, effect, &Err(Stop::Interrupted), self.now_ms());
                return Err(Stop::Interrupted);
            }
            self.write(|writer| writer.write(&Line::Started { id: id.clone() }));
            self.ensure(Promise::Durable).await?;
        }
        // Last of all, since the process may have been frozen at any point before.
        self.ensure(Promise::StillOwned).await?;
        if let Some(rerun) = self.rerun {
            rerun.note_live(id, effect);
        }
        let at_ms = self.now_ms();
        let result = self.inner.perform(id, effect).await;
        self.record(id, effect, &result, at_ms);
        self.stamp_files(effect);
        let _ = self.ensure(Promise::Stored).await;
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
        let is_served = self.replay.as_ref().is_some_and(|it| it.recording.header.served.is_some());
        // Only the operator can answer this, so a served task must not be left waiting for it.
        self.is_allowed(id, text).await.inspect_err(|stop| {
            if is_served {
                self.fail(stop.clone());
            }
        })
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
        let is_in_doubt = replay.recording.uncertain.contains(id);
        match effect {
            // The whole run stops. A model or a loop that was told of a failed tool could call it again.
            Effect::Tool(job) if is_in_doubt && self.unattended.is_some() => {
                let stop = Stop::Local(format!(
                    "the call {id} is in doubt: it was under way when its server stopped, so it \
                     may have taken effect; `{}` is not called again",
                    job.tool
                ));
                self.record(id, effect, &Err(stop.clone().in_doubt_if(true)), self.now_ms());
                Err(stop)
            }
            Effect::Tool(job) if is_in_doubt && !self.may_repeat(id, job).await? => {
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
        // A server takes an event as word that its caller's message is stored.
        if self.unattended.is_some() && self.check().is_err() {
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
