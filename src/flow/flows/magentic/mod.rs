//! The Magentic flow: a manager plans, picks a speaker each round, and writes the answer.

mod answer;
mod assess;
mod decide;
mod gather;
mod history;
mod ledger;
mod manager;
mod planning;
mod progress;
mod shown;
mod speak;
mod team;

use crate::flow::Halt;
use crate::flow::answer::{Answer, Fault};
use crate::flow::run::{Limit, Run, Scope};
use crate::host::Stop;
use crate::workflow::Magentic;
use decide::{Ending, RoundMove};
use team::Team;

pub(super) async fn run<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    settings: &'a Magentic,
) -> Result<Answer, Stop> {
    let mut team = Team::new(scope, settings)?;
    let shortfalls = run.findings.shortfalls();
    let ending = match work(run, &mut team).await {
        Ok(ending) => ending,
        Err(Halt::Limit(limit)) => Ending::Limit(limit),
        Err(Halt::Stop(stop)) => return Err(stop),
    };
    let answer = answer::final_answer(run, &mut team, ending).await?;
    Ok(answer.with_fault((run.findings.shortfalls() > shortfalls).then_some(Fault::Incomplete)))
}

async fn work<'a>(run: &mut Run<'a>, team: &mut Team<'a>) -> Result<Ending, Halt> {
    manager::open_thread(run, team).await?;
    if gather::comes_first(run, team).await? {
        gather::gather(run, team).await?;
        if team.facts.are_exhausted() {
            return Ok(Ending::NothingLeftToTry);
        }
    }
    planning::plan(run, team).await?;
    planning::review_plan(run, team).await?;
    while team.progress.start_round(&run.effects, team.limits(), &team.facts) {
        match assess::assess_progress(run, team).await? {
            RoundMove::Speak { speaker, instruction } => {
                speak::speak(run, team, &speaker, &instruction, speak::Sender::Manager).await?
            }
            RoundMove::Fetch { why, ending } => {
                gather::send_for(run, team, why).await?;
                // Only the facts stood in the way, so another ledger would say the same.
                if let Some(ending) = ending
                    && team.facts.sought().next().is_none()
                {
                    return Ok(ending);
                }
            }
            RoundMove::Reassess => {}
            RoundMove::Replan => {
                planning::replan(run, team).await?; // while the failed history is still in view
                team.history = Default::default();
                manager::open_thread(run, team).await?;
                planning::review_plan(run, team).await?;
            }
            RoundMove::Finish(ending) => return Ok(ending),
        }
        team.progress.finish_round(&team.facts);
        if team.facts.are_exhausted() {
            return Ok(Ending::NothingLeftToTry);
        }
    }
    Ok(Ending::Limit(Limit::Rounds))
}
