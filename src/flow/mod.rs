//! The deciding part of a run. It does no I/O, reads no clock and spawns nothing: all of that is
//! asked of the [`Host`], so the same results always give the same run.

mod answer;
mod checks;
mod context;
mod examine;
mod flows;
mod model;
mod run;
mod tools;
mod turn;

use serde_json::{Map, Value};

use crate::host::{Host, Outcome, Status, Stop};
use crate::model::EarlierMessage;
use crate::text::json::text_of;
use crate::workflow::Workflow;
pub(crate) use examine::{tools_of, window_of};
use flows::workflow::{Ended, FailWhen};
use run::{Limit, Run, Scope, StateChange};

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

/// What a run is given.
#[derive(Clone, Copy)]
pub(crate) struct Assignment<'a> {
    pub start: Start<'a>,
    pub history: &'a [EarlierMessage],
    /// In place of the defaults.
    pub state: &'a Map<String, Value>,
    /// Already checked.
    pub inputs: &'a Map<String, Value>,
    /// The paths of pictures.
    pub attached: &'a [String],
}

pub(crate) async fn run(
    host: &dyn Host,
    workflow: &Workflow,
    Assignment { start, history, state, inputs, attached }: Assignment<'_>,
) -> Outcome {
    let mut run = Run::new(host, workflow);
    let scope = Scope::new(workflow, inputs).with_history(history);
    run.sources.add_declared(workflow);
    for input in inputs.values() {
        run.sources.add_given(text_of(input));
    }
    for message in history.iter().filter(|message| message.is_by_person()) {
        run.sources.add_given(&message.content);
    }
    for (name, value) in state.iter().filter(|(name, _)| workflow.state.contains_key(*name)) {
        run.change_state(&scope, StateChange::Set { name: name.clone(), value: value.clone() });
    }
    let ended = work(&mut run, &scope, start, attached).await;

    let Run { effects, findings, mut store, .. } = run;
    let outcome = Outcome {
        steps: store.take_steps(workflow),
        state: store.into_state(),
        usage: effects.budget.spent,
        ..Outcome::default()
    };
    match ended {
        Ok(Ended { answer, fail_when }) => {
            let outcome = findings.into_outcome(Outcome { answer: answer.value, ..outcome });
            match fail_when {
                FailWhen::Holds => Outcome { status: Status::Flagged, ..outcome },
                FailWhen::Passes | FailWhen::Undecided => outcome,
            }
        }
        Err(stop) => findings.into_outcome(outcome).stopped(stop),
    }
}

async fn work<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    start: Start<'_>,
    attached: &[String],
) -> Result<Ended, Stop> {
    let scope = &match flows::attach::read(&mut run.effects, scope, attached).await {
        Err(Stop::ToolFailed(why)) => return Err(Stop::Invalid(why)),
        pictures => scope.with_pictures(pictures?),
    };
    match start {
        Start::Task(task) => {
            run.sources.add_given(task.unwrap_or_default());
            flows::workflow::run(run, scope, task).await
        }
        Start::Chat => flows::chat::run(run, scope).await.map(|()| Ended::default()),
    }
}
