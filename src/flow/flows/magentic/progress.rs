//! Counting a team's rounds, stalls and resets.

use super::decide::Stall;
use crate::flow::checks::facts::Facts;
use crate::flow::run::Effects;
use crate::host::Event;
use crate::workflow::Limits;

#[derive(Default)]
pub(super) struct Progress {
    pub round: u64,
    pub stalls: u64,
    pub resets: u64,
    pub rounds_since_new_fact: u64,
    facts_at_round_start: u64,
}

impl Progress {
    /// False once the rounds are used up.
    pub fn start_round(
        &mut self,
        effects: &Effects<'_>,
        limits: &Limits,
        facts: &Facts<'_>,
    ) -> bool {
        if self.round >= limits.max_rounds {
            return false;
        }
        self.round += 1;
        self.facts_at_round_start = facts.revision();
        effects.emit(Event::Round { round: self.round, of: limits.max_rounds });
        true
    }

    pub fn finish_round(&mut self, facts: &Facts<'_>) {
        let had_new_fact = facts.revision() != self.facts_at_round_start;
        self.rounds_since_new_fact = if had_new_fact { 0 } else { self.rounds_since_new_fact + 1 };
    }

    /// `last_speaker` is named if the stall is a repeat.
    pub fn count_stall(
        &mut self,
        effects: &Effects<'_>,
        limits: &Limits,
        stall: Option<Stall>,
        last_speaker: &str,
    ) {
        let Some(stall) = stall else {
            self.stalls = self.stalls.saturating_sub(1);
            return;
        };
        self.stalls += 1;
        let why = match stall {
            Stall::InLoop => "the team is in a loop".into(),
            Stall::NoProgress => "no progress is being made".into(),
            Stall::Unreadable => "the manager wrote no readable ledger".into(),
            Stall::Repeated => {
                let why = format!("{last_speaker}'s turn was a repeat, and nothing new came");
                effects.overrule("the round counts as a stall", &why);
                why
            }
        };
        effects.emit(Event::Stall { stalls: self.stalls, of: limits.max_stalls, why });
    }

    pub fn reset(&mut self, effects: &Effects<'_>, limits: &Limits) {
        self.resets += 1;
        self.stalls = 0;
        effects.emit(Event::Replan { reset: self.resets, of: limits.max_resets });
    }
}
