//! Under `grounding: check`, a reply that lacks something sends its agent back to its tools.

use super::calls::tools_on_offer;
use super::review::{self, Review};
use super::{Draft, Turn, converse, providers};
use crate::flow::Halt;
use crate::flow::checks::{Problem, Verdict, describe};
use crate::flow::run::Run;
use crate::host::Stop;
use crate::model::ToolChoice;
use crate::template::TemplateContext;
use crate::workflow::Prompt;

/// A participant gets one try: its manager can still send for what is missing.
const TRIES_TO_ANSWER: usize = 3;

/// Gives the last draft, with its verdict.
pub(super) async fn recheck<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    mut draft: Draft,
) -> Result<(Draft, Verdict), Halt> {
    let mut tries_left = if turn.is_final() { TRIES_TO_ANSWER } else { 1 };
    loop {
        let mut verdict = turn.judge(run, &draft.reply).await?;
        if !turn.is_checked() {
            return Ok((draft, verdict));
        }
        if turn.is_final() {
            let has_other_needs = verdict.problems.iter().any(Problem::needs_a_call);
            let need = what_is_still_needed(run, turn, &verdict.text, has_other_needs).await?;
            verdict.problems.extend(need);
        } else if !run.sources.has_result && has_tools(run, turn).await? {
            verdict.problems.push(Problem::NoResult);
        }
        let needs: Vec<_> =
            verdict.problems.iter().filter(|problem| problem.needs_a_call()).cloned().collect();
        if needs.is_empty() || tries_left == 0 || !has_tools(run, turn).await? {
            return Ok((draft, verdict));
        }
        tries_left -= 1;
        send_back(run, turn, &needs).await?;
        draft = converse(run, turn, ToolChoice::Required).await?;
    }
}

/// The model is not asked if code already knows that it has to go on.
async fn what_is_still_needed<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    reply: &str,
    has_other_needs: bool,
) -> Result<Option<Problem>, Halt> {
    if turn.attempt.review.is_none() && !has_other_needs && !turn.attempt.tools_closed {
        let review = match review::of_reply(run, turn, reply).await {
            Err(Halt::Limit(limit)) => {
                run.fall_short(format!(
                    "{limit} left no room to check {}'s answer",
                    turn.agent.name
                ));
                Review::Unreadable
            }
            review => review?,
        };
        turn.attempt.review = Some(review);
    }
    Ok(turn.attempt.review.as_ref().and_then(Review::problem))
}

async fn has_tools<'a>(run: &mut Run<'a>, turn: &Turn<'a, '_>) -> Result<bool, Stop> {
    let input =
        providers::assemble_input(&mut run.renderer(turn.scope), turn.agent, turn.thread).await?;
    Ok(!tools_on_offer(run, turn, &input.tools).await?.is_empty())
}

async fn send_back<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    needs: &[Problem],
) -> Result<(), Stop> {
    let (name, why) = (&turn.agent.name, describe(needs));
    let what = if turn.lenders().is_empty() {
        format!("{name} goes back to its tools")
    } else {
        format!("{name} goes on with its team's tools")
    };
    run.effects.overrule(what, &why);
    if turn.turn_to_schema(run, "it replied where a call was needed") {
        turn.withdraw_guesses();
    }
    turn.settled = turn.uses.len();
    // Under a schema the request for the next call says it all, apart from what was invented.
    let has_invented = needs.iter().any(|need| matches!(need, Problem::Unsupported(_)));
    if has_invented || !turn.calls_under_schema(run) {
        let demand =
            turn.prompt(run, Prompt::BackToTools, &TemplateContext::of("problems", needs)).await?;
        turn.demand(demand);
    }
    Ok(())
}
