//! Having the model pick its next call from a menu. The menu has "none", unless the author's `facts`
//! demand a call.

use serde_json::{Map, Value, json};

use super::link;
use super::question::{Question, closed_object, request_in, with_tool_list};
use crate::flow::Halt;
use crate::flow::checks::leads::{Fit, Lead};
use crate::flow::checks::{NextCall, Problem, Remedy, Review, Verdict, describe};
use crate::flow::run::Run;
use crate::flow::tools::{FailureKind, Offered, ToolFailure, ToolUse};
use crate::flow::turn::calls::run_round;
use crate::flow::turn::state::{Demand, Turn};
use crate::host::Purpose;
use crate::model::{Call, Entry, Priority, Reply};
use crate::template::TemplateContext;
use crate::text::denial::denies;
use crate::text::{json, names};
use crate::workflow::{BuiltInTool, MemoryOperation, Prompt, ToolCalls};

/// What a model writes for the tool, when it has no call to make.
const NO_TOOL: &str = "none";

pub(super) async fn offer<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    verdict: &Verdict,
) -> Result<(), Halt> {
    let mut needs = verdict.problems.clone();
    needs.retain(|problem| !matches!(problem.remedy(), Remedy::Reword | Remedy::Fetch));
    let has = |remedy| needs.iter().any(|problem| problem.remedy() == remedy);
    let has_reply = turn.draft.is_some();
    // A check does no harm: a tool that acts is offered only where the model still has work to do.
    let offers_acts = !has_reply
        || !turn.uses.iter().any(has_run)
        || matches!(turn.follow_ups.review, Some(Review::Incomplete(_)));
    if has_reply && !has(Remedy::Offer) {
        turn.left.returns -= 1;
    }
    // A model that is asked for call after call may well repeat one.
    turn.settled = turn.uses.len();
    if needs.iter().any(|problem| matches!(problem, Problem::StillNeeded(_)))
        && let Some(call) = link::pick(run, turn).await?
    {
        announce(run, turn, &needs);
        return make(run, turn, call).await;
    }
    let demand =
        turn.prompt(run, Prompt::BackToTools, &TemplateContext::of("problems", &needs)).await?;
    let tools = worth_trying(turn, offers_acts);
    let is_native =
        !turn.calls_under_schema(run) && turn.lineup.model().tool_calls == ToolCalls::Native;
    if is_native && !tools.is_empty() {
        announce(run, turn, &needs);
        turn.demand(demand);
        (turn.draft, turn.progress.demand) = (None, Demand::Offer { with_acts: offers_acts });
        return Ok(());
    }
    // With every tool tried and no value to go on, there is nothing more to look up.
    let is_untried = |tool: &&Offered<'_>| turn.uses.iter().all(|used| used.tool != tool.key);
    let has_nothing_new =
        !has(Remedy::Call) && turn.leads.is_empty() && !tools.iter().any(is_untried);
    if !offers_acts && (tools.is_empty() || has_nothing_new) {
        turn.left.returns = 0;
        return Ok(());
    }
    if has_reply && !turn.calls_under_schema(run) {
        turn.withdraw_guesses();
    }
    let mut entries = with_tool_list(run, turn).await?;
    let request = request_in(&entries, turn);
    if has(Remedy::CallThenReword) && !has(Remedy::Offer) {
        entries.push(Entry::user(demand, Priority::Essential));
    }
    let tools = worth_trying(turn, offers_acts);
    let names: Vec<_> = turn.tools.iter().map(|owned| owned.tool.spec.name.clone()).collect();
    let question = menu(turn, &tools, entries, request, denies(&verdict.text));
    let picked = question.ask(run, turn, |reply| read(reply, &names)).await?;
    // Sent back by a check, a model that picks what it already has has nothing more to call.
    let is_repeat = |call: &Call| {
        let tool = turn.tools.iter().find(|owned| owned.tool.spec.name == call.name);
        let mut made = turn.uses.iter().filter(|used| used.result.is_ok());
        made.any(|used| {
            tool.is_some_and(|owned| owned.tool.key == used.tool)
                && call.arguments.as_ref().ok() == used.written_args().as_object()
        })
    };
    // Not every server holds a model to the menu.
    let is_wanted = |call: &Call| {
        (needs.is_empty() || !is_repeat(call)) && (offers_acts || !turn.is_for_acting(&call.name))
    };
    match picked.map(|call| call.filter(is_wanted)) {
        Some(Some(call)) => {
            turn.thread.mark_results_read();
            if has_reply {
                announce(run, turn, &needs);
                turn.turn_to_schema(run, "it replied where a call was needed");
            }
            if turn.progress.demand == Demand::Made {
                turn.progress.demand = Demand::Met;
            }
            make(run, turn, call).await?;
        }
        reply => {
            turn.follow_ups.next_call =
                Some(if reply.is_some() { NextCall::None } else { NextCall::Unreadable });
            // A gap is judged from the calls. A model that has none to make needed none.
            turn.follow_ups.review = Some(Review::Complete);
            if has_reply {
                turn.left.returns = 0;
            }
        }
    }
    Ok(())
}

