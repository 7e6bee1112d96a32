//! Whether a run's answer can be trusted, in a word and in a sentence.

use serde::Serialize;

use crate::host::{Claim, ClaimStatus, Outcome, Status};
use crate::report::receipt::count;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Tone {
    /// Only for an answer whose every claim was borne out.
    Good,
    Plain,
    Doubtful,
    Bad,
    Busy,
}

#[derive(Clone, Serialize)]
pub(super) struct Trust {
    tone: Tone,
    label: &'static str,
    why: &'static str,
}

impl Trust {
    pub fn of(outcome: Option<&Outcome>, is_running: bool) -> Self {
        let (tone, label, why) = match outcome {
            Some(outcome) => of_ended(outcome),
            None if is_running => (Tone::Busy, "Running", "There is no answer yet."),
            None => (Tone::Doubtful, "Unfinished", "The run was killed before it ended."),
        };
        Self { tone, label, why }
    }

    #[cfg(feature = "a2a")]
    pub const ASKING: Self =
        Self { tone: Tone::Doubtful, label: "Waiting for you", why: "A question is open." };
}

fn of_ended(outcome: &Outcome) -> (Tone, &'static str, &'static str) {
    match outcome.status {
        Status::Answered => of_answer(outcome),
        Status::Incomplete => (
            Tone::Bad,
            "Incomplete",
            "The answer was declined, or a part of the work failed. Do not rely on it.",
        ),
        Status::Flagged => {
            (Tone::Bad, "Flagged", "The workflow's fail_when holds for this answer.")
        }
        Status::Waiting => (Tone::Doubtful, "Waiting for you", "The run stopped at a question."),
        Status::Interrupted => (Tone::Plain, "Stopped", "The run was stopped before it ended."),
        Status::ServerFailed => (Tone::Bad, "Failed", "The model's server failed."),
        Status::LocalFailure | Status::Invalid | Status::Diverged => {
            (Tone::Bad, "Failed", "The run could not go on.")
        }
    }
}

fn of_answer(outcome: &Outcome) -> (Tone, &'static str, &'static str) {
    let was_given = |claim: &Claim| claim.status == ClaimStatus::Quoted && claim.source.is_none();
    if count(outcome, ClaimStatus::Unsupported) > 0 || !outcome.unsupported.is_empty() {
        (Tone::Bad, "Not borne out", "The answer states something that no source has.")
    } else if count(outcome, ClaimStatus::OwnKnowledge) > 0 {
        (Tone::Doubtful, "Not checked", "The model answered from its own knowledge.")
    } else if outcome.claims.is_empty() {
        (Tone::Doubtful, "Not checked", "No value or name in the answer was held against a source.")
    } else if outcome.claims.iter().all(was_given) {
        (
            Tone::Plain,
            "Matches the task",
            "Each claim below is in what the run was given. No tool bears the answer out.",
        )
    } else {
        (
            Tone::Good,
            "Checked",
            "Each claim below has a source. The rest of the answer is the model's word.",
        )
    }
}
