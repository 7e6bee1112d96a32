//! Running the calls of one reply, and putting them and their results into the thread.

use serde_json::Value;

use super::state::{Stuck, Turn, WAYS_TO_FACT};
use crate::flow::context::{fact_rules, rules};
use crate::flow::run::{Effects, Renderer, Run};
use crate::flow::tools::{self, Caller, Cause, FailureKind, OwnedTool, ToolFailure, ToolUse};
use crate::host::Stop;
use crate::model::{Call, Entry, Message, Priority, Reply, ToolCall};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::workflow::{Grounding, Prompt};

const SAME_FAILURES: usize = 3;
/// After this many calls in a row that bring nothing new, there is nothing more to find.
const MOST_FRUITLESS: usize = 3;

/// Runs the model's calls, as one of its tool rounds.
pub(super) async fn run_round<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    reply: Reply,
) -> Result<(), Stop> {
    run_calls(run, turn, reply, &turn.tools.clone()).await?;
    turn.left.tool_rounds = turn.left.tool_rounds.saturating_sub(1);
    // A model that is asked for call after call has no other way to stop.
    let is_fruitless =
        turn.progress.fruitless.len() >= MOST_FRUITLESS && turn.calls_under_schema(run);
    turn.progress.stuck = match repeated_failure(&turn.uses) {
        _ if turn.left.tool_rounds == 0 => Some(Stuck::OutOfRounds),
        Some(used) => Some(Stuck::SameFailure { tool: used.tool.clone() }),
        None => is_fruitless.then_some(Stuck::Fruitless),
    };
    Ok(())
}

pub(super) async fn run_calls<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    reply: Reply,
    offered: &[OwnedTool<'a>],
) -> Result<(), Stop> {
    let mut uses = Vec::new();
    for call in &reply.calls {
        let used = run_call(run, turn, call, offered, CallBy::Model).await?;
        uses.push(used.clone());
        take_in(run, turn, used);
    }
    show(run, turn, &reply, &uses, offered).await
}

