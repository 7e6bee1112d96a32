//! How a served run ended, in terms that a caller can use.

use std::path::Path;

use serde_json::Value;

use super::STORE_AWAY;
use crate::host::{Outcome, Question, Status, Stop};
use crate::journal::Recording;
use crate::report::json_summary;
use crate::run::Finished;

/// A workflow's mistakes are shown with its source, which is the operator's alone.
pub(super) const CONCEALED: &str = "the workflow cannot run this task; the server's log says why";
const CHANGED: &str = "the workflow has changed since this task began, so it cannot go on; send \
                       it again; the server's log says why";
pub(super) const WITH_WARNINGS: &str = "The run answered, with warnings";
const MAX_WARNINGS: usize = 10;

pub(super) struct Ending {
    pub outcome: Outcome,
    /// The `--json` object, without the workflow's own state.
    pub summary: Value,
    pub question: Option<OpenQuestion>,
}

/// What a run waits for.
pub(super) struct OpenQuestion {
    /// With how to answer it.
    pub text: String,
    /// From 1. A run may ask the same thing twice.
    pub number: usize,
}

impl Ending {
    pub fn of(Finished { mut outcome, journal }: Finished) -> Self {
        match (&mut outcome.stop, &journal) {
            (Some(Stop::Invalid(why)), Some(_)) => *why = CONCEALED.into(),
            (Some(Stop::Diverged(why)), Some(_)) => *why = CHANGED.into(),
            (Some(Stop::StoreAway(why)), _) => *why = STORE_AWAY.into(),
            _ => {}
        }
        // These are about the operator's files and secrets, and may quote the workflow.
        let notices = std::mem::take(&mut outcome.notices);
        outcome.warnings.retain(|warning| !notices.contains(warning));
        let mut summary = json_summary(&outcome, journal.as_deref());
        summary.as_object_mut().map(|fields| fields.shift_remove("state"));
        let waiting = journal.filter(|_| outcome.status == Status::Waiting);
        let question = waiting.and_then(|journal| open_question(&journal).ok()?);
        Self { outcome, summary, question }
    }

    /// Why the journal does not say how the run ended: it has another writer, or was out of reach.
    pub fn lost_journal(&self) -> Option<&Stop> {
        self.outcome
            .stop
            .as_ref()
            .filter(|stop| matches!(stop, Stop::InUse(_) | Stop::StoreAway(_)))
    }

    /// The fields of the `--json` object that go with an answer.
    pub fn details(&self) -> impl Iterator<Item = (String, Value)> {
        let keys = ["status", "exit_code", "warnings", "unsupported", "claims", "journal", "usage"];
        keys.into_iter().map(|key| (key.into(), self.summary[key].clone()))
    }

    /// What a caller must know beside the answer. `None` if all went well.
    pub fn remarks(&self) -> Option<String> {
        let Outcome { status, warnings, stop, .. } = &self.outcome;
        let verdict = match status {
            Status::Answered if warnings.is_empty() => return None,
            Status::Answered => WITH_WARNINGS,
            Status::Incomplete => "The answer is incomplete: a limit was reached or a check failed",
            Status::Flagged => "The run answered, and its `fail_when` held",
            _ => "The run stopped",
        };
        let (told, untold) = warnings.split_at(warnings.len().min(MAX_WARNINGS));
        let more = (!untold.is_empty()).then(|| format!("and {} more", untold.len()));
        let reasons = stop.iter().map(Stop::to_string).chain(told.iter().cloned()).chain(more);
        let reasons: String = reasons.map(|reason| format!("\n- {reason}")).collect();
        Some(format!("{verdict} (exit {}).{reasons}", status.exit_code()))
    }
}

/// A journal that is not there has none.
pub(super) fn open_question(journal: &Path) -> Result<Option<OpenQuestion>, Stop> {
    match Recording::read(journal) {
        Err(away @ Stop::StoreAway(_)) => Err(away),
        read => Ok(read.ok().as_ref().and_then(open_question_in)),
    }
}

pub(super) fn open_question_in(recording: &Recording) -> Option<OpenQuestion> {
    let text = match recording.open_question()?.1 {
        Question::Plan { text } => {
            format!("{text}\n\nReply yes to approve this plan, or say what to change.")
        }
        Question::Approval { text } => {
            format!("{text}\n\nReply yes to allow this; anything else refuses.")
        }
        other => other.text().to_owned(),
    };
    Some(OpenQuestion { text, number: recording.answers().count() + 1 })
}
