//! A whole workflow: its task, its flow, its `answer` and its `fail_when`.

use futures::FutureExt;
use serde_json::Value;

use super::agent::take_turn;
use super::{attach, run_flow};
use crate::flow::Halt;
use crate::flow::answer::{Answer, Fault};
use crate::flow::context::Thread;
use crate::flow::run::{Renderer, Run, Scope};
use crate::host::{Event, Stop};
use crate::template::TemplateContext;
use crate::workflow::{Flow, Template, Tree};

#[derive(Default)]
pub(in crate::flow) struct Ended {
    pub answer: Answer,
    pub fail_when: FailWhen,
}

#[derive(Default)]
pub(in crate::flow) enum FailWhen {
    #[default]
    Passes,
    Holds,
    /// It reads a failed answer, so that it does not hold proves nothing.
    Undecided,
}

/// Without a `task`, the workflow's own is used.
pub(in crate::flow) async fn run<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    task: Option<&str>,
) -> Result<Ended, Stop> {
    let workflow = scope.workflow;
    let task = match task {
        Some(task) => task.to_owned(),
        None => run
            .renderer(scope)
            .optional_text(workflow.task.as_ref(), &TemplateContext::default())
            .await?
            .unwrap_or_default(),
    };
    let scope = &scope.with_task(&task);
    run.effects
        .emit(Event::Started { workflow: workflow.name.clone(), task: scope.task.to_string() });
    let scope = &with_own_pictures(run, scope).await?;
    let answer = answer_on(run, scope, &mut Thread::after(&scope.history), &scope.task).await;
    let answer = run.within_limits(answer)?.unwrap_or(Answer::missing(Fault::Incomplete));
    let answer = shape(&mut run.renderer(scope), answer).await?;
    let fail_when = match &workflow.fail_when {
        Some(condition) => test_fail_when(&mut run.renderer(scope), condition, &answer).await?,
        None => FailWhen::Passes,
    };
    Ok(Ended { answer, fail_when })
}

/// Runs the workflow's flow. A lone agent hears `message` on `thread`, which holds the history.
pub(super) async fn answer_on<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    thread: &mut Thread,
    message: &str,
) -> Result<Answer, Halt> {
    match &scope.workflow.flow {
        Flow::Agent(name) => {
            take_turn(run, scope, scope.speaker(name), thread, message.to_owned())
                .boxed_local()
                .await
        }
        flow @ (Flow::Magentic(_) | Flow::Loop(_) | Flow::Steps(_)) => {
            run_flow(run, scope, flow).await
        }
    }
}

/// The workflow's pictures go before those that were given.
pub(super) async fn with_own_pictures<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
) -> Result<Scope<'a>, Stop> {
    let own = attach::listed(run, scope, &scope.workflow.attach).await?;
    Ok(scope.with_pictures([own, scope.pictures.clone()].concat()))
}

/// The workflow's `answer`, made from the flow's.
pub(super) async fn shape(renderer: &mut Renderer<'_, '_>, answer: Answer) -> Result<Answer, Stop> {
    let (Some(tree), false) = (&renderer.scope.workflow.answer, answer.ends_run()) else {
        return Ok(answer);
    };
    let names = &TemplateContext::of("answer", &answer.value);
    let shaped = match tree {
        Tree::Leaf(template) => renderer.value_if_possible(template, names).await?,
        _ => Some(fields_of(renderer, tree, names).await?),
    };
    let templates = tree.templates().into_iter();
    let inherited = templates.filter_map(|it| renderer.store.gravest_fault_read_by(it)).max();
    Ok(Answer { value: shaped.unwrap_or(answer.value), ..answer }.with_fault(inherited))
}

/// A field that a failed reply left nothing to make from is null.
async fn fields_of(
    renderer: &mut Renderer<'_, '_>,
    tree: &Tree,
    names: &TemplateContext,
) -> Result<Value, Stop> {
    let inner: Vec<_> = match tree {
        Tree::Leaf(template) => {
            return Ok(renderer.value_if_possible(template, names).await?.into());
        }
        Tree::Sealed(_) => return renderer.plain(tree, names).await,
        Tree::List(items) => items.iter().collect(),
        Tree::Map(fields) => fields.values().collect(),
    };
    let mut values = Vec::new();
    for tree in inner {
        values.push(Box::pin(fields_of(renderer, tree, names)).await?);
    }
    Ok(match tree {
        Tree::Map(fields) => fields.keys().zip(values).collect(),
        _ => values.into(),
    })
}

async fn test_fail_when(
    renderer: &mut Renderer<'_, '_>,
    condition: &Template,
    answer: &Answer,
) -> Result<FailWhen, Stop> {
    let names = TemplateContext::of("answer", &answer.value);
    // With an answer in hand, a condition that cannot be worked out is the workflow's mistake.
    let verdict = if answer.value.is_null() {
        renderer.value_if_possible(condition, &names).await?
    } else {
        Some(renderer.value(condition, &names).await?)
    };
    if verdict.as_ref().is_some_and(Template::is_true) {
        renderer
            .findings
            .warn(renderer.effects, format!("`fail_when` holds: {}", condition.source()));
        return Ok(FailWhen::Holds);
    }
    let reads_a_fault = (condition.reads("answer") && answer.fault.is_some())
        || renderer.store.gravest_fault_read_by(condition).is_some();
    let is_undecided = reads_a_fault || verdict.is_none();
    Ok(if is_undecided { FailWhen::Undecided } else { FailWhen::Passes })
}
