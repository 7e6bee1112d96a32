//! The loop of a turn: ask the model, run its calls, and ask again until it replies in words.

use super::calls::{OwnedTool, run_calls, tools_on_offer};
use super::{Draft, Turn, TurnRole, providers, schema_calls};
use crate::flow::Halt;
use crate::flow::model::{ModelCall, ReplyForm};
use crate::flow::run::{Limit, Run, Spending};
use crate::flow::tools::{FailureKind, ToolUse};
use crate::host::{Purpose, Stop};
use crate::model::{Entry, Priority, Reply, ReplySchema, ToolChoice};
use crate::template::TemplateContext;
use crate::workflow::Prompt;

const SAME_FAILURES: usize = 3;

/// What one request to the model came to.
pub(super) enum Move {
    Calls(Reply),
    Replied(Draft),
    /// It has no call to make, and is yet to be asked for its reply.
    NoCall,
    /// The request has to be made anew, in another form or to another model.
    Again,
}

/// How a reply in words learns of the agent's `output_schema`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shaping {
    Enforced,
    /// Enforced, and the request itself is already the schema's description.
    EnforcedAsDescribed,
    /// In the prompt alone: some servers garble whatever they write under a schema.
    Described,
}

/// `choice` holds for the first call.
pub(in crate::flow) async fn converse<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    mut choice: ToolChoice,
) -> Result<Draft, Halt> {
    loop {
        let input =
            providers::assemble_input(&mut run.renderer(turn.scope), turn.agent, turn.thread)
                .await?;
        let tools = tools_on_offer(run, turn, &input.tools).await?;
        if tools.is_empty() {
            return ask_for_words(run, turn, input.entries, Shaping::Enforced).await;
        }
        let next = if turn.calls_under_schema(run) {
            schema_calls::next_move(run, turn, input.entries.clone(), &tools, choice).await
        } else {
            native_move(run, turn, input.entries.clone(), &tools, choice).await
        };
        match next {
            Ok(Move::Replied(draft)) => return Ok(draft),
            Ok(Move::NoCall) => {
                return ask_for_words(run, turn, input.entries, Shaping::Enforced).await;
            }
            Ok(Move::Again) => {}
            Ok(Move::Calls(reply)) => {
                run_calls(run, turn, reply, &tools).await?;
                choice = ToolChoice::Auto;
                count_tool_round(run, turn).await?;
            }
            Err(Halt::Limit(limit)) if turn.is_final() => {
                run.fall_short(reached(turn, limit));
                close_tools(run, turn).await?;
            }
            Err(halt) => return Err(halt),
        }
    }
}

async fn native_move<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    entries: Vec<Entry>,
    tools: &[OwnedTool<'a>],
    choice: ToolChoice,
) -> Result<Move, Halt> {
    let form =
        ReplyForm::Tools(tools.iter().map(|owned| owned.tool.spec.clone()).collect(), choice);
    let call = ModelCall {
        agent: turn.agent,
        purpose: Purpose::Turn,
        spending: Spending::Work,
        entries,
        form,
    };
    let Some(reply) = turn.lineup.try_call(run, turn.scope, &call).await? else {
        turn.settled = turn.uses.len();
        return Ok(Move::Again);
    };
    mark_read(turn, &reply);
    if !reply.calls.is_empty() {
        return Ok(Move::Calls(reply));
    }
    // An empty reply may be a call that the server could not parse, and dropped.
    let why = if reply.garbled_call { "it left a call as text" } else { "its reply was empty" };
    if reply.text.is_empty() && !reply.cut_short && turn.turn_to_schema(run, why) {
        return Ok(Move::Again);
    }
    Ok(Move::Replied(Draft { reply, is_shaped: false }))
}

pub(super) async fn ask_for_words<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    mut entries: Vec<Entry>,
    shaping: Shaping,
) -> Result<Draft, Halt> {
    let schema = turn.agent.output_schema.as_ref();
    let schema =
        schema.map(|schema| ReplySchema { name: "reply".into(), schema: schema.json.clone() });
    let is_shaped = schema.is_some();
    let form = match (schema, shaping) {
        (None, _) => ReplyForm::Words,
        (Some(schema), Shaping::Enforced) => ReplyForm::Json(schema),
        (Some(schema), Shaping::EnforcedAsDescribed) => ReplyForm::DescribedJson(schema),
        (Some(schema), Shaping::Described) => {
            let format = turn
                .prompt(run, Prompt::ReplyFormat, &TemplateContext::of("schema", &schema.schema))
                .await?;
            entries.push(Entry::user(format, Priority::Essential));
            ReplyForm::Words
        }
    };
    let (purpose, spending) = match turn.role {
        TurnRole::Participant => (Purpose::Turn, Spending::Work),
        TurnRole::Answerer => (Purpose::Turn, Spending::Answer),
        TurnRole::Manager => (Purpose::Answer, Spending::Answer),
    };
    let reply = turn.call_model(run, purpose, spending, entries, form).await?;
    mark_read(turn, &reply);
    Ok(Draft { reply, is_shaped })
}

/// A server may meet a prompt that is too long with an empty reply, which proves no reading.
pub(super) fn mark_read(turn: &mut Turn<'_, '_>, reply: &Reply) {
    let has_spoken = !reply.json_text().is_empty() || !reply.calls.is_empty() || reply.garbled_call;
    if has_spoken {
        turn.thread.mark_results_read();
    }
}

/// Ends the calls of a model that goes on too long, unless the next model can take over.
async fn count_tool_round<'a>(run: &mut Run<'a>, turn: &mut Turn<'a, '_>) -> Result<(), Stop> {
    turn.attempt.tool_rounds += 1;
    let is_at_limit = turn.attempt.tool_rounds >= turn.scope.workflow.limits.max_tool_rounds;
    let why = match repeated_failure(&turn.uses) {
        _ if is_at_limit => reached(turn, Limit::ToolRounds),
        Some(used) => format!(
            "{}'s turn was ended: `{}` failed the same way three times",
            turn.agent.name, used.tool
        ),
        None => return Ok(()),
    };
    if turn.hand_over(run, &why).await? {
        return Ok(());
    }
    if is_at_limit || turn.is_final() {
        run.findings.blunders += u64::from(!is_at_limit);
        run.fall_short(why);
    } else {
        run.warn(why);
    }
    close_tools(run, turn).await
}

fn reached(turn: &Turn<'_, '_>, limit: Limit) -> String {
    format!("{} reached {limit}, and had to reply without further tools", turn.agent.name)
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

pub(super) async fn close_tools<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
) -> Result<(), Stop> {
    turn.attempt.tools_closed = true;
    let wrap_up = turn.prompt(run, Prompt::WrapUp, &TemplateContext::default()).await?;
    turn.demand(wrap_up);
    Ok(())
}
