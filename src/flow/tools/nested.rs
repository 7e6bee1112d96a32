//! A workflow that runs as another's tool.

use serde_json::Value;

use super::{Caller, Cause, FailureKind, Found, FoundIn, Listings, ToolFailure, ToolResult};
use crate::flow::flows::workflow::{self, Ended, FailWhen};
use crate::flow::run::{Run, Scope, StateStore};
use crate::host::Stop;
use crate::text::json::text_of;
use crate::workflow::Workflow;

/// Its task and its inputs are a caller's arguments, so they are no sources. What its own tools
/// return is.
pub(super) async fn run_nested<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    caller: Caller<'_>,
    key: &str,
    workflow: &'a Workflow,
    args: &Value,
) -> Result<ToolResult, Stop> {
    let mut given = args.as_object().cloned().unwrap_or_default();
    given.retain(|_, value| !value.is_null());
    let task = given
        .shift_remove("task")
        .map(|task| text_of(&task))
        .filter(|task| !task.trim().is_empty());
    let inputs = match workflow.inputs.resolve(&given) {
        Ok(_) if task.is_none() && workflow.lacks_task() => {
            return ToolFailure::of(&mut run.renderer(scope), Cause::NoTask).await.map(Err);
        }
        Ok(inputs) => inputs,
        Err(problem) => return Ok(Err(ToolFailure::new(FailureKind::BadArguments, problem))),
    };

    // No step's id can spell this path.
    let path = run.effects.fresh_path(run.effects.path_to(&format!("{key}()")));
    let budget = run.effects.budget.lend(&workflow.limits, !caller.is_step());
    run.sources.share();
    let mut nested = Run {
        store: StateStore::new(workflow),
        listings: Listings::default(),
        ..run.branch(path, budget)
    };
    nested.sources.add_declared(workflow);
    let inner = Scope {
        may_fail: scope.may_fail || !caller.is_step(),
        ticket: scope.ticket.clone(),
        item: if caller.is_step() { scope.item.clone() } else { None },
        ..Scope::new(workflow, &inputs)
    };
    let ended = Box::pin(workflow::run(&mut nested, &inner, task.as_deref())).await;
    run.take_back(nested);

    let Ended { answer, fail_when } = match ended {
        Ok(ended) => ended,
        Err(Stop::ToolFailed(why) | Stop::Rejected(why)) => {
            return Ok(Err(ToolFailure::new(FailureKind::Failed, why)));
        }
        Err(stop) => return Err(stop),
    };
    let cause = match fail_when {
        FailWhen::Passes => {
            return Ok(Ok(Found::new(answer.value, FoundIn::Answer(answer.fault))));
        }
        FailWhen::Holds => Cause::Flagged { answer: &text_of(&answer.value) },
        FailWhen::Undecided => Cause::Undecided,
    };
    ToolFailure::of(&mut run.renderer(scope), cause).await.map(Err)
}
