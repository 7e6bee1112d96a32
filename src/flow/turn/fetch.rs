//! Getting a required fact out of an agent that would rather make it up.

use serde_json::{Map, Value};

use super::calls::{OwnedTool, run_calls};
use super::{Draft, Turn, converse, providers};
use crate::flow::Halt;
use crate::flow::model::ReplyForm;
use crate::flow::run::{Run, Spending};
use crate::flow::tools::{Failure, Offered, describe, offer_one};
use crate::host::Purpose;
use crate::model::{Call, Entry, Priority, Reply, ReplySchema, ToolChoice};
use crate::template::TemplateContext;
use crate::text::json;
use crate::workflow::{FactRule, Prompt, ToolCalls};

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// The turn as it would be without the fact.
    Ask,
    /// The same, with a demand for the call.
    Insist,
    /// Only the arguments are asked for, and runner makes the call.
    CallIt,
}

pub(in crate::flow) enum Fetched {
    /// A result for one of the facts stands behind this reply.
    Replied(Box<Draft>),
    /// runner has made the call, and the agent has not been asked about its result.
    Called,
    Nothing,
}

/// Presses for the first of `owed`, until any of them is there. With `reports`, the agent is asked
/// for its reply after a call that runner made.
pub(in crate::flow) async fn fetch<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    owed: &[&'a FactRule],
    reports: bool,
) -> Result<Fetched, Halt> {
    loop {
        let ways = ways(run, turn);
        if let Some(fetched) = try_ways(run, turn, ways, owed, reports).await? {
            return Ok(fetched);
        }
        let rule = owed[0];
        if has_gap(turn, rule)
            || !turn
                .hand_over(run, &format!("it got no result for the fact `{}`", rule.name))
                .await?
        {
            count_failed_try(run, turn, rule);
            return Ok(Fetched::Nothing);
        }
    }
}

/// The agent's reply, once it has its own facts or they have proved unavailable.
pub(super) async fn reply_with_own_facts<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    mut draft: Option<Draft>,
) -> Result<Draft, Halt> {
    let (mut has_been_asked, mut has_failed) = (draft.is_some(), false);
    loop {
        turn.facts.set_rules(providers::facts(&mut run.renderer(turn.scope), turn.agent).await?);
        let Some(rule) = turn.facts.sought().next() else {
            match draft {
                Some(draft) => return Ok(draft),
                None if has_failed && turn.can_call_tools() => {
                    converse::close_tools(run, turn).await?
                }
                None => {}
            }
            // This reply's calls may change which providers apply, so the facts are looked at again.
            draft = Some(converse(run, turn, ToolChoice::Auto).await?);
            continue;
        };
        if has_been_asked {
            turn.turn_to_schema(run, &format!("it replied without a result from {}", rule.tool));
        }
        let ways = ways(run, turn);
        let ways =
            if has_been_asked { ways.strip_prefix(&[Way::Ask]).unwrap_or(ways) } else { ways };
        has_been_asked = true;
        draft = match try_ways(run, turn, ways, &[rule], false).await? {
            Some(Fetched::Replied(reply)) => Some(*reply),
            Some(Fetched::Called | Fetched::Nothing) => None,
            None => {
                count_failed_try(run, turn, rule);
                if has_gap(turn, rule) {
                    turn.facts.give_up(rule);
                }
                has_failed |= turn.facts.is_unavailable(rule);
                None
            }
        };
    }
}

