//! Asking the model as any chat does: with its tools if it calls them natively, and else for words.

use super::answer;
use super::question::so_far;
use crate::flow::Halt;
use crate::flow::checks::{NextCall, shape};
use crate::flow::model::{ModelCall, ReplyForm};
use crate::flow::run::{Run, Spending};
use crate::flow::turn::calls::run_round;
use crate::flow::turn::state::{Demand, Draft, Turn, TurnRole};
use crate::host::{Purpose, Stop};
use crate::model::{Entry, Reply, ReplySchema, ToolChoice};
use crate::template::TemplateContext;

pub(super) async fn ask<'a>(run: &mut Run<'a>, turn: &mut Turn<'a, '_>) -> Result<(), Halt> {
    let entries = so_far(run, turn).await?;
    if turn.tools.is_empty() || turn.progress.are_tools_closed || turn.calls_under_schema(run) {
        let reply = answer::ask(run, turn, entries).await?;
        return Ok(take_reply(run, turn, reply, true).await?);
    }
    let demand = turn.progress.demand;
    let choice = if demand == Demand::Made { ToolChoice::Required } else { ToolChoice::Auto };
    let withholds_acts = demand == Demand::Offer { with_acts: false };
    let tools = turn.tools.iter().filter(|owned| !(withholds_acts && owned.tool.is_for_acting()));
    let specs = tools.map(|owned| owned.tool.spec.clone()).collect();
    let (purpose, spending) = (Purpose::Turn, Spending::Work);
    let call = ModelCall {
        agent: turn.agent,
        purpose,
        spending,
        entries,
        form: ReplyForm::Tools(specs, choice),
    };
    let Some(reply) = turn.lineup.try_call(run, turn.scope, &call).await? else {
        turn.settled = turn.uses.len();
        return Ok(());
    };
    mark_read(turn, &reply);
    if withholds_acts && reply.calls.iter().any(|call| turn.is_for_acting(&call.name)) {
        turn.follow_ups.next_call = Some(NextCall::None);
        (turn.progress.are_tools_closed, turn.progress.demand) = (true, Demand::None);
        return Ok(());
    }
    if !reply.calls.is_empty() {
        turn.progress.demand =
            if matches!(demand, Demand::Made | Demand::Met) { Demand::Met } else { Demand::None };
        return Ok(run_round(run, turn, reply).await?);
    }
    // An empty reply may be a call that the server could not parse, and dropped.
    let why = if reply.garbled_call { "it left a call as text" } else { "its reply was empty" };
    if reply.text.is_empty() && !reply.cut_short && turn.turn_to_schema(run, why) {
        return Ok(());
    }
    match demand {
        Demand::Made => run.servers.of(turn.lineup.model()).ignores_demands = true,
        Demand::Offer { .. } => turn.follow_ups.next_call = Some(NextCall::None),
        Demand::None | Demand::Met => {}
    }
    Ok(take_reply(run, turn, reply, false).await?)
}

/// The call for a reply in words, or under the agent's `output_schema`.
pub(super) fn for_words<'a>(turn: &Turn<'a, '_>, entries: Vec<Entry>) -> ModelCall<'a> {
    let form = turn.agent.output_schema.as_ref().map_or(ReplyForm::Words, |schema| {
        ReplyForm::Json(ReplySchema { name: "reply".into(), schema: schema.json.clone() })
    });
    let (purpose, spending) = match turn.role {
        TurnRole::Participant => (Purpose::Turn, Spending::Work),
        TurnRole::Answerer => (Purpose::Turn, Spending::Answer),
        TurnRole::Manager => (Purpose::Answer, Spending::Answer),
    };
    ModelCall { agent: turn.agent, purpose, spending, entries, form }
}

pub(super) async fn send<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    call: ModelCall<'_>,
) -> Result<Reply, Halt> {
    let reply = turn.lineup.call(run, turn.scope, &call).await?;
    mark_read(turn, &reply);
    Ok(reply)
}

/// Makes `reply` the turn's draft, with the `expect` conditions that it fails.
pub(super) async fn take_reply<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    reply: Reply,
    is_shaped: bool,
) -> Result<(), Stop> {
    let mut failed_expects = Vec::new();
    if !turn.agent.expect.is_empty()
        && let (Some(answer), _) = shape::read(turn.agent, &reply)
    {
        let names = TemplateContext::of("answer", answer);
        for condition in &turn.agent.expect {
            if !run.renderer(turn.scope).holds(condition, &names).await? {
                failed_expects.push(condition.source());
            }
        }
    }
    turn.draft = Some(Draft { reply, is_shaped, failed_expects });
    (turn.progress.has_had_its_say, turn.progress.demand) = (true, Demand::None);
    Ok(())
}

/// A server may meet a prompt that is too long with an empty reply, which proves no reading.
fn mark_read(turn: &mut Turn<'_, '_>, reply: &Reply) {
    if !reply.json_text().is_empty() || !reply.calls.is_empty() || reply.garbled_call {
        turn.thread.mark_results_read();
    }
}
