//! A remote agent's turn. What it asks on the way goes to the person.

use serde_json::Value;

use super::Halt;
use super::budget::Limit;
use super::run::{Run, unexpected};
use super::thread::Thread;
use super::tools::DEFAULT_TIMEOUT;
use super::turn::Part;
use crate::host::{
    Action, Effect, Event, Job, Output, Question, RemoteCall, RemoteEnding, RemoteReply,
};
use crate::text::cut_middle;
use crate::text::json::text_of;
use crate::workflow::RemoteAgent;

pub(super) struct RemoteTurn {
    /// Null if it gave none.
    pub answer: Value,
    pub failure: Option<String>,
}

impl Run<'_> {
    /// A failure makes the exit code 3, and the run goes on.
    pub async fn remote_turn(
        &mut self,
        agent: &RemoteAgent,
        part: Part,
        thread: &mut Thread,
        input: String,
    ) -> Result<RemoteTurn, Halt> {
        let turn = self.converse_remotely(agent, part, thread, input).await?;
        if !turn.answer.is_null() {
            self.emit(Event::Said { agent: agent.name.clone(), text: text_of(&turn.answer) });
        }
        if let Some(why) = &turn.failure {
            self.fall_short(format!("{}'s turn failed: {why}", agent.name));
        }
        self.answer_is_faulty = turn.failure.is_some();
        Ok(turn)
    }

    async fn converse_remotely(
        &mut self,
        agent: &RemoteAgent,
        part: Part,
        thread: &mut Thread,
        mut text: String,
    ) -> Result<RemoteTurn, Halt> {
        let (mut task_id, mut questions) = (None, 0);
        loop {
            let call = RemoteCall {
                agent: agent.name.clone(),
                text,
                context_id: thread.remote_context.clone(),
                task_id,
                url: agent.url.clone(),
                headers: agent.headers.clone(),
            };
            let RemoteReply { answer, context_id, ending } = self.send(agent, part, call).await?;
            thread.remote_context = context_id.or(thread.remote_context.take());
            let failure = match ending {
                RemoteEnding::Completed => answer.is_null().then(|| "its reply is empty".into()),
                RemoteEnding::Failed(why) => Some(cut_middle(&why, 2000)),
                RemoteEnding::Asks { .. } if questions >= self.workflow.limits.max_tool_rounds => {
                    Some(format!("it asked more questions than {}", Limit::ToolRounds))
                }
                RemoteEnding::Asks { task_id: waiting, question } => {
                    let question = format!("{} asks: {question}", agent.name);
                    text = self.ask(&agent.name, Question::Ask { text: question }).await?;
                    (task_id, questions) = (Some(waiting), questions + 1);
                    continue;
                }
            };
            return Ok(RemoteTurn { answer, failure });
        }
    }

    async fn send(
        &mut self,
        agent: &RemoteAgent,
        part: Part,
        call: RemoteCall,
    ) -> Result<RemoteReply, Halt> {
        let time_left = self.budget.time_for_tool(part == Part::Answerer);
        if time_left.is_zero() {
            return Err(Halt::Limit(Limit::Time));
        }
        let job = Job {
            action: Action::A2a(call),
            tool: agent.name.clone(),
            timeout: agent.timeout.unwrap_or(DEFAULT_TIMEOUT).min(time_left),
            max_output: self.workflow.limits.max_tool_output,
            stops_run: false,
        };
        let effect = Effect::Tool(Box::new(job));
        match self.perform(&format!("{}/call", agent.name), &effect).await?.output {
            Output::Remote(reply) => Ok(reply),
            Output::Failed(why) => Ok(RemoteReply {
                answer: Value::Null,
                context_id: None,
                ending: RemoteEnding::Failed(why),
            }),
            other => Err(unexpected(&other).into()),
        }
    }
}
