//! Asking once for a corrected reply, and keeping the better of the two.

use super::converse::{Shaping, ask_for_words};
use super::{Draft, Turn, converse, providers};
use crate::flow::Halt;
use crate::flow::checks::{Problem, Verdict, describe};
use crate::flow::run::{Renderer, Run};
use crate::host::{Event, Stop};
use crate::model::{Entry, Priority, ToolChoice};
use crate::template::TemplateContext;
use crate::text::json;
use crate::workflow::{Agent, Prompt};

/// Leaves the best verdict so far in `verdict`, even if a limit then halts the turn. `is_shaped`
/// says whether the reply's request asked for the agent's `output_schema`.
pub(super) async fn improve<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    verdict: &mut Verdict,
    mut is_shaped: bool,
) -> Result<(), Halt> {
    // A request with tools cannot carry the schema, so a reply in prose is no fault of the model's.
    if !is_shaped && !verdict.problems.contains(&Problem::GarbledCall) {
        is_shaped = ask_for_shape(run, turn, verdict).await?;
    }
    let problems = verdict.curable();
    if problems.is_empty() {
        return Ok(());
    }
    let correction = correction(&mut run.renderer(turn.scope), turn.agent, &problems).await?;
    let draft = if verdict.text.is_empty() && !is_shaped && turn.can_call_tools() {
        // An empty reply may be a call that the server dropped.
        turn.demand(correction);
        converse(run, turn, ToolChoice::Auto).await?
    } else {
        let is_garbled = verdict.lacks_shape() && json::values_in(&verdict.text).is_empty();
        ask_again(
            run,
            turn,
            verdict,
            correction,
            if is_garbled { Shaping::Described } else { Shaping::Enforced },
        )
        .await?
    };
    keep_better(run, turn, verdict, &draft).await?;
    if !draft.is_shaped {
        ask_for_shape(run, turn, verdict).await?;
    }
    Ok(())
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
    renderer
        .prompt(Prompt::Repair, &TemplateContext::of("problems", problems).with("problem", problem))
        .await
}

/// Asks for the reply again under `output_schema`, if it lacks that shape. Gives whether it asked.
async fn ask_for_shape<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    verdict: &mut Verdict,
) -> Result<bool, Halt> {
    let Some(schema) = &turn.agent.output_schema else { return Ok(false) };
    if !verdict.lacks_shape() {
        return Ok(false);
    }
    let format =
        turn.prompt(run, Prompt::ReplyFormat, &TemplateContext::of("schema", &schema.json)).await?;
    let draft = ask_again(run, turn, verdict, format, Shaping::EnforcedAsDescribed).await?;
    keep_better(run, turn, verdict, &draft).await?;
    Ok(true)
}

/// Shows the model its refused reply and `request`. Neither stays in the thread.
async fn ask_again<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    refused: &Verdict,
    request: String,
    shaping: Shaping,
) -> Result<Draft, Halt> {
    let mut entries =
        providers::assemble_input(&mut run.renderer(turn.scope), turn.agent, turn.thread)
            .await?
            .entries;
    entries.extend([
        Entry::assistant(&refused.text, Priority::Context),
        Entry::user(request, Priority::Essential),
    ]);
    ask_for_words(run, turn, entries, shaping).await
}

async fn keep_better<'a>(
    run: &mut Run<'a>,
    turn: &Turn<'a, '_>,
    verdict: &mut Verdict,
    draft: &Draft,
) -> Result<(), Stop> {
    let next = turn.judge(run, &draft.reply).await?;
    if verdict.answer.is_null()
        || (!next.answer.is_null() && next.problems.len() <= verdict.problems.len())
    {
        *verdict = next;
    }
    Ok(())
}
