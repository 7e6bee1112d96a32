//! Getting a usable progress ledger from the manager.

use serde::Serialize;
use serde_json::Value;

use super::decide::{Decision, Ending, RoundMove, Situation, decide, decide_without_ledger};
use super::ledger;
use super::manager::{consult, show_facts};
use super::team::Team;
use crate::flow::Halt;
use crate::flow::checks::Problem;
use crate::flow::context::Thread;
use crate::flow::model::{ReplyForm, give_up_schemas};
use crate::flow::run::{Budget, Effects, Run};
use crate::flow::tools::ToolUse;
use crate::flow::turn::correction;
use crate::host::{Event, Ledger, Purpose, Stop};
use crate::model::{Entry, Feature, Priority, Reply, ReplySchema, Role};
use crate::template::TemplateContext;
use crate::text::json::text_of;
use crate::workflow::{LEDGER_FIELDS, Prompt};

/// The fact sheet, the plan, a ledger and a turn, then the answer.
const CALLS_TO_USE_A_REPLAN: u64 = 5;

/// Why a reply is no usable ledger. The `ledger_fault` prompt words it.
#[derive(Serialize)]
#[serde(tag = "kind", content = "field", rename_all = "snake_case")]
enum LedgerFault {
    CutOff,
    Absent,
    /// One of the five fields cannot be read.
    Unreadable(&'static str),
    /// `finish_when` reads this added field, and cannot.
    Unfit(String),
}

pub(super) async fn assess_progress<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
) -> Result<RoundMove, Halt> {
    if finishes_whatever_the_ledger(run, team).await? {
        return Ok(RoundMove::Finish(Ending::FinishWhen));
    }
    show_facts(run, team).await?;
    let explanation = team.history.explanation;
    let names = TemplateContext::of("fields", ledger::field_list(&team.settings.ledger_schema))
        .with("first", explanation.is_none());
    let question = run.renderer(&team.scope()).prompt(Prompt::ProgressLedger, &names).await?;

    // The explanation is needed by ledger calls only; for any other it is the first to go.
    let thread = &mut team.history.manager;
    let start = thread.entries().len();
    thread.set_priority(explanation.unwrap_or(start), Priority::Context);
    thread.push_question(question, Priority::Spent);
    let usable = ledger_from_any_model(run, team).await;
    let thread = &mut team.history.manager;
    thread.set_priority(explanation.unwrap_or(start), Priority::Spent);
    if let Ok(Some((ledger, _))) = &usable {
        thread.push(Entry::assistant(ledger::answers(ledger), Priority::Spent));
        team.history.explanation.get_or_insert(start);
    } else {
        thread.truncate(start);
    }
    thread.settle();

    let decision = match usable? {
        Some((ledger, decision)) => {
            announce(&run.effects, &ledger);
            team.ledger = Some(ledger);
            decision
        }
        None => decide_without_ledger(&situation(team, &run.effects.budget, false)),
    };
    let last_speaker = team.history.repeated.take().unwrap_or_default();
    team.progress.count_stall(&run.effects, team.limits(), decision.stall, last_speaker);
    Ok(decision.next)
}

/// Whether `finish_when` holds without reading the ledger, so that none need be asked for.
async fn finishes_whatever_the_ledger<'a>(
    run: &mut Run<'a>,
    team: &Team<'a>,
) -> Result<bool, Stop> {
    let (scope, Some(condition)) = (&team.scope(), &team.settings.finish_when) else {
        return Ok(false);
    };
    let needs_ledger = team.ledger.is_none()
        || scope.workflow.reads("ledger")
        || team.facts.sought().next().is_some();
    Ok(!needs_ledger && run.renderer(scope).holds(condition, &TemplateContext::default()).await?)
}

async fn ledger_from_any_model<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
) -> Result<Option<(Ledger, Decision)>, Halt> {
    loop {
        let (usable, scope) = (usable_ledger(run, team).await?, team.scope());
        if usable.is_some()
            || !team.lineup.advance(&run.effects, &scope, "it wrote no readable ledger").await?
        {
            return Ok(usable);
        }
    }
}

