//! The deciding part of a run. It does no I/O, reads no clock and spawns nothing: all of that is
//! asked of the [`Host`], so the same results always give the same run.

mod budget;
mod checks;
mod context;
mod magentic;
mod model;
mod run;
mod server;
mod thread;
mod tools;
mod turn;

use serde_json::{Map, Value};

use crate::host::{Event, Host, Outcome, Stop};
use crate::workflow::{Flow, Workflow};
use budget::Limit;
use run::Run;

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

/// `task` is the one given on the command line, and `inputs` are already checked.
pub(crate) async fn run(
    host: &dyn Host,
    workflow: &Workflow,
    task: Option<&str>,
    inputs: &Map<String, Value>,
) -> Outcome {
    let mut run = Run::new(host, workflow, inputs);
    let answer = run.whole(task).await;
    run.into_outcome(answer)
}

impl<'a> Run<'a> {
    async fn whole(&mut self, task: Option<&str>) -> Result<Value, Stop> {
        let workflow = self.workflow;
        let task = match (task, &workflow.task) {
            (None, Some(template)) => self.text(template, &Default::default()).await?,
            (given, _) => given.unwrap_or_default().to_owned(),
        };
        self.set_task(task.trim_end());
        self.emit(Event::Started { workflow: workflow.name.clone(), task: self.task.clone() });
        self.flow(&workflow.flow).await
    }

    async fn flow(&mut self, flow: &'a Flow) -> Result<Value, Stop> {
        match flow {
            Flow::Magentic(settings) => magentic::run(self, settings).await,
        }
    }
}
