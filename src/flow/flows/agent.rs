//! One turn of an agent on its own.

use crate::flow::Halt;
use crate::flow::answer::{Answer, Fault};
use crate::flow::context::Thread;
use crate::flow::run::{Run, Scope, TurnStart};
use crate::flow::turn::{self, Turn, TurnRole, remote_turn};
use crate::host::Event;
use crate::model::Priority;
use crate::text::cut_middle;
use crate::workflow::Speaker;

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
    let (end, verdict) =
        turn::take_turn(run, &mut Turn::new(agent, TurnRole::Answerer, scope, thread)).await?;
    thread.settle();

    let mut fault = start.has_fallen_short(run).then_some(Fault::Incomplete);
    start.judge_replies(run, !verdict.problems.is_empty());
    if !verdict.problems.is_empty() {
        run.fall_short(turn::complaint(agent, end, &verdict.problems));
        fault = Some(Fault::Failed);
    }
    Ok(Answer::new(verdict.answer, fault))
}
