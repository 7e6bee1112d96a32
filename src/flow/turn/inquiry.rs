//! A manager's search for what its team has left out, before it writes a checked answer.

use super::{Attempt, Draft, Turn, converse, recheck};
use crate::flow::Halt;
use crate::flow::checks::{Problem, describe};
use crate::flow::run::Run;
use crate::model::ToolChoice;

/// What the search came to.
pub(in crate::flow) struct Inquiry {
    attempt: Attempt,
    /// The answer that the manager gave on the way.
    draft: Draft,
    /// Something that the answer needs was not found.
    has_gap: bool,
}

pub(in crate::flow) async fn inquire<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
) -> Result<Inquiry, Halt> {
    turn.settled = turn.uses.len();
    loop {
        let first = converse(run, turn, ToolChoice::Auto).await?;
        let (draft, verdict) = recheck(run, turn, first).await?;
        let has_gap = verdict.problems.iter().any(Problem::leaves_a_gap);
        if !has_gap || !turn.hand_over(run, &describe(&verdict.problems)).await? {
            return Ok(Inquiry { attempt: std::mem::take(&mut turn.attempt), draft, has_gap });
        }
    }
}

/// Starts the turn of the final answer from what the search found. Gives the search's own answer
/// if nothing would come of asking again: it `will_do`, or the answer is declined anyway.
pub(in crate::flow) fn take_up(
    turn: &mut Turn<'_, '_>,
    inquiry: Inquiry,
    will_do: bool,
) -> Option<Draft> {
    turn.attempt = inquiry.attempt;
    (will_do || inquiry.has_gap).then_some(inquiry.draft)
}
