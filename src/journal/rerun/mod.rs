//! Deciding, for each effect of a new run, whether an earlier run's result can stand for it.

mod acts;
mod ancestry;
mod approvals;
mod doubts;
mod earlier;
mod places;
mod pool;
mod start;

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::json;

use super::format::Unmatched;
use crate::host::{Action, Done, Effect, EffectId, Event, Job, LocalAction, Question, Reuse, Stop};
use crate::live::expand_home;
pub(crate) use ancestry::Ancestry;
use approvals::{Approvals, Approver};
use doubts::{Doubts, secrets_of};
use earlier::EarlierRun;
pub(super) use places::items_around;
use pool::Claim;

pub(crate) struct Rerun<'a> {
    /// Newest first.
    earlier: RefCell<Vec<EarlierRun<'a>>>,
    lost: Option<&'a str>,
    /// A request's `max_tokens` may differ only because a budget or a window does.
    any_cap: bool,
    approvals: RefCell<Approvals>,
    doubts: Doubts,
    tally: RefCell<Reuse>,
}

pub(super) enum Decision {
    Reuse(Done),
    /// A read of a file, or with a secret, is made again to see whether this holds.
    ReadAgain(Done),
    Live,
    /// It goes live only if the person says yes to this.
    Ask(String),
}

impl<'a> Rerun<'a> {
    pub fn new(ancestry: &'a Ancestry, has_token_budget: bool) -> Self {
        let runs = ancestry.runs.iter();
        let earlier: Vec<_> = runs.map(|(run, fresh)| EarlierRun::new(run, fresh)).collect();
        Self {
            any_cap: has_token_budget || !earlier.iter().all(EarlierRun::went_well),
            earlier: RefCell::new(earlier),
            lost: ancestry.lost.as_deref(),
            approvals: RefCell::default(),
            doubts: Doubts::default(),
            tally: RefCell::default(),
        }
    }

    /// Why less is reused than the user may expect.
    pub fn opening_notices(&self) -> Vec<String> {
        let earlier = self.earlier.borrow();
        let accepted = earlier.iter().filter(|run| run.recording.header.accepted).map(|run| {
            let journal = run.recording.path.display();
            format!("--accept rewrote the requests of {journal}, so none of its replies is reused")
        });
        let lost = self.lost.map(|journal| {
            format!("{journal} is gone or has changed, so what only it held is not reused")
        });
        accepted.chain(lost).collect()
    }

    /// What was reused and may not have been meant to be.
    pub fn closing_notices(&self) -> Vec<String> {
        let earlier = self.earlier.borrow();
        let missed = earlier.iter().filter_map(EarlierRun::missed_start);
        let missed = missed.map(|from| format!("this run never came to --from {from}"));
        missed.chain(self.doubts.take()).collect()
    }

    pub fn tally(&self) -> Reuse {
        *self.tally.borrow()
    }

    pub(super) fn unmatched(&self) -> Unmatched {
        let earlier = self.earlier.borrow();
        let acts: BTreeSet<_> = earlier.iter().flat_map(|run| run.acts.left()).collect();
        Unmatched { acts: acts.into_iter().cloned().collect(), has_gaps: self.has_gaps() }
    }

    pub(super) fn follow(&self, scope: &str, event: &Event) {
        for run in self.earlier.borrow_mut().iter_mut() {
            run.follow(scope, event);
        }
    }

    /// Keeps in step with an effect that a resumed run has taken from its own journal.
    pub(super) fn pass(&self, id: &EffectId, effect: &Effect) {
        self.claim(id, effect);
        self.note_approval(id, effect, Approver::Journal);
    }

