//! One agent on its own: a single turn, or a chat.

use super::{run_flow, workflow};
use crate::flow::Halt;
use crate::flow::answer::{Answer, Fault};
use crate::flow::checks::describe;
use crate::flow::run::{Run, Scope, TurnStart};
use crate::flow::turn::{Thread, Turn, TurnRole, conclude, remote_turn};
use crate::host::{Event, Stop};
use crate::model::Priority;
use crate::text::cut_middle;
use crate::workflow::{Flow, Speaker};

pub(in crate::flow) async fn take_turn<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    speaker: &'a Speaker,
    thread: &mut Thread,
    input: String,
) -> Result<Answer, Halt> {
    run.effects
        .emit(Event::Turn { agent: speaker.name().into(), instruction: cut_middle(&input, 2000) });
    let agent = match speaker {
        Speaker::Local(agent) => agent,
        Speaker::Remote(agent) => {
            let turn = remote_turn(run, scope, agent, TurnRole::Answerer, thread, input).await?;
            return Ok(Answer::new(turn.answer, turn.failure.map(|_| Fault::Failed)));
        }
    };
    let is_first = thread.entries().is_empty();
    thread.push_question(input, if is_first { Priority::Essential } else { Priority::Old });
    let start = TurnStart::new(run, &agent.name);
    let verdict =
        conclude(run, &mut Turn::new(agent, TurnRole::Answerer, scope, thread), None).await?;
    thread.settle();

    let mut fault = start.has_fallen_short(run).then_some(Fault::Incomplete);
    start.judge_replies(run, scope, !verdict.problems.is_empty());
    if !verdict.problems.is_empty() {
        run.fall_short(format!(
            "{}'s reply is still at fault: {}",
            agent.name,
            describe(&verdict.problems)
        ));
        fault = Some(Fault::Failed);
    }
    Ok(Answer::new(verdict.answer, fault))
}

/// An `agent` flow keeps its thread from one message to the next. Any other flow takes each
/// message as a new task.
pub(in crate::flow) async fn chat<'a>(run: &mut Run<'a>, scope: &Scope<'a>) -> Result<(), Stop> {
    let (mut thread, scope) = (Thread::default(), workflow::with_own_pictures(run, scope).await?);
    while let Some(message) = run.effects.next_message().await? {
        let scope = &scope.with_task(&message);
        run.sources.add_given(&message);
        let answer = match &scope.workflow.flow {
            Flow::Agent(name) => {
                take_turn(run, scope, scope.speaker(name), &mut thread, message).await
            }
            flow @ (Flow::Magentic(_) | Flow::Loop(_) | Flow::Steps(_)) => {
                run_flow(run, scope, flow).await
            }
        };
        let Some(answer) = run.within_limits(answer)? else { break };
        let answer = workflow::shape(&mut run.renderer(scope), answer).await?;
        run.effects.emit(Event::Answered { answer: answer.value });
    }
    Ok(())
}