fn has_run(used: &ToolUse) -> bool {
    used.result.as_ref().err().is_none_or(ToolFailure::is_from_the_tool)
}

async fn make<'a>(run: &mut Run<'a>, turn: &mut Turn<'a, '_>, call: Call) -> Result<(), Halt> {
    let is_named = |lead: &Lead| {
        let tool = turn.tools.iter().find(|owned| owned.tool.key == lead.tool);
        lead.fit == Fit::Named && tool.is_some_and(|owned| owned.tool.spec.name == call.name)
    };
    let is_sure = turn.leads.iter().any(is_named);
    run_round(run, turn, Reply { calls: vec![call], ..Reply::default() }).await?;
    // The right tool does not know the right value, and any other call would be a substitute.
    let failure = turn.uses.last().and_then(|used| used.result.as_ref().err());
    if is_sure && failure.is_some_and(|failure| failure.is_from_the_tool()) {
        turn.follow_ups.next_call = Some(NextCall::None);
    }
    Ok(())
}

fn announce(run: &Run<'_>, turn: &Turn<'_, '_>, needs: &[Problem]) {
    let name = &turn.agent.name;
    let what = match turn.lenders() {
        [] => format!("{name} goes back to its tools"),
        _ => format!("{name} goes on with its team's tools"),
    };
    run.effects.overrule(what, describe(needs));
}

fn menu(
    turn: &Turn<'_, '_>,
    tools: &[&Offered<'_>],
    entries: Vec<Entry>,
    request: String,
    has_given_up: bool,
) -> Question {
    let still_needed = match &turn.follow_ups.review {
        Some(Review::Incomplete(needed)) => needed.as_deref(),
        Some(Review::Complete) | None => None,
    };
    // With no lead open, the others are worth a look only if the reply has shown a need.
    let rank = |lead: &Lead| (lead.is_open(), lead.fit >= Fit::Likely);
    let best = turn.leads.iter().map(rank).max();
    let is_shown =
        |lead: &&Lead| Some(rank(lead)) == best && (lead.is_open() || turn.draft.is_some());
    let shown = turn.leads.iter().filter(is_shown).filter_map(|lead| {
        let spec = &tools.iter().find(|tool| tool.key == lead.tool)?.spec;
        Some(json!({"tool": spec.name, "description": spec.description, "parameter": lead.parameter, "values": lead.values}))
    });
    let may_stop = turn.progress.demand != Demand::Made;
    let names = TemplateContext::of("still_needed", still_needed)
        .with("may_stop", may_stop)
        .with("request", request)
        .with("has_given_up", has_given_up)
        .with("leads", shown.collect::<Vec<_>>());
    let schema = call_schema(tools, &turn.leads, may_stop);
    Question { purpose: Purpose::NextCall, entries, prompt: Prompt::NextCall, names, schema }
}

/// A tool whose arguments must be given, and that has just failed, would only be asked the same again.
/// So would a look-up that has run, beside a lead that goes further.
fn worth_trying<'o, 'a>(turn: &'o Turn<'a, '_>, offers_acts: bool) -> Vec<&'o Offered<'a>> {
    let is_for_leads = turn
        .leads
        .iter()
        .any(|lead| lead.is_open() || (lead.fit >= Fit::Likely && turn.draft.is_some()));
    let is_spent = |tool: &Offered<'_>| {
        let mut own = turn.progress.fruitless.iter().filter(|used| used.tool == tool.key);
        let has_failed = tool.given().is_some_and(|given| !given.is_empty())
            && own.any(|used| used.result.is_err() && !used.failed_as(&FailureKind::BadArguments));
        let is_tried = turn.uses.iter().any(|used| used.tool == tool.key && has_run(used));
        turn.leads.iter().all(|lead| lead.tool != tool.key)
            && (has_failed
                || has_nothing_to_give(turn, tool)
                || (is_for_leads && is_tried && tool.takes_leads()))
    };
    let tools = turn.tools.iter().map(|owned| &owned.tool);
    let tools: Vec<_> = tools.filter(|tool| offers_acts || !tool.is_for_acting()).collect();
    let fresh: Vec<_> = tools.iter().copied().filter(|tool| !is_spent(tool)).collect();
    if fresh.is_empty() { tools } else { fresh }
}

