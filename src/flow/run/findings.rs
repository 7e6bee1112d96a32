//! What a run has to tell besides its answer.

use indexmap::IndexSet;

use super::Effects;
use crate::host::{CallSummary, Claim, Event, Outcome, Status, Unsupported};
use crate::text::json;

const MOST_SIFTED: usize = 1000;

#[derive(Default)]
pub(in crate::flow) struct Findings {
    warnings: IndexSet<String>,
    /// Those of a chat's earlier replies.
    earlier_warnings: IndexSet<String>,
    shortfalls: u64,
    /// Those of them that a model of this run brought about, by repeating a call that failed.
    pub repeated_failures: u64,
    /// From every answer of the run, also those that later steps replaced.
    pub unsupported: IndexSet<Unsupported>,
    pub claims: IndexSet<Claim>,
    pub calls: Vec<CallSummary>,
}

impl Findings {
    pub fn warn(&mut self, effects: &Effects<'_>, message: String) {
        if self.warnings.insert(message.clone()) {
            effects.emit(Event::Warning { message });
        }
    }

    /// What was wrong with one reply of a chat has to be said again of the next.
    pub fn start_reply(&mut self) {
        self.earlier_warnings.append(&mut self.warnings);
    }

    /// Warns of something that happened in the current step, and names that step.
    pub fn warn_here(&mut self, effects: &Effects<'_>, message: String) {
        let path = &effects.path;
        self.warn(effects, if path.is_empty() { message } else { format!("{path}: {message}") });
    }

    /// Warns, and makes the exit code 3.
    pub fn fall_short(&mut self, effects: &Effects<'_>, message: String) {
        self.shortfalls += 1;
        self.warn_here(effects, message);
    }

    pub fn last_warning(&self) -> &str {
        self.warnings.last().map_or("", String::as_str)
    }

    /// All the warnings, if one of them is a shortfall.
    pub fn complaint(&self) -> Option<String> {
        let warnings = self.warnings.iter().map(String::as_str);
        self.has_fallen_short().then(|| warnings.collect::<Vec<_>>().join("\n"))
    }

    pub fn shortfalls(&self) -> u64 {
        self.shortfalls
    }

    pub fn has_fallen_short(&self) -> bool {
        self.shortfalls > 0
    }

    /// Takes over what a branch or a nested run found.
    pub fn merge(&mut self, other: Self) {
        self.warnings.extend(other.warnings);
        self.shortfalls += other.shortfalls;
        self.unsupported.extend(other.unsupported);
        self.claims.extend(other.claims);
        self.calls.extend(other.calls);
    }

    /// `outcome`, with its status and these findings.
    pub fn into_outcome(mut self, outcome: Outcome) -> Outcome {
        // A chat has no one answer, and a run that fell short may have withheld its own.
        let has_claims = !self.unsupported.is_empty() || !self.claims.is_empty();
        if has_claims && !outcome.answer.is_null() && !self.has_fallen_short() {
            let answer = json::leaves(&outcome.answer).join("\n");
            self.unsupported.retain(|found| answer.contains(&found.text));
            // So many are a batch's, whose answer holds them all.
            if self.claims.len() < MOST_SIFTED {
                self.claims.retain(|claim| answer.contains(&claim.text));
            }
        }
        self.earlier_warnings.append(&mut self.warnings);
        Outcome {
            status: if self.has_fallen_short() { Status::Incomplete } else { Status::Answered },
            warnings: self.earlier_warnings.into_iter().collect(),
            unsupported: self.unsupported.into_iter().collect(),
            claims: self.claims.into_iter().collect(),
            calls: self.calls,
            ..outcome
        }
    }
}