fn ways(run: &mut Run<'_>, turn: &Turn<'_, '_>) -> &'static [Way] {
    let may_turn = turn.lineup.model().tool_calls == ToolCalls::Auto;
    if turn.calls_under_schema(run) {
        &[Way::CallIt, Way::Insist]
    } else if may_turn {
        &[Way::Ask, Way::CallIt, Way::Insist]
    } else if turn.team.as_ref().is_some_and(|team| team.habits.ignores_demands) {
        &[Way::CallIt]
    } else {
        &[Way::Ask, Way::Insist, Way::CallIt]
    }
}

/// `None` if no way gave a result for any of `owed`.
async fn try_ways<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    ways: &[Way],
    owed: &[&'a FactRule],
    reports: bool,
) -> Result<Option<Fetched>, Halt> {
    let rule = owed[0];
    for way in ways {
        let earlier = turn.uses.len();
        let fetched = try_way(run, turn, *way, rule, reports).await?;
        if owed.iter().any(|rule| turn.facts_of(rule).has(rule)) {
            return Ok(Some(fetched));
        }
        let calls: Vec<_> =
            turn.uses[earlier..].iter().filter(|used| used.tool == rule.tool).collect();
        let has_run = calls
            .iter()
            .any(|used| used.result.as_ref().err().is_none_or(Failure::is_from_the_tool));
        let was_skipped = calls.is_empty() && matches!(fetched, Fetched::Replied(_));
        // Once the tool was asked about the very thing that the task names, pressing on would only
        // invite a substitute.
        if (!calls.is_empty() && has_gap(turn, rule)) || (*way == Way::CallIt && has_run) {
            break;
        } else if was_skipped && *way == Way::Ask {
            turn.turn_to_schema(run, &format!("it replied without a result from {}", rule.tool));
        } else if was_skipped && let (Way::Insist, Some(team)) = (way, &mut turn.team) {
            team.habits.ignores_demands = true;
        }
    }
    Ok(None)
}

async fn try_way<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    way: Way,
    rule: &FactRule,
    reports: bool,
) -> Result<Fetched, Halt> {
    let mut tool = offer_one(run, turn.scope, &rule.tool).await?;
    describe(run, turn.scope, &mut tool).await?;
    let (name, names) = (&turn.agent.name, fact_names(rule, &tool));
    let choice = match way {
        Way::Ask => ToolChoice::Auto,
        Way::Insist if !turn.can_call_tools() => return Ok(Fetched::Nothing),
        Way::Insist => {
            run.effects.overrule(
                format!("{name} is asked again, and must call a tool"),
                format!("it has no result from {}", rule.tool),
            );
            let demand = turn.prompt(run, Prompt::UseTool, &names).await?;
            turn.demand(demand);
            ToolChoice::Required
        }
        Way::CallIt => {
            run.effects.overrule(
                format!("runner calls {} for {name}", rule.tool),
                "asking in words gave no result",
            );
            let args = if tool.spec.takes_arguments() {
                ask_for_arguments(run, turn, &tool, &names).await?
            } else {
                Map::new()
            };
            let call = Reply { calls: vec![Call::new(&tool.spec.name, args)], ..Reply::default() };
            run_calls(run, turn, call, &[OwnedTool { tool, owner: turn.agent }]).await?;
            if turn.uses.last().is_some_and(|used| used.result.is_err()) {
                return Ok(Fetched::Nothing);
            } else if !reports {
                return Ok(Fetched::Called);
            }
            ToolChoice::Auto
        }
    };
    converse(run, turn, choice).await.map(|draft| Fetched::Replied(draft.into()))
}

async fn ask_for_arguments<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    tool: &Offered<'a>,
    names: &TemplateContext,
) -> Result<Map<String, Value>, Halt> {
    let mut entries =
        providers::assemble_input(&mut run.renderer(turn.scope), turn.agent, turn.thread)
            .await?
            .entries;
    entries.push(Entry::user(
        turn.prompt(run, Prompt::ToolArguments, names).await?,
        Priority::Essential,
    ));
    let format = turn
        .prompt(run, Prompt::ReplyFormat, &TemplateContext::of("schema", &tool.spec.parameters))
        .await?;
    let garbling = turn.team.as_ref().and_then(|team| team.habits.garbles_schemas);
    if garbling != Some(turn.lineup.model().number) {
        let form = ReplyForm::Json(ReplySchema {
            name: tool.spec.name.clone(),
            schema: tool.spec.parameters.clone(),
        });
        let reply = turn
            .call_model(run, Purpose::ToolArguments, Spending::Work, entries.clone(), form)
            .await?;
        if let Some(arguments) = arguments_in(&reply, tool) {
            return Ok(arguments);
        }
    }
    entries.push(Entry::user(format, Priority::Essential));
    let reply = turn
        .call_model(run, Purpose::ToolArguments, Spending::Work, entries, ReplyForm::Words)
        .await?;
    Ok(arguments_in(&reply, tool).unwrap_or_default())
}

fn arguments_in(reply: &Reply, tool: &Offered<'_>) -> Option<Map<String, Value>> {
    json::values_in(reply.json_text()).into_iter().rev().find_map(|value| {
        // Without an enforced schema a model may write the whole call.
        let is_named = ["name", "tool"].iter().any(|key| value[key] == tool.spec.name.as_str());
        let is_call = is_named && value["arguments"].is_object();
        (if is_call { &value["arguments"] } else { &value }).as_object().cloned()
    })
}

/// Whether the fact's tool does not know something that the task names.
fn has_gap(turn: &mut Turn<'_, '_>, rule: &FactRule) -> bool {
    turn.facts_of(rule).gaps().any(|gap| gap.name == rule.name)
}

fn count_failed_try<'a>(run: &Run<'_>, turn: &mut Turn<'a, '_>, rule: &'a FactRule) {
    let facts = turn.facts_of(rule);
    facts.count_failed_try(rule);
    if facts.is_unavailable(rule) {
        run.effects.overrule(
            format!("the fact `{}` is unavailable", rule.name),
            "two rounds gave no result for it",
        );
    }
}

/// What the prompts about one fact see.
pub(in crate::flow) fn fact_names(rule: &FactRule, tool: &Offered<'_>) -> TemplateContext {
    TemplateContext::of("fact", &rule.name)
        .with("tool", &tool.spec.name)
        .with("description", &tool.spec.description)
}
