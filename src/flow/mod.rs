//! The deciding part of a run. It does no I/O, reads no clock and spawns nothing: all of that is
//! asked of the [`Host`], so the same results always give the same run.

mod actions;
mod agent;
mod budget;
mod checks;
mod context;
mod doctor;
mod fork;
mod looping;
mod magentic;
mod model;
mod nested;
mod offer;
mod remote;
mod render;
mod run;
mod server;
mod state;
mod steps;
mod thread;
mod tools;
mod turn;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::{Map, Value};

use crate::host::{Event, Host, Outcome, Status, Stop};
use crate::workflow::{Flow, Template, TemplateContext, Workflow};
use budget::Limit;
pub(crate) use doctor::{Finding, examine};
use run::Run;
use thread::Thread;

/// Why a piece of work ended early. A limit is caught by whoever can still answer.
#[derive(Debug)]
enum Halt {
    Stop(Stop),
    Limit(Limit),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

/// Where the work comes from.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    /// The task that was given, or else the workflow's own.
    Task(Option<&'a str>),
    /// A person, one message after another.
    Chat,
}

/// What a workflow's run came to.
#[derive(Default)]
struct Ended {
    answer: Value,
    /// `fail_when` held.
    flagged: bool,
}

/// `inputs` are already checked.
pub(crate) async fn run(
    host: &dyn Host,
    workflow: &Workflow,
    start: Start<'_>,
    inputs: &Map<String, Value>,
) -> Outcome {
    let mut run = Run::new(host, workflow, inputs);
    let ended = match start {
        Start::Task(task) => run.whole(task).await,
        Start::Chat => run.chat().await.map(|()| Ended::default()),
    };
    let outcome = Outcome {
        status: if run.has_fallen_short() { Status::Incomplete } else { Status::Answered },
        state: Map::clone(&run.state),
        warnings: run.warnings.into_iter().collect(),
        usage: run.budget.spent,
        ..Outcome::default()
    };
    match ended {
        Ok(Ended { answer, flagged: true }) => {
            Outcome { answer, status: Status::Flagged, ..outcome }
        }
        Ok(Ended { answer, .. }) => Outcome { answer, ..outcome },
        Err(stop) => outcome.stopped(stop),
    }
}

impl<'a> Run<'a> {
    async fn whole(&mut self, task: Option<&str>) -> Result<Ended, Stop> {
        let workflow = self.workflow;
        let own = self
            .optional_text(
                workflow.task.as_ref().filter(|_| task.is_none()),
                &TemplateContext::default(),
            )
            .await?;
        self.set_task(task.or(own.as_deref()).unwrap_or_default());
        self.emit(Event::Started { workflow: workflow.name.clone(), task: self.task.to_string() });
        let answer = self.flow(&workflow.flow).await;
        let answer = self.within_limits(answer)?.unwrap_or_default();
        let answer = self.shape(answer).await?;

        let mut flagged = false;
        if let Some(condition) = &workflow.fail_when {
            let names = TemplateContext::of("answer", &answer);
            // With an answer in hand, a verdict that cannot be reached must not pass for a no.
            let verdict = if answer.is_null() {
                self.value_after_answers(condition, &names).await?
            } else {
                Some(self.value(condition, &names).await?)
            };
            flagged = verdict.is_some_and(|verdict| Template::is_true(&verdict));
            if flagged {
                self.warn(format!("`fail_when` holds: {}", condition.source()));
            }
        }
        Ok(Ended { answer, flagged })
    }

    /// The workflow's `answer`, made from the flow's.
    async fn shape(&mut self, answer: Value) -> Result<Value, Stop> {
        let Some(template) = &self.workflow.answer else { return Ok(answer) };
        Ok(self
            .value_after_answers(template, &TemplateContext::of("answer", &answer))
            .await?
            .unwrap_or(answer))
    }

    fn flow<'f>(&'f mut self, flow: &'a Flow) -> LocalBoxFuture<'f, Result<Value, Halt>> {
        match flow {
            Flow::Magentic(settings) => {
                magentic::run(self, settings).map(|answer| Ok(answer?)).boxed_local()
            }
            Flow::Loop(settings) => self.repeat(settings).boxed_local(),
            Flow::Steps(steps) => self.sequence(steps).boxed_local(),
            Flow::Agent(name) => async move {
                let task = self.task.to_string();
                self.take_turn(self.speaker(name), &mut Thread::default(), task).await
            }
            .boxed_local(),
        }
    }

    /// `None`, with a warning, if a limit left no room for the work.
    fn within_limits<T>(&mut self, result: Result<T, Halt>) -> Result<Option<T>, Stop> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Halt::Stop(stop)) => Err(stop),
            Err(Halt::Limit(limit)) => {
                self.fall_short(format!("the run reached {limit}; raise it under `limits`"));
                Ok(None)
            }
        }
    }
}
