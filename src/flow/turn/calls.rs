//! Running the calls of one reply, and putting them and their results into the thread.

use serde_json::Value;

use super::{Thread, Turn, TurnRole, providers};
use crate::flow::run::{Renderer, Run};
use crate::flow::tools::{self, Caller, Cause, Failure, FailureKind, Offered, ToolUse};
use crate::host::Stop;
use crate::model::{Call, Entry, Message, Priority, Reply, ToolCall};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::workflow::{Agent, Prompt};

/// A tool, and the agent in whose name it is called.
pub(super) struct OwnedTool<'a> {
    pub tool: Offered<'a>,
    pub owner: &'a Agent,
}

/// `own` are the tools that the agent's providers have left it.
pub(super) async fn tools_on_offer<'a>(
    run: &mut Run<'a>,
    turn: &Turn<'a, '_>,
    own: &[String],
) -> Result<Vec<OwnedTool<'a>>, Stop> {
    let mut offered: Vec<OwnedTool<'a>> = Vec::new();
    if !turn.can_call_tools() {
        return Ok(offered);
    }
    let mut lists = Vec::new();
    if turn.role != TurnRole::Manager {
        lists.push((turn.agent, own.to_vec()));
    }
    for lender in turn.lenders() {
        let input =
            providers::assemble_input(&mut run.renderer(turn.scope), lender, &Thread::default())
                .await?;
        lists.push((lender, input.tools));
    }
    for (owner, keys) in lists {
        for tool in tools::offer(run, turn.scope, &keys).await? {
            if offered.iter().all(|known| known.tool.spec.name != tool.spec.name) {
                offered.push(OwnedTool { tool, owner });
            }
        }
    }
    Ok(offered)
}

pub(super) async fn run_calls<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    reply: Reply,
    offered: &[OwnedTool<'a>],
) -> Result<(), Stop> {
    let (mut calls, mut results, mut pictures) = (Vec::new(), Vec::new(), Vec::new());
    for call in &reply.calls {
        let used = run_call(run, turn, call, offered).await?;
        let id = turn.thread.call_id(call.id.clone());
        results.push(Message::tool_result(
            &id,
            result_text(&mut run.renderer(turn.scope), &used, offered).await?,
        ));
        match &used.result {
            Err(failure) if failure.kind == FailureKind::NotGiven => turn.guesses.push(id.clone()),
            Ok(_) if turn.calls_under_schema(run) && !turn.uses.contains(&used) => {
                turn.withdraw_guesses();
            }
            Ok(_) | Err(_) => {}
        }
        pictures.extend(used.result.iter().flat_map(|found| found.pictures.clone()));
        calls.push(ToolCall::answering(id, call));
        take_in(run, turn, used);
    }
    turn.thread
        .push_fading(Entry::new(Message::calls(calls, &reply), Priority::Context), Priority::Old);
    for result in results {
        turn.thread.push_fading(Entry::new(result, Priority::Unread), Priority::Old);
    }
    if !pictures.is_empty() {
        turn.thread.push_fading(Entry::pictures(pictures, Priority::Unread), Priority::Old);
    }
    Ok(())
}

async fn run_call<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    call: &Call,
    offered: &[OwnedTool<'a>],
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

    turn.facts.set_rules(providers::facts(&mut run.renderer(scope), turn.agent).await?);
    let team_facts = turn.team.as_ref().map_or(&[][..], |team| team.facts.rules());
    let facts = &[turn.facts.rules(), team_facts].concat();
    let sees = turn.agent.models.iter().all(|model| model.vision == Some(true));
    let caller = Caller::Agent { name: &owner.name, facts, sees };
    let used = tools::call_tool(run, scope, caller, tool, args).await?;
    if let Ok(found) = &used.result {
        let names = TemplateContext::of("args", &used.args).with("result", &found.value);
        providers::after(run, scope, owner, Some(&used.tool), &names).await?;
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
    let failure = Failure::of(&mut run.renderer(turn.scope), cause).await?;
    let used = ToolUse::failed(
        tool.to_owned(),
        Value::from(call.arguments.clone().unwrap_or_default()),
        failure,
    );
    tools::report(run, &turn.agent.name, &used);
    Ok(used)
}

fn take_in(run: &Run<'_>, turn: &mut Turn<'_, '_>, used: ToolUse) {
    if used.result.is_ok() && !turn.uses.contains(&used) {
        turn.attempt.fruitless.clear();
    } else {
        turn.attempt.fruitless.push(used.clone());
    }
    if used.result.is_ok() {
        turn.attempt.review = None;
    }
    let team_facts = turn.team.as_mut().map(|team| &mut *team.facts);
    for facts in team_facts.into_iter().chain([&mut turn.facts]) {
        turn.substitutes += usize::from(facts.absorb(&run.effects, turn.scope, &used));
    }
    turn.uses.push(used);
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
            FailureKind::Failed | FailureKind::NoRow(_) => "failed",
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
