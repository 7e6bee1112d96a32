//! The `steps` flow.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::{Map, Value};

use super::guard::{Guard, test_when};
use super::{fork, run_flow};
use crate::flow::Halt;
use crate::flow::answer::{Answer, Fault};
use crate::flow::behaviour::Change;
use crate::flow::run::{Limit, Run, Scope, Store};
use crate::flow::tools::{Caller, FoundIn, call_tool, offer_one};
use crate::host::{Event, Stop};
use crate::template::TemplateContext;
use crate::text::json::text_of;
use crate::workflow::{Step, ToolKind, Tree, Work};

/// What came of a step.
pub(super) enum Stepped {
    Ran(Answer),
    /// With the fault that kept it from running, if it was meant to run.
    LeftOut(Option<Fault>),
}

impl Stepped {
    pub fn into_answer(self) -> Answer {
        match self {
            Self::Ran(answer) => answer,
            Self::LeftOut(fault) => Answer { value: Value::Null, fault },
        }
    }
}

/// The last step that ran gives the answer.
pub(super) async fn sequence<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    steps: &'a [Step],
) -> Result<Answer, Stop> {
    let mut last = Answer::default();
    for (position, step) in steps.iter().enumerate() {
        let path =
            step.id.as_ref().map_or_else(|| run.effects.path.clone(), |id| run.effects.path_to(id));
        let outer = std::mem::replace(&mut run.effects.path, path);
        let stepped = run_step(run, scope, step).await;
        run.effects.path = outer;
        last = match stepped? {
            // Earlier, an answer was only ever at fault by the latest turn of an agent.
            Stepped::Ran(answer) if !scope.has(Change::GuardsFailClosed) && !takes_turns(step) => {
                Answer { fault: last.fault, ..answer }
            }
            Stepped::Ran(answer) => answer,
            Stepped::LeftOut(fault) => last.with_fault(fault),
        };
        if last.fault == Some(Fault::Unguarded) {
            leave_out(run, &steps[position + 1..]);
            break;
        }
    }
    Ok(last)
}

fn takes_turns(step: &Step) -> bool {
    step.each.is_none() && matches!(step.work, Work::Flow(_))
}

fn leave_out(run: &mut Run<'_>, steps: &[Step]) {
    if !steps.is_empty() {
        let message =
            "the later steps were left out, because a loop's `until` last read a failed answer";
        run.findings.warn_here(&run.effects, message.into());
    }
    for id in steps.iter().filter_map(|step| step.id.as_ref()) {
        run.effects.emit(Event::StepSkipped { id: id.clone() });
        run.store.set_step(id, Answer::missing(Fault::Incomplete).into());
    }
}

/// Runs a step under the current path, and keeps its answer. Boxed, because steps hold steps.
pub(super) fn run_step<'f, 'a>(
    run: &'f mut Run<'a>,
    scope: &'f Scope<'a>,
    step: &'a Step,
) -> LocalBoxFuture<'f, Result<Stepped, Stop>> {
    async move {
        let when = if step.filters_items() { None } else { step.when.as_ref() };
        let guard = test_when(&mut run.renderer(scope), when).await?;
        if let Some(id) = step.id.clone() {
            run.effects.emit(if guard == Guard::Open {
                Event::Step { id }
            } else {
                Event::StepSkipped { id }
            });
        }
        let stepped = match (guard, &step.each) {
            (Guard::Open, Some(items)) => Stepped::Ran(fork::each(run, scope, step, items).await?),
            (Guard::Open, None) => do_work(run, scope, step).await?,
            (Guard::Shut, _) => Stepped::LeftOut(None),
            (Guard::Undecided, _) => Stepped::LeftOut(Some(Fault::Incomplete)),
        };
        if let Some(id) = &step.id {
            let answer = match &stepped {
                Stepped::Ran(answer) => answer.clone(),
                Stepped::LeftOut(fault) => Answer { value: Value::Null, fault: *fault },
            };
            run.store.set_step(id, answer.into());
        }
        Ok(stepped)
    }
    .boxed_local()
}

/// The step's work, once, under its own task.
pub(super) async fn do_work<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    step: &'a Step,
) -> Result<Stepped, Stop> {
    let inherited = inherited_fault(&run.store, scope, step);
    let scope = &match &step.task {
        Some(task) => {
            match run.renderer(scope).value_if_possible(task, &TemplateContext::default()).await? {
                Some(task) => scope.with_task(&text_of(&task)),
                None => return Ok(Stepped::LeftOut(Some(Fault::Incomplete))),
            }
        }
        None => scope.clone(),
    };
    let answer = match &step.work {
        Work::Flow(flow) if flow.steps().is_empty() && scope.task.trim().is_empty() => {
            run.fall_short("the step was left out, because its task is empty".into());
            Ok(Answer::missing(Fault::Incomplete))
        }
        Work::Flow(flow) => run_flow(run, scope, flow).await,
        Work::Tool { name, args } => call_as_step(run, scope, name, args.as_ref()).await,
        Work::Parallel(steps) => {
            let jobs = if step.each.is_some() { usize::MAX } else { step.jobs };
            fork::parallel(run, scope, steps, jobs).await.map_err(Halt::Stop)
        }
    };
    Ok(match run.within_limits(answer)? {
        Some(answer) => Stepped::Ran(answer.with_fault(inherited)),
        None => Stepped::LeftOut(Some(Fault::Incomplete)),
    })
}

/// A tool only passes on what it is given, so what it makes of a failed answer is in doubt too.
/// An agent may mend a failed answer, and its own has been checked.
fn inherited_fault(store: &Store, scope: &Scope<'_>, step: &Step) -> Option<Fault> {
    let Work::Tool { name, args } = &step.work else { return None };
    let own = scope.workflow.tools.get(name).into_iter().flat_map(|tool| tool.kind.templates());
    let templates = args.iter().flat_map(Tree::templates).chain(&step.task).chain(own);
    templates.filter_map(|template| store.gravest_fault_read_by(template)).max()
}

async fn call_as_step<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    name: &str,
    args: Option<&Tree>,
) -> Result<Answer, Halt> {
    let takes_time =
        scope.workflow.tools.get(name).is_none_or(|tool| matches!(tool.kind, ToolKind::Action(_)));
    if takes_time && run.effects.budget.time_for_tool(true).is_zero() {
        return Err(Halt::Limit(Limit::Time));
    }
    let args = match args {
        Some(args) => run.renderer(scope).plain(args, &TemplateContext::default()).await?,
        None => Map::new().into(),
    };
    let Value::Object(args) = args else {
        return Err(Stop::tool_failed(name, "the step's `args` must be a map").into());
    };
    let tool = offer_one(run, scope, name).await?;
    let used = call_tool(run, scope, Caller::Step, &tool, args).await?;
    let found = used.result.map_err(|failure| Stop::tool_failed(name, &failure.message))?;
    let fault = if let FoundIn::Answer(fault) = found.from { fault } else { None };
    Ok(Answer { value: found.value, fault: fault.min(Some(Fault::Incomplete)) })
}
