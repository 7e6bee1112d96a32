//! One earlier run, and which of its results still hold.

use serde_json::json;

use super::acts::Acts;
use super::places::Places;
use super::pool::{Claim, Pool};
use super::start::Start;
use crate::host::{Effect, EffectId, Event, Job, Output, Question, Status, approves};
use crate::journal::Recording;
use crate::journal::format::Fresh;

pub(super) struct EarlierRun<'a> {
    pub recording: &'a Recording,
    pub acts: Acts<'a>,
    fresh: &'a Fresh,
    pool: Pool<'a>,
    places: Places<'a>,
    start: Start<'a>,
}

impl<'a> EarlierRun<'a> {
    pub fn new(recording: &'a Recording, fresh: &'a Fresh) -> Self {
        let (pool, places) = (Pool::new(recording), Places::new(&recording.events));
        let (acts, start) = (Acts::new(recording), Start::new(fresh.from.as_deref()));
        Self { recording, acts, fresh, pool, places, start }
    }

    /// If it did not, the user may since have raised a limit or enlarged the model's window.
    pub fn went_well(&self) -> bool {
        self.recording.outcome.as_ref().is_some_and(|outcome| {
            outcome.status == Status::Answered && outcome.warnings.len() == outcome.notices.len()
        })
    }

    /// The `--from` that this run has not come to.
    pub fn missed_start(&self) -> Option<&str> {
        self.start.missed()
    }

    pub fn follow(&mut self, scope: &str, event: &Event) {
        self.start.reach(scope);
        self.acts.follow(scope, event);
        self.places.follow(scope, event);
    }

    /// Whether the user has asked for this effect to be done again.
    pub fn wants_fresh(&self, id: &EffectId, effect: &Effect) -> bool {
        match effect {
            Effect::Probe { .. } => false,
            Effect::Chat(_) | Effect::Question(_) => self.start.precedes(&id.0),
            Effect::Tool(_) | Effect::ToolList(_) | Effect::Moment => {
                self.fresh.tools || self.start.precedes(&id.0)
            }
        }
    }

    /// With `any_cap`, a reply that ended by itself serves under each `max_tokens` that it fits.
    pub fn claim(&mut self, id: &EffectId, effect: &Effect, any_cap: bool) -> Claim {
        self.start.reach(&id.0);
        let place = self.places.earlier_id(id);
        // All moments are equal requests, so a new item would take that of another.
        if place.is_none() && matches!(effect, Effect::Moment) {
            return Claim::Unknown;
        }
        let Some((earlier, claim)) = self.pool.claim(place.as_ref(), json!(effect)) else {
            return Claim::Unknown;
        };
        self.acts.note_match(earlier);
        match claim {
            Claim::Succeeded { done, cap } if !self.holds(effect, &done.output, cap, any_cap) => {
                Claim::Tried
            }
            claim => claim,
        }
    }

    /// A call that only reads is made again to compare, and an earlier release took no stamps.
    pub fn has_same_files(&self, job: &Job) -> bool {
        job.action.is_safe_to_repeat()
            || self.recording.header.has_earlier_rules()
            || self.recording.stamps.hold_for(&job.action)
    }

    /// Some of what a result depends on is not part of its request.
    fn holds(&self, effect: &Effect, output: &Output, cap: Option<u64>, any_cap: bool) -> bool {
        match (effect, output) {
            (Effect::Chat(_), _) if self.recording.header.accepted => false,
            (Effect::Chat(chat), Output::Reply(completion)) => {
                let (reply, cap_now) = (&completion.reply, chat.request.sampling.max_tokens);
                let written = || reply.tokens.completion.unwrap_or_else(|| reply.written_tokens());
                let fits = || !reply.cut_short && cap_now.is_none_or(|cap| written() <= cap);
                cap == cap_now || (any_cap && fits())
            }
            (Effect::Tool(job), Output::Tool(output)) => {
                !output.was_cut && output.text.len() <= job.max_output && self.has_same_files(job)
            }
            (Effect::Question(Question::Approval { .. }), Output::Answer(answer)) => {
                approves(&answer.text)
            }
            (Effect::Probe { .. }, _) => self.went_well(),
            _ => true,
        }
    }
}
