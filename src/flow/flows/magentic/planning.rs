//! The fact sheet, the plan, and its review.

use super::ledger;
use super::manager::{consult, show_facts};
use super::team::Team;
use crate::flow::Halt;
use crate::flow::checks::Problem;
use crate::flow::model::ReplyForm;
use crate::flow::run::{Run, Scope};
use crate::flow::turn::correction;
use crate::host::{Event, Purpose, Question, Stop, approves};
use crate::model::{Entry, Priority};
use crate::template::TemplateContext;
use crate::workflow::Prompt;

pub(super) async fn plan<'a>(run: &mut Run<'a>, team: &mut Team<'a>) -> Result<(), Halt> {
    show_facts(run, team).await?;
    if wants_first_fact_sheet(&team.scope()) {
        write_fact_sheet(run, team, Prompt::FactSheet).await?;
    }
    write_plan(run, team, Prompt::Plan, None).await
}

/// Before any work, a fact sheet only restates the task. It is written for an author who uses it.
fn wants_first_fact_sheet(scope: &Scope<'_>) -> bool {
    scope.is_replaced(Prompt::FactSheet) || scope.workflow.reads("fact_sheet")
}

pub(super) async fn replan<'a>(run: &mut Run<'a>, team: &mut Team<'a>) -> Result<(), Halt> {
    team.progress.reset(&run.effects, team.limits());
    show_facts(run, team).await?;
    write_fact_sheet(run, team, Prompt::UpdateFactSheet).await?;
    write_plan(run, team, Prompt::UpdatePlan, None).await
}

pub(super) async fn review_plan<'a>(run: &mut Run<'a>, team: &mut Team<'a>) -> Result<(), Halt> {
    if !team.settings.plan_review {
        return Ok(());
    }
    let automatically = team.settings.auto_approve;
    while !automatically && let Some(feedback) = ask_for_feedback(run, team).await? {
        write_plan(run, team, Prompt::UpdatePlan, Some(&feedback)).await?;
    }
    run.effects.emit(Event::PlanApproved { automatically });
    Ok(())
}

/// `None` if the person approves.
async fn ask_for_feedback(run: &mut Run<'_>, team: &Team<'_>) -> Result<Option<String>, Stop> {
    let mut text = team.plan.clone().unwrap_or_default();
    if let Some(ledger) = &team.ledger {
        text = format!("{text}\n\nThe last ledger before the stall:\n{}", ledger::summary(ledger));
    }
    let answer = run.effects.ask(&team.manager.name, Question::Plan { text }).await?;
    run.sources.add_given(&answer);
    Ok(Some(answer).filter(|answer| !answer.trim().is_empty() && !approves(answer)))
}

async fn write_fact_sheet<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    prompt: Prompt,
) -> Result<(), Halt> {
    let question = run.renderer(&team.scope()).prompt(prompt, &TemplateContext::default()).await?;
    let text = write(run, team, Purpose::FactSheet, question).await?;
    run.effects.emit(Event::FactSheet { text: text.clone() });
    team.fact_sheet = Some(text);
    Ok(())
}

async fn write_plan<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    prompt: Prompt,
    feedback: Option<&str>,
) -> Result<(), Halt> {
    let question = run
        .renderer(&team.scope())
        .prompt(prompt, &TemplateContext::of("feedback", feedback))
        .await?;
    let text = write(run, team, Purpose::Plan, question).await?;
    run.effects.emit(Event::Plan { text: text.clone() });
    team.plan = Some(text);
    Ok(())
}

/// The question and its reply stay in the manager's thread only if there is a reply.
async fn write<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    purpose: Purpose,
    question: String,
) -> Result<String, Halt> {
    let start = team.history.manager.entries().len();
    team.history.manager.push_question(question, Priority::Context);
    let text = reply_in_words(run, team, purpose).await;
    let thread = &mut team.history.manager;
    match &text {
        Ok(text) if !text.is_empty() => {
            thread.push(Entry::assistant(text, Priority::Context));
        }
        Ok(_) | Err(_) => thread.truncate(start),
    }
    thread.settle();
    text
}

/// The team can work without a fact sheet or a plan, so a poor one is only a warning.
async fn reply_in_words<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    purpose: Purpose,
) -> Result<String, Halt> {
    let mut reply = consult(run, team, purpose, &[], ReplyForm::Words).await?;
    if reply.text.is_empty() {
        let repair =
            correction(&mut run.renderer(&team.scope()), team.manager, &[Problem::Empty]).await?;
        reply = consult(
            run,
            team,
            purpose,
            &[Entry::user(repair, Priority::Essential)],
            ReplyForm::Words,
        )
        .await?;
    }
    if reply.text.is_empty() || reply.cut_short {
        let problem = if reply.cut_short { Problem::CutShort } else { Problem::Empty };
        run.warn(format!(
            "going on with {}'s {}, although {problem}",
            team.manager.name,
            purpose.words()
        ));
    }
    Ok(reply.text)
}
