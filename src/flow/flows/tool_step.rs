//! A step that calls a tool, with no model.

use serde_json::{Map, Value};

use crate::flow::Halt;
use crate::flow::answer::{Answer, AnswerOrigin, Fault};
use crate::flow::context::rules::after_step;
use crate::flow::run::{Limit, Run, Scope, StateStore};
use crate::flow::tools::{Caller, FoundIn, call_tool, offer_one};
use crate::host::Stop;
use crate::template::TemplateContext;
use crate::workflow::{Step, Template, ToolKind, Tree, Work};

/// A tool only passes on what it is given, so what it makes of a failed answer is in doubt too.
/// An agent may mend a failed answer, and its own has been checked.
pub(super) fn inherited_fault(store: &StateStore, scope: &Scope<'_>, step: &Step) -> Option<Fault> {
    let Work::Tool { name, args } = &step.work else { return None };
    let own = scope.workflow.tools.get(name).into_iter().flat_map(|tool| tool.kind.templates());
    let templates = args.iter().flat_map(Tree::templates).chain(&step.task).chain(own);
    let mut templates: Vec<_> = templates.collect();
    if may_act(scope, name) {
        templates.extend(handed_down(scope, step, &templates));
    }
    templates.into_iter().filter_map(|template| store.gravest_fault_read_by(template)).max()
}

/// What the `task` and the `item` that `readers` read were made from, in `step` or around it.
fn handed_down<'a>(scope: &Scope<'a>, step: &Step, readers: &[&Template]) -> Vec<&'a Template> {
    let steps = scope.workflow.flow.steps().iter().flat_map(Step::with_inner);
    let around: Vec<_> = steps
        .filter(|outer| outer.with_inner().iter().any(|inner| std::ptr::eq(*inner, step)))
        .collect();
    let mut found = Vec::new();
    for outer in around.into_iter().rev() {
        let is_read =
            |name, found: &[&Template]| readers.iter().chain(found).any(|it| it.reads(name));
        if is_read("task", &found) {
            found.extend(&outer.task);
        }
        if is_read("item", &found) {
            found.extend(outer.each.iter().flat_map(Tree::templates));
        }
    }
    found
}

/// Whether a call may save or send what it is given. An agent that is called may mend it instead.
fn may_act(scope: &Scope<'_>, name: &str) -> bool {
    match scope.workflow.tools.get(name) {
        Some(tool) => tool.may_act(),
        None => scope.workflow.agent_as_tool(name).is_none(),
    }
}

pub(super) async fn call_as_step<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    name: &str,
    args: Option<&Tree>,
    may_fail: bool,
    inherited: Option<Fault>,
) -> Result<Answer, Halt> {
    let kind = scope.workflow.tools.get(name).map(|tool| &tool.kind);
    if inherited >= Some(Fault::Failed) && may_act(scope, name) {
        let message =
            format!("the step was left out, because it would give `{name}` a failed answer");
        run.fall_short(message);
        return Ok(Answer::missing(Fault::Incomplete));
    }
    let is_in_doubt = inherited.is_some()
        && matches!(kind, Some(ToolKind::Action(action)) if action.changes_files());
    let takes_time = kind.is_none_or(|kind| matches!(kind, ToolKind::Action(_)));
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
    let scope = &if may_fail || is_in_doubt {
        Scope { may_fail: true, is_in_doubt, item: None, ..scope.clone() }
    } else {
        scope.clone()
    };
    let used = call_tool(run, scope, Caller::Step, &tool, args).await?;
    let found = match used.result {
        Ok(found) => found,
        Err(failure) if may_fail => {
            let origin = AnswerOrigin::Failure(failure.message.into());
            return Ok(Answer { origin, ..Answer::default() });
        }
        Err(failure) if is_in_doubt => {
            run.fall_short(format!("the step was left out: {}", failure.message));
            return Ok(Answer::missing(Fault::Incomplete));
        }
        Err(failure) => return Err(Stop::tool_failed(name, &failure.message).into()),
    };
    after_step(run, scope, name, &used.args, &found.value).await?;
    let fault = if let FoundIn::Answer(fault) = found.from { fault } else { None };
    Ok(Answer::new(found.value, fault.min(Some(Fault::Incomplete))))
}
