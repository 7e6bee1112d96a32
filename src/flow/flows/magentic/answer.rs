//! The final answer, which every ending passes through.

use serde_json::Value;

use super::decide::Ending;
use super::manager::{results_text, show_facts};
use super::shown::Shown;
use super::team::Team;
use crate::flow::Halt;
use crate::flow::answer::{Answer, Fault};
use crate::flow::checks::{Verdict, describe, facts, language_of_answer};
use crate::flow::run::{Run, TurnStart};
use crate::flow::turn::{self, InTeam, Thread, Turn, TurnRole};
use crate::host::{Event, Stop};
use crate::model::{Entry, Priority};
use crate::template::TemplateContext;
use crate::workflow::Prompt;

pub(super) async fn final_answer<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    ending: Ending,
) -> Result<Answer, Stop> {
    let why = match ending {
        Ending::Satisfied => "the manager is satisfied".to_owned(),
        Ending::FinishWhen => "`finish_when` holds".to_owned(),
        Ending::Stalled => "the team has stalled, so its results are checked".to_owned(),
        Ending::Limit(limit) => format!("the run reached {limit}"),
    };
    run.effects.emit(Event::Finishing { why: why.clone() });
    let limit = if let Ending::Limit(limit) = ending { Some(limit.to_string()) } else { None };
    if limit.is_some() {
        run.fall_short(format!("{why}, so the answer may be incomplete; raise it under `limits`"));
    }
    let missing = facts::check(&team.facts);
    for problem in &missing {
        run.fall_short(problem.to_string());
    }
    for doubt in team.facts.doubts() {
        run.warn(doubt);
    }

    let name = &team.manager.name;
    let start = TurnStart::new(run, name);
    let Verdict { answer, mut problems, .. } = match write_answer(run, team, limit).await {
        Ok(verdict) => verdict,
        Err(Halt::Limit(limit)) => {
            run.fall_short(format!("{limit} left {name} no room to write the answer"));
            return Ok(Answer::new(bare_facts(team), Some(Fault::Incomplete)));
        }
        Err(Halt::Stop(stop)) => return Err(stop),
    };
    problems.retain(|problem| !missing.contains(problem));
    start.judge_replies(run, !problems.is_empty());
    if !problems.is_empty() {
        run.fall_short(format!("{name}'s answer is still at fault: {}", describe(&problems)));
    }
    let value = if answer.is_null() { bare_facts(team) } else { answer };
    Ok(Answer::new(value, (!problems.is_empty()).then_some(Fault::Failed)))
}

async fn write_answer<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    limit: Option<String>,
) -> Result<Verdict, Halt> {
    let scope = &team.scope();
    let mut inquiry = None;
    if team.is_checked() && limit.is_none() {
        let earlier = team.uses.len();
        inquiry = Some(look_further(run, team).await?);
        team.history.relay(results_text(&mut run.renderer(scope), &team.uses[earlier..]).await?);
    }

    // A small model copies values best when all of them stand right before the question.
    team.history.shown_to_manager.restart(&mut team.history.manager);
    show_facts(run, team).await?;
    let scope = &team.scope();
    let names = TemplateContext::of("limit", limit)
        .with("json", team.manager.output_schema.is_some())
        .with("quotes", team.facts.quotes())
        .with("language", language_of_answer(scope, team.manager));
    let question = run.renderer(scope).prompt(Prompt::FinalAnswer, &names).await?;
    team.history.manager.push_question(question, Priority::Essential);

    let is_plain = team.manager.output_schema.is_none()
        && !scope.is_replaced(Prompt::FinalAnswer)
        && team.facts.quotes().is_empty();
    let in_team = InTeam {
        facts: &mut team.facts,
        habits: &mut team.habits,
        grounding: None,
        lenders: Vec::new(),
    };
    let mut turn = Turn::new(team.manager, TurnRole::Manager, scope, &mut team.history.manager)
        .in_team(in_team);
    (turn.lineup, turn.uses) = (team.lineup.clone(), team.uses.clone());
    let draft = inquiry.and_then(|inquiry| turn::take_up(&mut turn, inquiry, is_plain));
    turn::conclude(run, &mut turn, draft).await
}

/// Under `check` the manager's word does not end the work. It is asked what is still needed, and
/// calls its team's tools for that. Its ledgers would only distract, so it starts a short thread.
async fn look_further<'a>(run: &mut Run<'a>, team: &mut Team<'a>) -> Result<turn::Inquiry, Halt> {
    let (scope, mut thread) = (&team.scope(), Thread::default());
    thread.push_question(scope.task.to_string(), Priority::Essential);
    for relay in &team.history.relays {
        thread.push(Entry::user(relay, Priority::Context));
    }
    Shown::default().update(&mut run.renderer(scope), &team.facts, &mut thread, None).await?;

    let lenders =
        team.settings.participants.iter().filter_map(|name| scope.speaker(name).local()).collect();
    let in_team =
        InTeam { facts: &mut team.facts, habits: &mut team.habits, grounding: None, lenders };
    let mut turn = Turn::new(team.manager, TurnRole::Manager, scope, &mut thread).in_team(in_team);
    (turn.lineup, turn.uses) = (team.lineup.clone(), team.uses.clone());
    let inquiry = turn::inquire(run, &mut turn).await;
    (team.lineup, team.uses) = (turn.lineup, turn.uses);
    inquiry
}

/// With no words from the manager, what the tools said is still worth printing.
fn bare_facts(team: &Team<'_>) -> Value {
    let lines: Vec<_> =
        team.facts.results().iter().map(|fact| format!("{}: {}", fact.name, fact.result)).collect();
    if lines.is_empty() || team.manager.output_schema.is_some() {
        Value::Null
    } else {
        lines.join("\n").into()
    }
}
