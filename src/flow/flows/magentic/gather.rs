//! Sending the owners of the required facts, when the manager has not.

use super::speak::{Sender, speak};
use super::team::Team;
use crate::flow::Halt;
use crate::flow::checks::facts::TRIES;
use crate::flow::run::Run;
use crate::flow::tools::offer_one;
use crate::flow::turn::fact_names;
use crate::host::Stop;
use crate::workflow::{FactRule, Gather, Prompt};

/// Whether the facts are fetched before the plan. By default they are where a manager's rounds would
/// only do the same: no member has other work that a look-up may rest on, no look-up acts, and
/// nobody is to approve the plan.
pub(super) async fn comes_first<'a>(run: &mut Run<'a>, team: &Team<'a>) -> Result<bool, Stop> {
    let settings = team.settings;
    if let Some(gather) = settings.gather {
        return Ok(gather == Gather::First);
    }
    let fetches = |member: &String| team.facts.sought().any(|rule| rule.owners[0] == *member);
    if !settings.participants.iter().all(fetches)
        || (settings.plan_review && !settings.auto_approve)
    {
        return Ok(false);
    }
    for rule in team.facts.sought() {
        if offer_one(run, &team.scope(), &rule.tool).await?.is_for_acting() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Sends the owner of each fact, until it is there or proves unavailable.
pub(super) async fn gather<'a>(run: &mut Run<'a>, team: &mut Team<'a>) -> Result<(), Halt> {
    for _ in 0..TRIES {
        send_owners(run, team, None).await?;
    }
    team.history.repeated = None;
    Ok(())
}

/// Overrules the manager. One that overlooks a missing fact would be overruled again for each of the
/// others, so all are sent for.
pub(super) async fn send_for<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    why: &str,
) -> Result<(), Halt> {
    send_owners(run, team, Some(why)).await
}

/// Once for each fact, in the written order, but never before a fact that its arguments come from.
async fn send_owners<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    why: Option<&str>,
) -> Result<(), Halt> {
    let mut sent: Vec<&str> = Vec::new();
    loop {
        let is_due =
            |rule: &&FactRule| team.facts.is_ready(rule) && !sent.contains(&rule.name.as_str());
        let Some(rule) = team.facts.sought().find(is_due) else { return Ok(()) };
        sent.push(&rule.name);
        if let Some(why) = why {
            let why = format!("{why}, but the fact `{}` is missing", rule.name);
            run.effects.overrule(format!("the round goes to {}", rule.owners[0]), why);
        }
        send_owner(run, team, rule).await?;
    }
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
