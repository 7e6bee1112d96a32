//! The steps of a turn. Each spends a try and comes back; none takes another step.

mod answer;
mod ask;
mod fact;
mod field;
mod follow_lead;
mod give_way;
mod link;
mod offer_calls;
mod question;
mod relevance;
mod review;
mod reword;
mod working;
mod yes_or_no;

use super::decide::{Step, TriesLeft};
use super::state::Turn;
use crate::flow::Halt;
use crate::flow::checks::{FollowUp, Verdict};
use crate::flow::run::{Limit, Run};
pub(in crate::flow) use fact::fact_names;
pub(in crate::flow) use reword::correction;

pub(super) async fn perform<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    step: Step,
    verdict: Verdict,
) -> Result<(), Halt> {
    let result = match step {
        Step::Ask => ask::ask(run, turn).await,
        Step::Insist => Ok(fact::insist(run, turn).await?),
        Step::CallFor => fact::call_for(run, turn).await,
        Step::MissFact => Ok(fact::miss(run, turn).await?),
        Step::FollowLead => Ok(follow_lead::follow(run, turn, &verdict).await?),
        Step::OfferCalls => offer_calls::offer(run, turn, &verdict).await,
        Step::Review => review::ask(run, turn).await,
        Step::FollowUp => follow_up(run, turn, &verdict).await,
        Step::Reshape => reword::reshape(run, turn, &verdict).await,
        Step::Reword => reword::reword(run, turn, &verdict).await,
        Step::WrapUp => Ok(give_way::wrap_up(run, turn).await?),
        Step::NextModel => Ok(give_way::next_model(run, turn, &verdict).await?),
        Step::End(_) => Ok(()),
    };
    match result {
        Err(Halt::Limit(limit)) if turn.is_final() => meet(run, turn, step, limit).await,
        other => other,
    }
}

async fn follow_up<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    verdict: &Verdict,
) -> Result<(), Halt> {
    turn.left.follow_ups -= 1;
    match verdict.follow_up.clone() {
        Some(FollowUp::Review) => review::ask(run, turn).await,
        Some(FollowUp::Working(blank)) => working::ask(run, turn, blank, verdict).await,
        Some(FollowUp::Field(question)) => field::ask(run, turn, question).await,
        Some(FollowUp::YesOrNo { quotation }) => yes_or_no::ask(run, turn, quotation).await,
        Some(FollowUp::Relevance { quotation, question }) => {
            relevance::ask(run, turn, quotation, question).await
        }
        None => Ok(()),
    }
}

/// A limit empties the tries. A turn that is to answer still does, from the reserve.
async fn meet<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    step: Step,
    limit: Limit,
) -> Result<(), Halt> {
    let name = &turn.agent.name;
    if turn.draft.is_some() {
        let what = if matches!(step, Step::Reshape | Step::Reword) { "correct" } else { "check" };
        run.fall_short(format!("{limit} left no room to {what} {name}'s reply"));
        turn.left = TriesLeft::default();
        turn.lineup.stay();
        turn.progress.are_tools_closed = true;
        Ok(())
    } else if turn.tools.is_empty() || turn.progress.are_tools_closed {
        Err(Halt::Limit(limit))
    } else {
        run.fall_short(give_way::reached(turn, limit));
        Ok(give_way::close_tools(run, turn).await?)
    }
}
