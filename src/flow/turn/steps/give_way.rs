//! Ending what a model is doing: its calls, or its part in the turn.

use crate::flow::checks::{FollowUps, Verdict, describe};
use crate::flow::run::{Limit, Run};
use crate::flow::turn::state::{CallProgress, Demand, Stuck, Turn};
use crate::host::Stop;
use crate::template::TemplateContext;
use crate::workflow::Prompt;

pub(super) async fn wrap_up<'a>(run: &mut Run<'a>, turn: &mut Turn<'a, '_>) -> Result<(), Stop> {
    if let Some(stuck) = turn.progress.stuck.take() {
        let why = in_words(turn, &stuck);
        match stuck {
            Stuck::OutOfRounds => run.fall_short(why),
            Stuck::SameFailure { .. } if turn.is_final() => {
                run.findings.repeated_failures += 1;
                run.fall_short(why);
            }
            Stuck::SameFailure { .. } => run.warn(why),
            Stuck::Fruitless => {}
        }
    }
    close_tools(run, turn).await
}

pub(super) async fn close_tools<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
) -> Result<(), Stop> {
    (turn.progress.are_tools_closed, turn.progress.demand) = (true, Demand::None);
    let wrap_up = turn.prompt(run, Prompt::WrapUp, &TemplateContext::default()).await?;
    turn.demand(wrap_up);
    Ok(())
}

/// The next model starts from the same results, and from nothing else of this one's.
pub(super) async fn next_model<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    verdict: &Verdict,
) -> Result<(), Stop> {
    let why = match (&turn.progress.stuck, turn.fact_sought()) {
        (Some(stuck), _) => in_words(turn, stuck),
        (None, Some(rule)) => format!("it got no result for the fact `{}`", rule.name),
        (None, None) => describe(&verdict.problems),
    };
    turn.lineup.advance(&run.effects, turn.scope, &why).await?;
    (turn.left, turn.progress) = (turn.fresh_tries(), CallProgress::default());
    (turn.draft, turn.follow_ups, turn.settled) = (None, FollowUps::default(), turn.uses.len());
    turn.facts.try_again();
    turn.thread.withdraw_demands();
    turn.withdraw_guesses();
    Ok(())
}

pub(super) fn reached(turn: &Turn<'_, '_>, limit: Limit) -> String {
    format!("{} reached {limit}, and had to reply without further tools", turn.agent.name)
}

fn in_words(turn: &Turn<'_, '_>, stuck: &Stuck) -> String {
    let name = &turn.agent.name;
    match stuck {
        Stuck::OutOfRounds => reached(turn, Limit::ToolRounds),
        Stuck::SameFailure { tool } => {
            format!("{name}'s turn was ended: `{tool}` failed the same way three times")
        }
        Stuck::Fruitless => format!("{name}'s last calls brought nothing new"),
    }
}
