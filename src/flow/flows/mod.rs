//! The flows that a workflow can declare.

pub(super) mod agent;
pub(super) mod attach;
pub(super) mod chat;
mod fork;
mod guard;
mod looping;
mod magentic;
mod outage;
mod schedule;
mod steps;
mod tool_step;
pub(super) mod workflow;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::Halt;
use super::answer::Answer;
use super::context::Thread;
use super::run::{Run, Scope};
use crate::workflow::Flow;

/// Boxed, because steps hold flows.
fn run_flow<'f, 'a>(
    run: &'f mut Run<'a>,
    scope: &'f Scope<'a>,
    flow: &'a Flow,
) -> LocalBoxFuture<'f, Result<Answer, Halt>> {
    match flow {
        Flow::Magentic(settings) => {
            magentic::run(run, scope, settings).map(|answer| Ok(answer?)).boxed_local()
        }
        Flow::Loop(settings) => looping::run(run, scope, settings).boxed_local(),
        Flow::Steps(steps) => {
            steps::sequence(run, scope, steps).map(|answer| Ok(answer?)).boxed_local()
        }
        Flow::Agent(name) => async move {
            agent::take_turn(
                run,
                scope,
                scope.speaker(name),
                &mut Thread::default(),
                scope.task.to_string(),
            )
            .await
        }
        .boxed_local(),
    }
}