/// A small model would try these again and again, in other words.
fn has_nothing_to_give(turn: &Turn<'_, '_>, tool: &Offered<'_>) -> bool {
    let own = || turn.uses.iter().filter(|used| used.tool == tool.key);
    turn.progress.demand != Demand::Made
        && match tool.built_in() {
            Some(BuiltInTool::Memory { operation: MemoryOperation::Recall, .. }) => {
                let memories = &turn.thread.memories;
                !memories.has_more && (!memories.are_asked_about || own().next().is_some())
            }
            // It has made up a URL, and no result has since given one.
            Some(BuiltInTool::Fetch { .. }) => {
                own().any(|used| used.failed_as(&FailureKind::NotGiven))
                    && !turn.request_text().contains("://")
                    && !turn.uses.iter().any(|it| it.has_result() && it.text().contains("://"))
            }
            _ => false,
        }
}

fn call_schema(tools: &[&Offered<'_>], leads: &[Lead], may_stop: bool) -> Value {
    let call = |(position, tool): (usize, &&Offered<'_>)| {
        let pointer = format!("/anyOf/{position}/properties/arguments");
        let declared = tool.parameters.as_ref().filter(|_| tool.spec.takes_arguments());
        let mut arguments = declared
            .map_or_else(|| tool.spec.parameters.clone(), |schema| schema.nested_at(&pointer));
        for lead in leads.iter().filter(|lead| lead.tool == tool.key && lead.fit == Fit::Named) {
            let values: Vec<_> = lead.values.iter().map(|offered| &offered.value).collect();
            arguments["properties"][&lead.parameter] = json!({"enum": values});
        }
        closed_object(json!({"tool": {"const": tool.spec.name}, "arguments": arguments}))
    };
    let mut choices: Vec<_> = tools.iter().enumerate().map(call).collect();
    if may_stop {
        choices.push(closed_object(json!({"tool": {"const": NO_TOOL}})));
    }
    json!({"type": "object", "anyOf": choices})
}

/// The outer `None` is a reply that says neither which call to make nor that there is none.
fn read(reply: &Value, offered: &[String]) -> Option<Option<Call>> {
    let offered: Vec<_> = offered.iter().map(String::as_str).collect();
    let written = reply.get("tool").or(reply.get("name"))?.as_str().unwrap_or(NO_TOOL);
    let name = match names::same(written, &offered) {
        Some(name) => name,
        None if ["", NO_TOOL, "null"].contains(&&*names::letters(written)) => return Some(None),
        None => written,
    };
    let mut call = Call::new(name, Map::new());
    match &reply["arguments"] {
        Value::Object(arguments) => call.arguments = Ok(arguments.clone()),
        Value::Null => {}
        other => call.arguments = Err(json::text_of(other)),
    }
    Some(Some(call))
}
