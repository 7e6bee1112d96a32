//! The Magentic flow: a manager plans, picks a speaker each round, and writes the answer.

mod answer;
mod assess;
mod decide;
mod facts;
mod fetch;
mod ledger;
mod planning;
mod speak;
mod team;

use serde_json::Value;

use super::Halt;
use super::budget::Limit;
use super::run::Run;
use crate::host::Stop;
use crate::workflow::{Gather, MAGENTIC_NAMES, Magentic};
use decide::{Ending, Next};
use team::Team;

pub(super) async fn run<'a>(run: &mut Run<'a>, settings: &'a Magentic) -> Result<Value, Stop> {
    let manager = run.speaker(&settings.manager).local();
    let manager = manager.ok_or_else(|| Stop::Invalid("a manager needs a model".into()))?;
    let outer = (run.names.clone(), run.flow_prompts.replace(&settings.prompts));
    let mut team = Team::new(run, settings, manager);
    let answer = match work(&mut team).await {
        Ok(ending) => team.final_answer(ending).await,
        Err(Halt::Limit(limit)) => team.final_answer(Ending::Limit(limit)).await,
        Err(Halt::Stop(stop)) => Err(stop),
    };
    run.flow_prompts = outer.1;
    run.names.restore(&outer.0, MAGENTIC_NAMES);
    answer
}

async fn work(team: &mut Team<'_, '_>) -> Result<Ending, Halt> {
    team.open().await?;
    if team.settings.gather == Gather::First {
        team.gather().await?;
    }
    team.plan().await?;
    team.review_plan().await?;
    while team.start_round() {
        match team.assess_progress().await? {
            Next::Speak { speaker, instruction } => team.speak(&speaker, &instruction).await?,
            Next::Fetch { fact, why } => team.send_for(fact, why).await?,
            Next::Reassess => {}
            Next::Replan => {
                team.replan().await?; // while the failed history is still in view
                team.clear_histories().await?;
                team.review_plan().await?;
            }
            Next::Finish(ending) => return Ok(ending),
        }
        team.finish_round();
    }
    Ok(Ending::Limit(Limit::Rounds))
}
