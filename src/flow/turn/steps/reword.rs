//! Asking for a reply again. The new one replaces the old only if it is no worse.

use super::ask::{for_words, send, take_reply};
use super::question::so_far;
use crate::flow::Halt;
use crate::flow::checks::{Problem, Verdict, describe, judge};
use crate::flow::model::{ModelCall, ReplyForm, in_words};
use crate::flow::run::{Renderer, Run};
use crate::flow::turn::state::Turn;
use crate::host::{Event, Stop};
use crate::model::{Entry, Priority};
use crate::template::TemplateContext;
use crate::text::json;
use crate::workflow::{Agent, Prompt};

/// A request with tools cannot carry the schema, so a reply in prose is no fault of the model's.
pub(super) async fn reshape<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    refused: &Verdict,
) -> Result<(), Halt> {
    turn.left.reshapings -= 1;
    let schema = turn.agent.output_schema.as_ref().map(|schema| &schema.json);
    let request =
        turn.prompt(run, Prompt::ReplyFormat, &TemplateContext::of("schema", schema)).await?;
    let mut call = call_again(run, turn, refused, request).await?;
    if let ReplyForm::Json(schema) = call.form {
        call.form = ReplyForm::DescribedJson(schema);
    }
    keep_better(run, turn, refused, call).await
}

pub(super) async fn reword<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    refused: &Verdict,
) -> Result<(), Halt> {
    turn.left.rewordings -= 1;
    let problems = refused.faults_of_wording();
    let request = correction(&mut run.renderer(turn.scope), turn.agent, &problems).await?;
    if refused.text.is_empty() && turn.draft.as_ref().is_some_and(|draft| !draft.is_shaped) {
        // An empty reply may be a call that the server dropped, so the tools are offered again.
        turn.demand(request);
        turn.draft = None;
        return Ok(());
    }
    let claims = problems.into_iter().filter_map(|problem| match problem {
        Problem::Unsupported(claim) => Some(claim),
        _ => None,
    });
    let claims: Vec<_> = claims.collect();
    turn.follow_ups.left_out = (!claims.is_empty()).then(|| (claims, refused.text.clone()));
    let mut call = call_again(run, turn, refused, request).await?;
    if refused.answer.is_null() && json::values_in(&refused.text).is_empty() {
        call = in_words(&mut run.renderer(turn.scope), call).await?;
    }
    keep_better(run, turn, refused, call).await
}

/// Announces a correction, and words the request for it.
pub(in crate::flow) async fn correction(
    renderer: &mut Renderer<'_, '_>,
    agent: &Agent,
    problems: &[Problem],
) -> Result<String, Stop> {
    let problem = describe(problems);
    renderer
        .effects
        .emit(Event::Correction { agent: agent.name.clone(), problem: problem.clone() });
    let names = TemplateContext::of("problems", problems).with("problem", problem);
    renderer.prompt(Prompt::Repair, &names.with("json", agent.output_schema.is_some())).await
}

/// Shows the model its refused reply and `request`. Neither stays in the thread.
async fn call_again<'a>(
    run: &mut Run<'a>,
    turn: &Turn<'a, '_>,
    refused: &Verdict,
    request: String,
) -> Result<ModelCall<'a>, Stop> {
    let mut entries = so_far(run, turn).await?;
    entries.push(Entry::assistant(&refused.text, Priority::Context));
    entries.push(Entry::user(request, Priority::Essential));
    Ok(for_words(turn, entries))
}

async fn keep_better<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    refused: &Verdict,
    call: ModelCall<'a>,
) -> Result<(), Halt> {
    let reply = send(run, turn, call).await?;
    let former = turn.draft.take();
    take_reply(run, turn, reply, true).await?;
    let next = judge(turn.reply(), &turn.evidence(&run.sources));
    let is_worse = next.answer.is_null() || next.problems.len() > refused.problems.len();
    if is_worse && !refused.answer.is_null() {
        (turn.draft, turn.follow_ups.left_out) = (former, None);
    }
    Ok(())
}
