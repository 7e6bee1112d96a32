//! The `steps` flow.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indexmap::IndexMap;
use serde_json::Value;

use super::agent::take_turn;
use super::guard::{Guard, failed_answer_in, test_when};
use super::tool_step::{call_as_step, inherited_fault};
use super::{attach, fork, run_flow};
use crate::flow::Halt;
use crate::flow::answer::{Answer, AnswerOrigin, Fault};
use crate::flow::context::Thread;
use crate::flow::run::{Run, Scope, StateChange};
use crate::host::{Event, Stop};
use crate::template::TemplateContext;
use crate::text::json::text_of;
use crate::text::{cut_middle, names};
use crate::workflow::{Step, Template, Tree, Work};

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
            Self::LeftOut(fault) => Answer::new(Value::Null, fault),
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
            Stepped::Ran(_) if matches!(step.work, Work::Set(_)) => last,
            // An error is its own step's, and not that of the steps around it.
            Stepped::Ran(Answer { origin: AnswerOrigin::Failure(_), .. }) => Answer::default(),
            Stepped::Ran(answer) => answer,
            Stepped::LeftOut(fault) => last.with_fault(fault),
        };
        if last.ends_run() {
            break;
        } else if last.fault == Some(Fault::Unguarded) {
            leave_out(run, &steps[position + 1..]);
            break;
        }
    }
    Ok(last)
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
                Stepped::LeftOut(fault) => Answer::new(Value::Null, *fault),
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
    let mut scope = match &step.task {
        Some(task) => {
            match run.renderer(scope).value_if_possible(task, &TemplateContext::default()).await? {
                Some(task) => scope.with_task(&text_of(&task)),
                None => return Ok(Stepped::LeftOut(Some(Fault::Incomplete))),
            }
        }
        None => scope.clone(),
    };
    if let Some(files) = &step.attach {
        scope.pictures = attach::listed(run, &scope, files).await?;
    }
    let scope = &scope;
    let answer = match &step.work {
        Work::Flow(flow) if flow.steps().is_empty() && scope.task.trim().is_empty() => {
            run.fall_short("the step was left out, because its task is empty".into());
            Ok(Answer::missing(Fault::Incomplete))
        }
        Work::Flow(flow) => run_flow(run, scope, flow).await,
        Work::Tool { name, args } => {
            call_as_step(run, scope, name, args.as_ref(), step.may_fail, inherited).await
        }
        Work::Route(name) => route(run, scope, name).await,
        Work::Set(values) => {
            set_state(run, scope, values).await.map(|()| Answer::default()).map_err(Halt::Stop)
        }
        Work::Stop(answer) => stop(run, scope, answer).await,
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

/// The agent's name may have been written by a model, with its slips.
async fn route<'a>(run: &mut Run<'a>, scope: &Scope<'a>, name: &Template) -> Result<Answer, Halt> {
    let mut renderer = run.renderer(scope);
    if let Some(path) = failed_answer_in(&renderer, name) {
        run.fall_short(format!(
            "the step was left out, because a failed answer left `{path}` in doubt"
        ));
        return Ok(Answer::missing(Fault::Incomplete));
    }
    let written = renderer.text(name, &TemplateContext::default()).await?;
    let known: Vec<_> = scope.workflow.agents.keys().map(String::as_str).collect();
    let Some(name) = names::same(written.trim(), &known) else {
        let (written, known) = (cut_middle(written.trim(), 80), known.join(", "));
        run.fall_short(format!(
            "the step was left out, because `{written}` is none of the agents: {known}"
        ));
        return Ok(Answer::missing(Fault::Failed));
    };
    take_turn(run, scope, scope.speaker(name), &mut Thread::default(), scope.task.to_string()).await
}

/// Every value is worked out from the state as it was before the step.
async fn set_state<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    values: &IndexMap<String, Tree>,
) -> Result<(), Stop> {
    let mut changes = Vec::new();
    for (name, tree) in values {
        let name = name.clone();
        let is_in_doubt = |template| run.store.gravest_fault_read_by(template).is_some();
        changes.push(if tree.templates().into_iter().any(is_in_doubt) {
            StateChange::Missed { name }
        } else {
            StateChange::Set {
                name,
                value: run.renderer(scope).plain(tree, &TemplateContext::default()).await?,
            }
        });
    }
    for change in changes {
        run.change_state(scope, change);
    }
    Ok(())
}

async fn stop<'a>(run: &mut Run<'a>, scope: &Scope<'a>, answer: &Template) -> Result<Answer, Halt> {
    let value = run.renderer(scope).value(answer, &TemplateContext::default()).await?;
    Ok(Answer { value, fault: run.store.gravest_fault_read_by(answer), origin: AnswerOrigin::Stop })
}