/// Asks; then again with the error; then without the schema, and keeps to that if it works.
async fn usable_ledger<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
) -> Result<Option<(Ledger, Decision)>, Halt> {
    const WITHOUT_SCHEMA: usize = 2;
    let mut passing = Vec::new();
    for attempt in 0..=WITHOUT_SCHEMA {
        let model = team.lineup.model();
        let known = run.servers.of(model);
        let schema_is_on = !known.garbles_schemas && known.accepts(Feature::Schema);
        let form = match (attempt, schema_is_on) {
            (WITHOUT_SCHEMA, false) => break,
            (WITHOUT_SCHEMA, true) | (_, false) => ReplyForm::Words,
            (_, true) => ReplyForm::DescribedJson(ReplySchema {
                name: "magentic_progress_ledger".into(),
                schema: team.settings.ledger_schema.clone(),
            }),
        };
        let reply = consult(run, team, Purpose::Ledger, &passing, form).await?;
        let read = read_ledger(run, team, &reply).await?;
        if team.settings.trace_ledger {
            trace(
                &run.effects,
                &team.history.manager,
                &passing,
                &reply,
                read.as_ref().ok().map(|(ledger, _)| ledger),
            );
        }
        match read {
            Ok(usable) => {
                if attempt == WITHOUT_SCHEMA {
                    give_up_schemas(run, model);
                }
                return Ok(Some(usable));
            }
            Err(fault) if attempt < WITHOUT_SCHEMA => {
                let scope = &team.scope();
                let mut renderer = run.renderer(scope);
                let why = renderer
                    .prompt(Prompt::LedgerFault, &TemplateContext::of("fault", fault))
                    .await?;
                let repair =
                    correction(&mut renderer, team.manager, &[Problem::Ledger(why)]).await?;
                passing = vec![Entry::user(repair, Priority::Essential)];
            }
            Err(_) => {}
        }
    }
    Ok(None)
}

async fn read_ledger<'a>(
    run: &mut Run<'a>,
    team: &Team<'a>,
    reply: &Reply,
) -> Result<Result<(Ledger, Decision), LedgerFault>, Stop> {
    let schema = &team.settings.ledger_schema;
    let speakers: Vec<&str> = team.settings.participants.iter().map(String::as_str).collect();
    let found = ledger::read(reply.json_text(), schema, &speakers);
    let is_found = found.is_some();
    let ledger =
        found.unwrap_or_else(|| Ledger { fields: ledger::blank(schema), ..Ledger::default() });

    let mut finish_when = false;
    if let Some(condition) = &team.settings.finish_when
        && ledger.satisfied != Some(true)
    {
        let fields = schema["properties"].as_object().into_iter().flatten();
        let mut added = fields.filter(|(name, _)| !LEDGER_FIELDS.contains(&name.as_str()));
        let unfit = added.find(|(name, schema)| {
            condition.reads(&format!("ledger.{name}"))
                && !ledger::is_usable(&ledger.fields[name], schema)
        });
        if let Some((name, _)) = unfit {
            return Ok(Err(LedgerFault::Unfit(name.clone())));
        }
        finish_when = run
            .renderer(&team.scope())
            .holds(condition, &TemplateContext::of("ledger", &ledger.fields))
            .await?;
    }
    Ok(match decide(&ledger, &situation(team, &run.effects.budget, finish_when)) {
        Ok(decision) => Ok((ledger, decision)),
        Err(_) if reply.cut_short => Err(LedgerFault::CutOff),
        Err(_) if !is_found => Err(LedgerFault::Absent),
        Err(field) => Err(LedgerFault::Unreadable(field)),
    })
}

fn situation<'a>(team: &Team<'a>, budget: &Budget, finish_when: bool) -> Situation<'a> {
    let (limits, progress) = (team.limits(), &team.progress);
    Situation {
        missing: team.facts.sought().map(|rule| &rule.owners[..]).collect(),
        finish_when,
        repeated: team.history.repeated.is_some(),
        checks_before_answering: team.is_checked() && team.uses.iter().any(ToolUse::has_result),
        rounds_left: limits.max_rounds - progress.round + 1,
        stalls_left: limits.max_stalls.saturating_sub(progress.stalls),
        resets_left: limits.max_resets - progress.resets,
        can_afford_replan: budget.affords(CALLS_TO_USE_A_REPLAN),
    }
}

fn announce(effects: &Effects<'_>, ledger: &Ledger) {
    effects.emit(Event::Ledger(ledger.clone()));
    let written = text_of(&ledger.fields["next_speaker"]["answer"]);
    if let Some(speaker) = ledger.speaker.as_ref().filter(|speaker| **speaker != written) {
        effects.overrule(
            format!("the speaker is {speaker}"),
            format!("the manager wrote `{written}`"),
        );
    }
}

fn trace(
    effects: &Effects<'_>,
    thread: &Thread,
    passing: &[Entry],
    reply: &Reply,
    ledger: Option<&Ledger>,
) {
    let since_last_reply =
        thread.entries().rsplit(|entry| entry.message.role == Role::Assistant).next();
    let asked = since_last_reply.unwrap_or_default().iter().chain(passing);
    let request = asked.map(|entry| entry.message.text()).collect::<Vec<_>>().join("\n\n");
    let parsed = ledger.map_or(Value::Null, |ledger| ledger.fields.clone());
    effects.emit(Event::LedgerTrace { request, reply: reply.json_text().to_owned(), parsed });
}
