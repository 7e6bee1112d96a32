//! A run's question to the person in a chat window. The protocol keeps no state, so the question
//! names its run, and comes back with the answer as part of the history.

use crate::host::Stop;
use crate::model::{EarlierMessage, Role};
use crate::run;
use crate::serve::ending::{OpenQuestion, open_question};
use crate::serve::{Team, aside};

const FOOTER: &str = "Your next message answers this question: ";

pub(super) const CLOSED: &str =
    "That question is no longer open, so nothing was done. Send your task again.";

/// What the newest message answers.
pub(super) enum Answering {
    Nothing,
    Open {
        run: String,
        question: usize,
    },
    /// As when the person edits an earlier answer. It must not go to a question that came later.
    Closed,
}

pub(super) fn put(OpenQuestion { text, number }: &OpenQuestion, run: &str) -> String {
    format!("{text}\n\n{FOOTER}{run}/{number}")
}

pub(super) async fn answered_after(
    history: &[EarlierMessage],
    team: &Team,
) -> Result<Answering, Stop> {
    let last = history.iter().rfind(|message| message.role != Role::System);
    let last = last.filter(|message| message.role == Role::Assistant);
    let named =
        last.and_then(|last| last.content.trim_end().rsplit_once(FOOTER)?.1.split_once('/'));
    let Some((run, number)) = named.filter(|(run, _)| run::is_id(run)) else {
        return Ok(Answering::Nothing);
    };
    let journal = team.journal(run);
    Ok(match aside(move || open_question(&journal)).await? {
        Some(open) if open.number.to_string() == number => {
            Answering::Open { run: run.into(), question: open.number }
        }
        _ => Answering::Closed,
    })
}
