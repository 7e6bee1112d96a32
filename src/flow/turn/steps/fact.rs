//! Getting a required fact out of an agent that would rather make it up.

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::give_way::close_tools;
use super::question::closed_object;
use crate::flow::Halt;
use crate::flow::model::{ModelCall, ReplyForm, ask_json};
use crate::flow::run::{Run, Spending};
use crate::flow::tools::{Offered, OwnedTool, describe, offer_one};
use crate::flow::turn::calls::run_calls;
use crate::flow::turn::state::{Demand, Turn, WAYS_TO_FACT};
use crate::host::{Purpose, Stop};
use crate::model::{Call, Entry, Priority, Reply, ReplySchema};
use crate::template::TemplateContext;
use crate::text::json;
use crate::workflow::{FactRule, Prompt};

pub(super) async fn insist<'a>(run: &mut Run<'a>, turn: &mut Turn<'a, '_>) -> Result<(), Stop> {
    let Some((rule, tool)) = press(run, turn).await? else { return Ok(()) };
    if turn.progress.are_tools_closed {
        return Ok(());
    }
    run.effects.overrule(
        format!("{} is asked again, and must call a tool", turn.agent.name),
        format!("it has no result from {}", rule.tool),
    );
    let demand = turn.prompt(run, Prompt::UseTool, &fact_names(rule, &tool)).await?;
    turn.demand(demand);
    (turn.progress.demand, turn.follow_ups.next_call, turn.follow_ups.review) =
        (Demand::Made, None, None);
    Ok(())
}

pub(super) async fn call_for<'a>(run: &mut Run<'a>, turn: &mut Turn<'a, '_>) -> Result<(), Halt> {
    let has_replied = turn.draft.is_some();
    let Some((rule, tool)) = press(run, turn).await? else { return Ok(()) };
    if !turn.leaves_no_choice(rule) {
        let why = match has_replied {
            true => "asking in words gave no result".into(),
            false => format!("the fact `{}` needs its result", rule.name),
        };
        run.effects.overrule(format!("runner calls {} for {}", rule.tool, turn.agent.name), why);
    }
    let args = match tool.spec.takes_arguments() {
        true => ask_for_arguments(run, turn, rule, &tool).await?,
        false => Map::new(),
    };
    let call = Reply { calls: vec![Call::new(&tool.spec.name, args)], ..Reply::default() };
    run_calls(run, turn, call, &[OwnedTool { tool, owner: turn.agent }]).await?;
    let has_fact = turn.facts_of(rule).has(rule);
    match turn.uses.last().map(|used| &used.result) {
        // A demand would only bring the same call.
        Some(Err(failure)) if failure.is_from_the_tool() => turn.left.ways_to_fact = 0,
        Some(Ok(_)) if has_fact => turn.progress.has_called_for_it = true,
        Some(Ok(_)) => turn.left.ways_to_fact = 0,
        Some(Err(_)) | None => {}
    }
    Ok(())
}

pub(super) async fn miss<'a>(run: &mut Run<'a>, turn: &mut Turn<'a, '_>) -> Result<(), Stop> {
    let Some(rule) = turn.fact_sought() else { return Ok(()) };
    let (is_owed, facts) = (turn.owes(rule), turn.facts_of(rule));
    facts.count_failed_try(rule);
    if facts.is_unavailable(rule) {
        run.effects.overrule(
            format!("the fact `{}` is unavailable", rule.name),
            "its tool gave no result for it",
        );
    }
    (turn.draft, turn.left.ways_to_fact) = (None, WAYS_TO_FACT);
    turn.progress.has_missed_owed_fact = is_owed;
    if !is_owed && turn.fact_sought().is_none() && !turn.progress.are_tools_closed {
        close_tools(run, turn).await?;
    }
    Ok(())
}

/// Spends one of the ways to the fact, and throws away the reply that came without it.
async fn press<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
) -> Result<Option<(&'a FactRule, Offered<'a>)>, Stop> {
    let Some(rule) = turn.fact_sought() else { return Ok(None) };
    turn.left.ways_to_fact -= 1;
    turn.progress.has_had_its_say = true;
    if turn.draft.take().is_some() && turn.uses.iter().all(|used| used.tool != rule.tool) {
        turn.turn_to_schema(run, &format!("it replied without a result from {}", rule.tool));
    }
    let mut tool = offer_one(run, turn.scope, &rule.tool).await?;
    describe(run, turn.scope, &mut tool).await?;
    Ok(Some((rule, tool)))
}

async fn ask_for_arguments<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    rule: &FactRule,
    tool: &Offered<'a>,
) -> Result<Map<String, Value>, Halt> {
    let facts = turn.facts_of(rule);
    let (tried, follows) = (facts.found_nothing_for(rule), facts.comes_from_others(rule));
    let names = fact_names(rule, tool).with("tried", &tried).with("follows", follows);
    let mut entries = turn.entries(run).await?;
    entries.push(Entry::user(
        turn.prompt(run, Prompt::ToolArguments, &names).await?,
        Priority::Essential,
    ));
    let schema = narrower(&tried).unwrap_or_else(|| tool.spec.parameters.clone());
    let form = ReplyForm::Json(ReplySchema { name: tool.spec.name.clone(), schema });
    let (purpose, spending) = (Purpose::ToolArguments, Spending::Work);
    let call = ModelCall { agent: turn.agent, purpose, spending, entries, form };
    let read = |reply: &Reply| arguments_in(reply, tool);
    Ok(ask_json(run, turn.scope, &mut turn.lineup, call, read).await?.unwrap_or_default())
}

/// A small model repeats a phrase that found nothing, whatever it is told. So it is given the
/// phrase's words to choose from.
fn narrower(tried: &[Value]) -> Option<Value> {
    let first = tried.first()?.as_object().filter(|args| args.len() == 1)?;
    let (name, _) = first.iter().next()?;
    let phrases: Vec<_> = tried.iter().filter_map(|args| args[name].as_str()).collect();
    let words = phrases.iter().flat_map(|phrase| phrase.split_whitespace());
    let words: IndexSet<_> = words.filter(|word| !phrases.contains(word)).collect();
    (!words.is_empty()).then(|| closed_object(json!({name: {"enum": words}})))
}

fn arguments_in(reply: &Reply, tool: &Offered<'_>) -> Option<Map<String, Value>> {
    json::values_in(reply.json_text()).into_iter().rev().find_map(|value| {
        // Without an enforced schema a model may write the whole call.
        let is_named = ["name", "tool"].iter().any(|key| value[key] == tool.spec.name.as_str());
        let is_call = is_named && value["arguments"].is_object();
        (if is_call { &value["arguments"] } else { &value }).as_object().cloned()
    })
}

/// What the prompts about one fact see.
pub(in crate::flow) fn fact_names(rule: &FactRule, tool: &Offered<'_>) -> TemplateContext {
    TemplateContext::of("fact", &rule.name)
        .with("tool", &tool.spec.name)
        .with("description", &tool.spec.description)
}
