//! One agent on its own: a single turn, or a chat.

use serde_json::Value;

use super::Halt;
use super::checks::describe;
use super::run::{Run, unexpected};
use super::thread::Thread;
use super::turn::{Part, Turn};
use crate::host::{Effect, Event, Output, Question, Stop};
use crate::model::{Priority, ToolChoice};
use crate::workflow::{Flow, Speaker};

impl<'a> Run<'a> {
    /// The answer is null if the reply could not be used.
    pub async fn take_turn(
        &mut self,
        speaker: &'a Speaker,
        thread: &mut Thread,
        input: String,
    ) -> Result<Value, Halt> {
        self.emit(Event::Turn {
            agent: speaker.name().into(),
            instruction: crate::text::cut_middle(&input, 2000),
        });
        let agent = match speaker {
            Speaker::Local(agent) => agent,
            Speaker::Remote(agent) => {
                return Ok(self.remote_turn(agent, Part::Answerer, thread, input).await?.answer);
            }
        };
        let is_first = thread.entries().is_empty();
        thread.push_question(input, if is_first { Priority::Essential } else { Priority::Old });
        let mut turn = Turn::new(agent, Part::Answerer, thread);
        let reply = turn.converse(self, ToolChoice::Auto).await?;
        let verdict = turn.conclude(self, reply, &|_| Vec::new()).await?;
        if !verdict.problems.is_empty() {
            self.fall_short(format!(
                "{}'s reply is still at fault: {}",
                agent.name,
                describe(&verdict.problems)
            ));
        }
        thread.settle();
        Ok(verdict.answer)
    }

    /// An `agent` flow keeps its thread from one message to the next. Any other flow takes each
    /// message as a new task.
    pub async fn chat(&mut self) -> Result<(), Stop> {
        let (workflow, mut thread) = (self.workflow, Thread::default());
        loop {
            let message =
                match self.perform("message", &Effect::Question(Question::Message)).await?.output {
                    Output::Answer(answer) => answer.text,
                    Output::Goodbye => return Ok(()),
                    other => return Err(unexpected(&other)),
                };
            self.set_task(&message);
            let answer = match &workflow.flow {
                Flow::Agent(name) => self.take_turn(self.speaker(name), &mut thread, message).await,
                flow => self.flow(flow).await,
            };
            let Some(answer) = self.within_limits(answer)? else { return Ok(()) };
            let answer = self.shape(answer).await?;
            self.emit(Event::Answered { answer });
        }
    }
}
