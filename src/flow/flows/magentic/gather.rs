//! Sending the owners of the required facts, when the manager has not.

use super::speak::{Sender, speak};
use super::team::Team;
use crate::flow::Halt;
use crate::flow::run::Run;
use crate::flow::tools::offer_one;
use crate::flow::turn::fact_names;
use crate::workflow::{FactRule, Prompt};

/// Sends the owner of each fact that is still sought, in the written order.
pub(super) async fn gather<'a>(run: &mut Run<'a>, team: &mut Team<'a>) -> Result<(), Halt> {
    for rule in team.facts.lacking().collect::<Vec<_>>() {
        if !team.facts.has(rule) {
            send_owner(run, team, rule).await?;
        }
    }
    team.history.repeated = None;
    Ok(())
}

/// Overrules the manager.
pub(super) async fn send_for<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    why: &str,
) -> Result<(), Halt> {
    // A manager that overlooks one missing fact would be overruled again for each of the others.
    for rule in team.facts.sought().collect::<Vec<_>>() {
        if !team.facts.has(rule) {
            let why = format!("{why}, but the fact `{}` is missing", rule.name);
            run.effects.overrule(format!("the round goes to {}", rule.owners[0]), why);
            send_owner(run, team, rule).await?;
        }
    }
    Ok(())
}

async fn send_owner<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    rule: &FactRule,
) -> Result<(), Halt> {
    let scope = &team.scope();
    let tool = offer_one(run, scope, &rule.tool).await?;
    let instruction = run.renderer(scope).prompt(Prompt::Gather, &fact_names(rule, &tool)).await?;
    speak(run, team, &rule.owners[0], &instruction, Sender::Runner).await
}
