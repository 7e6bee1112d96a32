//! The `loop` flow, over one agent's turns or over steps.

use serde_json::Value;

use super::guard::{Guard, failed_answer_in};
use super::{agent, steps};
use crate::flow::Halt;
use crate::flow::answer::{Answer, Fault};
use crate::flow::context::Thread;
use crate::flow::run::{Renderer, Run, Scope, Spending};
use crate::host::{Event, Stop};
use crate::template::TemplateContext;
use crate::text::json::text_of;
use crate::workflow::{Loop, LoopBody, Prompt, Template};

/// Gives the last answer that there was, however the loop ends.
pub(super) async fn run<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    settings: &'a Loop,
) -> Result<Answer, Halt> {
    let of = settings.max_iterations.unwrap_or(scope.workflow.limits.max_iterations);
    let (mut thread, mut best, mut until) = (Thread::default(), Answer::default(), Guard::Shut);
    let unfinished = |best: Answer, until| {
        best.with_fault(Some(if until == Guard::Undecided {
            Fault::Unguarded
        } else {
            Fault::Incomplete
        }))
    };
    for iteration in 1..=of {
        let room = run.effects.budget.admit(Spending::Answer, 0).map_err(Halt::Limit);
        if run.within_limits(room)?.is_none() {
            return Ok(unfinished(best, until));
        }
        let scope = &scope.with_names(&TemplateContext::of("iteration", iteration));
        run.effects.emit(Event::Iteration { iteration, of });
        let answer = match &settings.body {
            LoopBody::Steps(steps) => steps::sequence(run, scope, steps).await.map_err(Halt::Stop),
            LoopBody::Turns { agent, prompt } => {
                let input = match iteration {
                    1 => scope.task.to_string(),
                    _ => next_input(&mut run.renderer(scope), prompt.as_ref(), &best.value).await?,
                };
                agent::take_turn(run, scope, scope.speaker(agent), &mut thread, input).await
            }
        };
        let Some(answer) = run.within_limits(answer)? else { return Ok(unfinished(best, until)) };
        if answer.ends_run() {
            return Ok(answer);
        }
        if let Some(condition) = &settings.until {
            until = test_until(&mut run.renderer(scope), condition, &answer).await?;
        }
        best = if answer.value.is_null() { Answer { fault: answer.fault, ..best } } else { answer };
        if until == Guard::Open {
            return Ok(best);
        }
    }
    // A loop with a count and no condition was meant to run that many times.
    if settings.until.is_none() && settings.max_iterations.is_some() {
        return Ok(best);
    }
    run.fall_short(format!("the loop reached max_iterations ({of}) before `until` held"));
    Ok(unfinished(best, until))
}

async fn test_until(
    renderer: &mut Renderer<'_, '_>,
    condition: &Template,
    answer: &Answer,
) -> Result<Guard, Stop> {
    let reads_a_fault = condition.reads("answer") && answer.fault.is_some();
    if reads_a_fault || failed_answer_in(renderer, condition).is_some() {
        return Ok(Guard::Undecided);
    }
    let verdict = renderer
        .value_if_possible(condition, &TemplateContext::of("answer", &answer.value))
        .await?;
    Ok(if verdict.as_ref().is_some_and(Template::is_true) { Guard::Open } else { Guard::Shut })
}

async fn next_input(
    renderer: &mut Renderer<'_, '_>,
    prompt: Option<&Template>,
    answer: &Value,
) -> Result<String, Stop> {
    let names = TemplateContext::of("answer", answer);
    if let Some(prompt) = prompt
        && let Some(own) = renderer.value_if_possible(prompt, &names).await?
        && !text_of(&own).trim().is_empty()
    {
        return Ok(text_of(&own).trim_end().to_owned());
    }
    renderer.prompt(Prompt::NextTurn, &names).await
}