/// Puts the calls of `reply` and their results into the thread.
pub(super) async fn show<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    reply: &Reply,
    uses: &[ToolUse],
    offered: &[OwnedTool<'a>],
) -> Result<(), Stop> {
    let (mut calls, mut results, mut pictures) = (Vec::new(), Vec::new(), Vec::new());
    for (call, used) in reply.calls.iter().zip(uses) {
        let id = turn.thread.call_id(call.id.clone());
        results.push(Message::tool_result(
            &id,
            result_text(&mut run.renderer(turn.scope), used, offered).await?,
        ));
        if used.failed_as(&FailureKind::NotGiven) {
            turn.guesses.push(id.clone());
        }
        pictures.extend(used.result.iter().flat_map(|found| found.pictures.clone()));
        calls.push(ToolCall::answering(id, call));
    }
    turn.thread
        .push_fading(Entry::new(Message::calls(calls, reply), Priority::Context), Priority::Old);
    for result in results {
        turn.thread.push_fading(Entry::new(result, Priority::Unread), Priority::Old);
    }
    if !pictures.is_empty() {
        turn.thread.push_fading(Entry::pictures(pictures, Priority::Unread), Priority::Old);
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CallBy {
    Model,
    Runner,
}

pub(super) async fn run_call<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    call: &Call,
    offered: &[OwnedTool<'a>],
    by: CallBy,
) -> Result<ToolUse, Stop> {
    let scope = turn.scope;
    let owned = offered.iter().find(|owned| owned.tool.spec.name == call.name);
    let (OwnedTool { tool, owner }, args) = match (owned, &call.arguments) {
        (Some(owned), Ok(args)) => (owned, args.clone()),
        (Some(owned), Err(written)) => {
            let cause = Cause::NotAnObject { written: &cut_middle(written, 200) };
            return refuse(run, turn, &owned.tool.key, call, cause).await;
        }
        (None, _) => return refuse(run, turn, &call.name, call, Cause::UnknownTool).await,
    };
    if tool.reaches_outside()
        && let Ok(complete) = tools::complete_arguments(args.clone(), tool)
        && let Some(earlier) = turn.uses[..turn.settled]
            .iter()
            .rfind(|used| used.tool == tool.key && used.args == complete && used.result.is_ok())
    {
        run.effects.overrule(
            format!("{} is not called again", tool.key),
            "it already has a result for these arguments",
        );
        return Ok(earlier.clone());
    }

    turn.facts.set_rules(scope.workflow, fact_rules(&mut run.renderer(scope), turn.agent).await?);
    let team_facts = turn.team.as_ref().map_or(&[][..], |team| team.facts.rules());
    let facts = &[turn.facts.rules(), team_facts].concat();
    let sees = turn.agent.models.iter().all(|model| model.vision == Some(true));
    let is_checked = turn.grounding(&run.sources) >= Grounding::Check;
    let is_runners = by == CallBy::Runner;
    let caller = Caller::Agent { name: &owner.name, facts, sees, is_checked, is_runners };
    let used = tools::call_tool(run, scope, caller, tool, args).await?;
    if let Ok(found) = &used.result {
        let names = TemplateContext::of("args", &used.args).with("result", &found.value);
        rules::after(run, scope, owner, Some(&used.tool), &names).await?;
    }
    Ok(used)
}

async fn refuse<'a>(
    run: &mut Run<'a>,
    turn: &Turn<'a, '_>,
    tool: &str,
    call: &Call,
    cause: Cause<'_>,
) -> Result<ToolUse, Stop> {
    let failure = ToolFailure::of(&mut run.renderer(turn.scope), cause).await?;
    let used = ToolUse::failed(
        tool.to_owned(),
        Value::from(call.arguments.clone().unwrap_or_default()),
        failure,
    );
    tools::report(run, &turn.agent.name, &used);
    Ok(used)
}

pub(super) fn take_in(run: &mut Run<'_>, turn: &mut Turn<'_, '_>, used: ToolUse) {
    if used.result.is_ok() && !turn.uses.contains(&used) {
        turn.progress.fruitless.clear();
        if turn.calls_under_schema(run) {
            turn.withdraw_guesses();
        }
    } else {
        turn.progress.fruitless.push(used.clone());
    }
    if used.result.is_ok() {
        turn.follow_ups.review = None;
        // With more to go on, a working that failed may now succeed.
        turn.follow_ups.workings.retain(|working| !working.cells.is_empty());
    }
    absorb(&run.effects, turn, &used);
    (turn.draft, turn.follow_ups.next_call, turn.is_outdated) = (None, None, true);
    turn.uses.push(used);
}

fn absorb(effects: &Effects<'_>, turn: &mut Turn<'_, '_>, used: &ToolUse) {
    let sought = turn.fact_sought();
    let team_facts = turn.team.as_mut().map(|team| &mut *team.facts);
    for facts in team_facts.into_iter().chain([&mut turn.facts]) {
        let absorbed = facts.absorb(turn.scope, used);
        turn.has_substitute |= absorbed.has_substitute;
        for event in absorbed.events {
            effects.emit(event);
        }
    }
    let Some(rule) = sought else { return };
    if turn.facts_of(rule).has(rule) {
        turn.left.ways_to_fact = WAYS_TO_FACT;
    } else if used.tool == rule.tool && turn.facts_of(rule).has_gap(rule) {
        // The tool was asked about the very thing that the task names, so pressing on would only
        // invite a substitute.
        turn.left.ways_to_fact = 0;
    }
}

fn repeated_failure(uses: &[ToolUse]) -> Option<&ToolUse> {
    let last = uses.last_chunk::<SAME_FAILURES>()?;
    let first = last[0].result.as_ref().err()?;
    let is_same = |used: &ToolUse| {
        let both_bad_arguments =
            |kind| kind == &FailureKind::BadArguments && first.kind == FailureKind::BadArguments;
        used.tool == last[0].tool
            && used
                .result
                .as_ref()
                .is_err_and(|failure| failure == first || both_bad_arguments(&failure.kind))
    };
    last.iter().all(is_same).then_some(&last[0])
}

/// The result as a model reads it.
async fn result_text(
    renderer: &mut Renderer<'_, '_>,
    used: &ToolUse,
    offered: &[OwnedTool<'_>],
) -> Result<String, Stop> {
    let mut text = used.text();
    if let Err(failure) = &used.result {
        let kind = match failure.kind {
            FailureKind::UnknownTool => "unknown",
            FailureKind::BadArguments => "arguments",
            FailureKind::Refused | FailureKind::NotGiven => "refused",
            FailureKind::Failed | FailureKind::FoundNothing | FailureKind::NoRow(_) => "failed",
        };
        let tools = || offered.iter().map(|owned| &owned.tool);
        let name =
            tools().find(|tool| tool.key == used.tool).map_or(&used.tool, |tool| &tool.spec.name);
        let names = TemplateContext::of("tool", name)
            .with("kind", kind)
            .with("problem", text)
            .with("tools", tools().map(|tool| &tool.spec.name).collect::<Vec<_>>());
        text = renderer.prompt(Prompt::ToolError, &names).await?;
    }
    // Servers refuse an empty message.
    let limit = renderer.scope.workflow.limits.max_tool_output;
    Ok(if text.trim().is_empty() { "\"\"".into() } else { cut_middle(&text, limit) })
}
