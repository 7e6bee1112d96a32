//! A workflow that runs as another's tool.

use serde_json::Value;

use super::run::Run;
use super::tools::{Caller, Failure, ToolResult};
use crate::host::Stop;
use crate::text::json::text_of;
use crate::workflow::Workflow;

impl<'a> Run<'a> {
    pub async fn run_nested(
        &mut self,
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
                return Ok(Err(Failure::Arguments("`task` is required".into())));
            }
            Ok(inputs) => inputs,
            Err(problem) => return Ok(Err(Failure::Arguments(problem))),
        };
        let budget = self.budget.lend(&workflow.limits, caller != Caller::Step);
        let mut nested = self.nested(key, workflow, &inputs, budget);
        nested.may_fail = self.may_fail || caller != Caller::Step;
        let ended = Box::pin(nested.whole(task.as_deref())).await;
        self.servers = std::mem::take(&mut nested.servers);
        self.inherit(&mut nested.remains(Ok(Value::Null)));
        match ended {
            Ok(ended) if ended.flagged => Ok(Err(Failure::Failed(format!(
                "its `fail_when` held: {}",
                text_of(&ended.answer)
            )))),
            Ok(ended) => Ok(Ok(ended.answer)),
            Err(Stop::ToolFailed(why) | Stop::Rejected(why)) => Ok(Err(Failure::Failed(why))),
            Err(stop) => Err(stop),
        }
    }
}
