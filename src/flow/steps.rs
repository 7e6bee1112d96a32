//! The `steps` flow.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::{Map, Value, json};

use super::Halt;
use super::budget::Limit;
use super::run::Run;
use super::tools::Caller;
use crate::host::{Event, Stop};
use crate::text::json::text_of;
use crate::workflow::{Step, TemplateContext, ToolKind, Tree, Work};

impl<'a> Run<'a> {
    /// The last step that ran gives the answer.
    pub async fn sequence(&mut self, steps: &'a [Step]) -> Result<Value, Halt> {
        let mut last = Value::Null;
        for step in steps {
            let scope = step.id.as_ref().map_or_else(|| self.scope.clone(), |id| self.within(id));
            let outer = std::mem::replace(&mut self.scope, scope);
            let answer = self.step(step).await;
            self.scope = outer;
            last = answer?.unwrap_or(last);
        }
        Ok(last)
    }

    /// Runs a step in the current scope. `None` if it did not run.
    pub fn step<'f>(
        &'f mut self,
        step: &'a Step,
    ) -> LocalBoxFuture<'f, Result<Option<Value>, Stop>> {
        async move {
            let answer = if self
                .allows(
                    step.when.as_ref().filter(|_| !step.filters_items()),
                    &TemplateContext::default(),
                )
                .await?
            {
                step.id.iter().for_each(|id| self.emit(Event::Step { id: id.clone() }));
                match &step.each {
                    Some(items) => Some(self.each(step, items).await?),
                    None => self.work(step).await?,
                }
            } else {
                step.id.iter().for_each(|id| self.emit(Event::StepSkipped { id: id.clone() }));
                None
            };
            if let Some(id) = &step.id {
                self.set_step(id, json!({"answer": answer}));
            }
            Ok(answer)
        }
        .boxed_local()
    }

    pub fn set_step(&mut self, id: &str, result: Value) {
        self.names.set_member("steps", id, &result);
        Arc::make_mut(&mut self.steps).insert(id.to_owned(), Arc::new(result));
    }

    /// The step's work, once, under its own task. `None` if a limit left no room for it.
    pub async fn work(&mut self, step: &'a Step) -> Result<Option<Value>, Stop> {
        let outer = (self.task.clone(), self.names.clone());
        if let Some(task) = &step.task {
            let Some(task) = self.value_after_answers(task, &TemplateContext::default()).await?
            else {
                return Ok(None);
            };
            self.set_task(&text_of(&task));
        }
        let answer = match &step.work {
            Work::Flow(flow) if flow.steps().is_empty() && self.task.trim().is_empty() => {
                self.fall_short("the step was left out, because its task is empty".into());
                Ok(Value::Null)
            }
            Work::Flow(flow) => self.flow(flow).await,
            Work::Tool { name, .. }
                if self.budget.time_for_tool(true).is_zero() && self.takes_time(name) =>
            {
                Err(Halt::Limit(Limit::Time))
            }
            Work::Tool { name, args } => {
                self.tool_step(name, args.as_ref()).await.map_err(Halt::Stop)
            }
            Work::Parallel(steps) => self
                .parallel(steps, step.each.is_none().then_some(step.jobs))
                .await
                .map_err(Halt::Stop),
        };
        self.task = outer.0;
        self.names.restore(&outer.1, &["task"]);
        self.within_limits(answer)
    }

    fn takes_time(&self, tool: &str) -> bool {
        self.workflow.tools.get(tool).is_none_or(|tool| matches!(tool.kind, ToolKind::Action(_)))
    }

    async fn tool_step(&mut self, name: &str, args: Option<&Tree>) -> Result<Value, Stop> {
        let failed = |why: &str| Stop::tool_failed(name, why);
        let args = match args {
            Some(args) => self.plain(args, &TemplateContext::default()).await?,
            None => Map::new().into(),
        };
        let Value::Object(args) = args else {
            return Err(failed("the step's `args` must be a map"));
        };
        let tool = self
            .offer(&[name.to_owned()])
            .await?
            .pop()
            .ok_or_else(|| failed("there is no such tool"))?;
        let used = self.use_tool(Caller::Step, &tool, args).await?;
        used.result.map_err(|failure| failed(failure.message()))
    }
}
