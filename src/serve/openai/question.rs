//! A run's question to the person in a chat window. The protocol keeps no state, so the question
//! names its run, and comes back with the answer as part of the history.

use crate::model::{EarlierMessage, Role};
use crate::run;
use crate::serve::Team;
use crate::serve::ending::open_question;

const FOOTER: &str = "Your next message answers this, for the run ";

pub(super) const CLOSED: &str =
    "That question is no longer open, so nothing was done. Send your task again.";

/// What the newest message answers.
pub(super) enum Answering {
    Nothing,
    Open {
        run: String,
    },
    /// As when the person edits an earlier answer. It must not go to a question that came later.
    Closed,
}

pub(super) fn put(question: &str, run: &str) -> String {
    format!("{question}\n\n{FOOTER}{run}")
}

pub(super) fn answered_after(history: &[EarlierMessage], team: &Team) -> Answering {
    let last = history.iter().rfind(|message| message.role != Role::System);
    let last = last.filter(|message| message.role == Role::Assistant);
    let Some((shown, run)) = last.and_then(|last| last.content.trim_end().rsplit_once(FOOTER))
    else {
        return Answering::Nothing;
    };
    if !run::is_id(run) {
        return Answering::Nothing;
    }
    // A client may put the reasoning before the text.
    match open_question(&team.journal(run)) {
        Some(open) if shown.trim_end().ends_with(open.trim()) => {
            Answering::Open { run: run.into() }
        }
        _ => Answering::Closed,
    }
}