    pub(super) fn decide(&self, id: &EffectId, effect: &Effect) -> Decision {
        let claim = match (self.claim(id, effect), effect) {
            (Claim::Succeeded { done, .. }, Effect::Tool(job)) if self.may_be_misread(job) => {
                // A yes that only the journal holds does not let it run.
                if self.approvals.borrow().of(id) != Some(Approver::Journal) {
                    return Decision::ReadAgain(*done);
                }
                Claim::Tried
            }
            (Claim::Succeeded { .. }, Effect::Tool(job)) if self.doubts.is_overtaken(id, job) => {
                Claim::Tried
            }
            (claim, _) => claim,
        };
        let Claim::Succeeded { done, .. } = claim else {
            self.note_approval(id, effect, Approver::Person);
            let Effect::Tool(job) = effect else { return Decision::Live };
            let question = self.question(id, job, !matches!(claim, Claim::Unknown));
            return question.map_or(Decision::Live, Decision::Ask);
        };
        self.note_approval(id, effect, Approver::Journal);
        self.tally.borrow_mut().count_reused(effect, &done);
        if let Effect::Tool(job) = effect {
            self.doubts.note_reuse(id, job);
        }
        Decision::Reuse(*done)
    }

    /// What a read gives `now`. If that is what it gave `then`, it counts as reused.
    pub(super) fn choose_reading(
        &self,
        effect: &Effect,
        then: Done,
        now: Result<Done, Stop>,
    ) -> Result<Done, Stop> {
        let mut tally = self.tally.borrow_mut();
        match now {
            Ok(now) if json!(now.output) == json!(then.output) => {
                tally.count_reused(effect, &then);
                Ok(Done { took: then.took, ..now })
            }
            other => {
                tally.live.count(effect);
                other
            }
        }
    }

    fn may_be_misread(&self, job: &Job) -> bool {
        // What the earlier run itself did to a file, after it had read it, is no change.
        let is_vouched_for = |run: &EarlierRun<'_>| run.recording.stamps.vouch_for(&job.action);
        match &job.action {
            // A picture is part of the task, and outlives its file as the task's text does.
            Action::Local(LocalAction::Attach { path }) => {
                expand_home(path).is_ok_and(|file| file.exists())
            }
            action if action.is_safe_to_repeat() => {
                self.doubts.has_acted() || !self.earlier.borrow().iter().all(is_vouched_for)
            }
            _ => job.read_only && secrets_of(job).next().is_some(),
        }
    }

    pub(super) fn note_live(&self, id: &EffectId, effect: &Effect) {
        self.tally.borrow_mut().live.count(effect);
        if let Effect::Tool(job) = effect
            && job.may_act()
        {
            self.doubts.note_act(id, job);
        }
    }

    /// Claims from every earlier run, so that none serves the same call a second time.
    fn claim(&self, id: &EffectId, effect: &Effect) -> Claim {
        let (mut best, mut wants_fresh) = (Claim::Unknown, false);
        for run in self.earlier.borrow_mut().iter_mut() {
            let claim = run.claim(id, effect, self.any_cap);
            wants_fresh |= run.wants_fresh(id, effect);
            best = match (best, claim) {
                (kept @ (Claim::Succeeded { .. } | Claim::Refuted), _) | (kept, Claim::Unknown) => {
                    kept
                }
                _ if wants_fresh => Claim::Tried,
                (_, claim) => claim,
            };
        }
        best
    }

    fn note_approval(&self, id: &EffectId, effect: &Effect, approver: Approver) {
        if matches!(effect, Effect::Question(Question::Approval { .. })) {
            self.approvals.borrow_mut().note(id, approver);
        }
    }

    fn has_gaps(&self) -> bool {
        let earlier = self.earlier.borrow();
        self.lost.is_some() || earlier.iter().any(|run| run.recording.unmatched.has_gaps)
    }

    fn may_repeat(&self, id: &EffectId) -> bool {
        self.has_gaps() || self.earlier.borrow().iter().any(|run| run.acts.may_be_repeated_by(id))
    }

    fn question(&self, id: &EffectId, job: &Job, was_tried: bool) -> Option<String> {
        let acts = job.may_act();
        let has_new_file = || self.earlier.borrow().iter().all(|run| !run.has_same_files(job));
        let why = match self.approvals.borrow().of(id) {
            Some(Approver::Person) => return None,
            _ if acts && was_tried && has_new_file() => {
                "names a file that has changed, and would repeat what the earlier run did"
            }
            _ if acts && was_tried => "would repeat what the earlier run did or began",
            _ if acts && self.may_repeat(id) => "may repeat what an earlier run did",
            Some(Approver::Journal) => "was approved only in the earlier run",
            None => return None,
        };
        Some(format!("{id} {why}. To go on is to\n{}", job.action))
    }
}
