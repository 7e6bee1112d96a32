//! The final answer, which every ending passes through.

use serde_json::Value;

use super::decide::Ending;
use super::manager::{results_text, show_facts, tell_history};
use super::shown::Shown;
use super::team::Team;
use crate::flow::Halt;
use crate::flow::answer::{Answer, Fault};
use crate::flow::checks::{FollowUps, Verdict, language_of_answer};
use crate::flow::context::Thread;
use crate::flow::run::{Run, TurnStart};
use crate::flow::turn::{self, InTeam, Turn, TurnEnd, TurnRole};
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
        Ending::NothingLeftToTry => "nothing is left to try for the missing facts".to_owned(),
        Ending::Limit(limit) => format!("the run reached {limit}"),
    };
    run.effects.emit(Event::Finishing { why: why.clone() });
    let limit = if let Ending::Limit(limit) = ending { Some(limit.to_string()) } else { None };
    if limit.is_some() {
        run.fall_short(format!("{why}, so the answer may be incomplete; raise it under `limits`"));
    }
    let missing = team.facts.missing();
    for problem in &missing {
        run.fall_short(problem.to_string());
    }
    for doubt in team.facts.doubts() {
        run.warn(doubt);
    }

    let name = &team.manager.name;
    let start = TurnStart::new(run, name);
    let (end, Verdict { answer, mut problems, .. }) = match write_answer(run, team, limit).await {
        Ok(ended) => ended,
        Err(Halt::Limit(limit)) => {
            run.fall_short(format!("{limit} left {name} no room to write the answer"));
            return Ok(Answer::new(bare_facts(team), Some(Fault::Incomplete)));
        }
        Err(Halt::Stop(stop)) => return Err(stop),
    };
    problems.retain(|problem| !missing.contains(problem));
    start.judge_replies(run, !problems.is_empty());
    if !problems.is_empty() {
        run.fall_short(turn::complaint(team.manager, end, &problems));
    }
    let value = if answer.is_null() { bare_facts(team) } else { answer };
    Ok(Answer::new(value, (!problems.is_empty()).then_some(Fault::Failed)))
}

async fn write_answer<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    limit: Option<String>,
) -> Result<(TurnEnd, Verdict), Halt> {
    let scope = &team.scope();
    let may_look_further = team.is_checked() && limit.is_none() && !team.facts.are_exhausted();
    let (mut follow_ups, mut short_thread) = (FollowUps::default(), None);
    if may_look_further {
        let earlier = team.uses.len();
        follow_ups = look_further(run, team).await?;
        if team.uses.len() > earlier {
            let results = results_text(&mut run.renderer(scope), &team.uses[earlier..]).await?;
            team.history.relay(results);
        }
        // An author's own prompt may speak of the plan or the ledgers.
        if team.facts.rules().is_empty() && !scope.is_replaced(Prompt::FinalAnswer) {
            short_thread = Some(findings_thread(run, team).await?);
        }
    }

    // A small model copies values best when all of them stand right before the question.
    team.history.shown_to_manager.restart(&mut team.history.manager);
    show_facts(run, team).await?;
    let scope = &team.scope();
    let names = TemplateContext::of("limit", limit)
        .with("json", team.manager.output_schema.is_some())
        .with("quotes", team.facts.quotes())
        .with(
            "checked",
            team.is_checked() && team.manager.output_schema.is_none() && !team.uses.is_empty(),
        )
        .with("language", language_of_answer(&scope.task, team.manager));
    let question = run.renderer(scope).prompt(Prompt::FinalAnswer, &names).await?;

    let in_team = InTeam {
        grounding: team.grounding(),
        lenders: team.members().filter(|_| may_look_further).collect(),
        facts: &mut team.facts,
        owed: Vec::new(),
        wants_reply: true,
    };
    let thread = short_thread.as_mut().unwrap_or(&mut team.history.manager);
    thread.push_question(question, Priority::Essential);
    let mut turn = Turn::new(team.manager, TurnRole::Manager, scope, thread)
        .in_team(in_team)
        .after(team.lineup.clone(), team.uses.clone());
    turn.follow_ups = follow_ups;
    turn::take_turn(run, &mut turn).await
}

/// Under `check` the manager's word does not end the work. It follows the open leads with its team's
/// tools.
async fn look_further<'a>(run: &mut Run<'a>, team: &mut Team<'a>) -> Result<FollowUps, Halt> {
    let (scope, mut thread) = (&team.scope(), findings_thread(run, team).await?);
    let in_team = InTeam {
        grounding: team.grounding(),
        lenders: team.members().collect(),
        facts: &mut team.facts,
        owed: Vec::new(),
        wants_reply: false,
    };
    let mut turn = Turn::new(team.manager, TurnRole::Manager, scope, &mut thread)
        .in_team(in_team)
        .after(team.lineup.clone(), team.uses.clone());
    let ended = turn::take_turn(run, &mut turn).await;
    (team.lineup, team.uses) = (turn.lineup, turn.uses);
    ended.map(|_| turn.follow_ups)
}

/// The task and what the team has found, without the ledgers, which would only distract.
async fn findings_thread<'a>(run: &mut Run<'a>, team: &Team<'a>) -> Result<Thread, Stop> {
    let (scope, mut thread) = (&team.scope(), Thread::default());
    tell_history(&mut run.renderer(scope), &mut thread).await?;
    thread.push_question(scope.task.to_string(), Priority::Essential);
    for relay in &team.history.relays {
        thread.push(Entry::user(relay, Priority::Context));
    }
    Shown::default().update(&mut run.renderer(scope), &team.facts, &mut thread, None).await?;
    Ok(thread)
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
