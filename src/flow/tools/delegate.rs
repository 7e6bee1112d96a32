//! An agent that is another's tool.

use serde_json::Value;

use super::{Caller, Cause, FailureKind, Found, FoundIn, ToolFailure, ToolResult};
use crate::flow::answer::Fault;
use crate::flow::context::Thread;
use crate::flow::flows::agent::take_turn;
use crate::flow::run::{Run, Scope};
use crate::host::Stop;
use crate::text::json::text_of;
use crate::workflow::Speaker;

/// Its task and its answer are a model's words, so they are no sources. What its tools return is.
pub(super) async fn delegate<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    caller: Caller<'_>,
    agent: &'a Speaker,
    args: &Value,
) -> Result<ToolResult, Stop> {
    let (name, task) = (agent.name(), text_of(&args["task"]));
    if task.trim().is_empty() {
        return ToolFailure::of(&mut run.renderer(scope), Cause::NoTask).await.map(Err);
    } else if scope.delegates.contains(&name) {
        return Err(Stop::Invalid(format!(
            "`{name}` has come to be its own tool, so it might never end; take it out of the tools \
             that the providers of `{}` offer",
            caller.agent()
        )));
    }
    let path = run.effects.fresh_path(run.effects.path_to(&format!("{name}()")));
    let budget = run.effects.budget.lend(&scope.workflow.limits, !caller.is_step());
    run.sources.share();
    let mut inner = run.branch(path, budget);
    let mut own_scope =
        Scope { team_prompts: None, pictures: Vec::new(), ..scope.with_task(&task) };
    own_scope.delegates.push(name);
    let answer =
        Box::pin(take_turn(&mut inner, &own_scope, agent, &mut Thread::default(), task)).await;
    let answer = inner.within_limits(answer);
    let complaint = inner.findings.last_warning().to_owned();
    let store = run.take_back(inner);
    run.merge_state(scope, &store.into_changes());
    Ok(match answer? {
        Some(answer) if answer.fault < Some(Fault::Failed) => {
            Ok(Found::new(answer.value, FoundIn::Answer(answer.fault)))
        }
        Some(_) | None => Err(ToolFailure::new(FailureKind::Failed, complaint)),
    })
}
