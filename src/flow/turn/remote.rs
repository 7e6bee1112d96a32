//! A remote agent's turn. What it asks on the way goes to the person.

use serde_json::Value;

use super::TurnRole;
use crate::flow::Halt;
use crate::flow::context::Thread;
use crate::flow::run::{Effects, Limit, Run, Scope};
use crate::host::{
    Action, Event, Job, Question, RemoteCall, RemoteEnding, RemoteReply, Stop, ToolError,
};
use crate::text::cut_middle;
use crate::text::json::text_of;
use crate::workflow::RemoteAgent;

pub(in crate::flow) struct RemoteTurn {
    /// Null if it gave none.
    pub answer: Value,
    pub failure: Option<String>,
}

/// A failure makes the exit code 3, and the run goes on.
pub(in crate::flow) async fn remote_turn(
    run: &mut Run<'_>,
    scope: &Scope<'_>,
    agent: &RemoteAgent,
    role: TurnRole,
    thread: &mut Thread,
    mut text: String,
) -> Result<RemoteTurn, Halt> {
    let (name, limits) = (&agent.name, &scope.workflow.limits);
    if !scope.pictures.is_empty() {
        return Err(Stop::Invalid(format!(
            "`{name}` is a remote agent, and cannot be sent pictures; give its step `attach: []`"
        ))
        .into());
    }
    let (mut task_id, mut questions) = (None, 0);
    let (answer, failure) = loop {
        let call = RemoteCall {
            agent: name.clone(),
            text,
            context_id: thread.remote_context.clone(),
            task_id,
            url: agent.url.clone(),
            headers: agent.headers.clone(),
        };
        let RemoteReply { answer, context_id, ending } =
            send(&mut run.effects, scope, agent, role, call).await?;
        thread.remote_context = context_id.or(thread.remote_context.take());
        let failure = match ending {
            RemoteEnding::Completed => answer.is_null().then(|| "its reply is empty".into()),
            RemoteEnding::Failed(why) => Some(cut_middle(&why, 2000)),
            RemoteEnding::Asks { .. } if questions >= limits.max_tool_rounds => {
                Some(format!("it asked more questions than {}", Limit::ToolRounds))
            }
            RemoteEnding::Asks { task_id: waiting, question } => {
                text = run
                    .effects
                    .ask(name, Question::Ask { text: format!("{name} asks: {question}") })
                    .await?;
                run.sources.add_given(&text);
                (task_id, questions) = (Some(waiting), questions + 1);
                continue;
            }
        };
        break (answer, failure);
    };
    if !answer.is_null() {
        run.effects.emit(Event::Said { agent: name.clone(), text: text_of(&answer) });
    }
    if let Some(why) = &failure {
        run.fall_short(format!("{name}'s turn failed: {why}"));
    }
    Ok(RemoteTurn { answer, failure })
}

async fn send(
    effects: &mut Effects<'_>,
    scope: &Scope<'_>,
    agent: &RemoteAgent,
    role: TurnRole,
    call: RemoteCall,
) -> Result<RemoteReply, Halt> {
    let time_left = effects.budget.time_for_tool(role == TurnRole::Answerer);
    if time_left.is_zero() {
        return Err(Halt::Limit(Limit::Time));
    }
    let job = Job {
        action: Action::A2a(call),
        read_only: false,
        takes_pictures: false,
        tool: agent.name.clone(),
        timeout: agent.timeout.unwrap_or(Job::DEFAULT_TIMEOUT).min(time_left),
        max_output: scope.workflow.limits.max_tool_output,
        stops_run: false,
        item: if role == TurnRole::Answerer { scope.item.clone() } else { None },
    };
    let failed = |error: ToolError| RemoteReply {
        answer: Value::Null,
        context_id: None,
        ending: RemoteEnding::Failed(error.message),
    };
    Ok(effects.run_job(job).await?.unwrap_or_else(failed))
}
