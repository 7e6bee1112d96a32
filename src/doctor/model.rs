//! Trying what a model can do, with a small real run for each ability.

use std::sync::Arc;

use serde_json::Map;

use super::Finding;
use crate::flow::{self, Assignment, Start};
use crate::host::{Host, Outcome, Status, Stop};
use crate::workflow::{self, Model, Speaker, ToolCalls, Workflow};

/// A Magentic team's history outgrows less than this.
const COMFORTABLE_WINDOW: u64 = 8192;

/// Each finding is told as soon as it is known. The error is why the model cannot be tried at all.
pub(crate) async fn examine_model(
    host: &dyn Host,
    model: &Model,
    mut tell: impl FnMut(Finding),
) -> Result<(), Stop> {
    let trials = trials_on(model, model.tool_calls)?;
    let hello = try_out(host, &trials, "reply").await?;
    if let Some(stop) = hello.stop {
        return Err(stop);
    }
    tell(Finding::good("the server is there"));
    tell(if hello.answer.is_null() {
        Finding::weak("the model's reply is empty; raise `max_tokens`, or load another model")
    } else if hello.warnings.is_empty() {
        Finding::good("the model is loaded, and answers")
    } else {
        Finding::weak(hello.warnings.join("\n"))
    });
    tell(judge_window(model, flow::window_of(host, &trials, model).await?));
    tell(judge_calls(host, model).await?);
    tell(match try_out(host, &trials, "schema").await?.status {
        Status::Answered => Finding::good("it keeps to a schema"),
        _ if model.structured_output => Finding::weak(
            "it does not keep to a schema; try `structured_output: false`, which puts schemas in the prompt alone",
        ),
        _ => Finding::weak(
            "it does not keep to a schema that is in the prompt alone; use a server that enforces one",
        ),
    });
    Ok(())
}

fn judge_window(model: &Model, window: Option<u64>) -> Finding {
    match window {
        Some(window @ COMFORTABLE_WINDOW..) => {
            Finding::good(format!("its window is {window} tokens"))
        }
        Some(window) => Finding::weak(format!(
            "its window is only {window} tokens; load it with {COMFORTABLE_WINDOW} or more, or histories will be shortened"
        )),
        None if model.endpoint.is_hosted() => Finding::good(
            "its window is not published; set `context_length` to have requests fitted to it",
        ),
        None => {
            Finding::weak("the server does not say how large its window is; set `context_length`")
        }
    }
}

/// A call works if the model makes it, and then answers with its result.
async fn judge_calls(host: &dyn Host, model: &Model) -> Result<Finding, Stop> {
    let round_trip = async |way| try_out(host, &trials_on(model, way)?, "call").await;
    if model.tool_calls != ToolCalls::Schema
        && round_trip(ToolCalls::Native).await?.status == Status::Answered
    {
        return Ok(Finding::good("tool calls work natively: it made one, and used the result"));
    }
    let under_schema = round_trip(ToolCalls::Schema).await?;
    Ok(match (under_schema.status, model.tool_calls) {
        (Status::Answered, ToolCalls::Schema) => {
            Finding::good("tool calls work under a schema: it made one, and used the result")
        }
        (Status::Answered, ToolCalls::Auto) => Finding::good(
            "tool calls work under a schema, and not natively; `tool_calls: schema` saves the native try",
        ),
        (Status::Answered, ToolCalls::Native) => Finding::weak(
            "tool calls work under a schema, and not natively; remove `tool_calls: native`",
        ),
        _ => {
            let why = under_schema.stop.map(|stop| format!("\n{stop}")).unwrap_or_default();
            Finding::weak(format!(
                "it completed no round trip with a tool; use a model that is trained for tools{why}"
            ))
        }
    })
}

/// The trial workflow, with every agent on `model`.
fn trials_on(model: &Model, tool_calls: ToolCalls) -> Result<Workflow, Stop> {
    let mut trials =
        workflow::load_text(include_str!("../../templates/doctor.yaml")).map_err(Stop::Invalid)?;
    for speaker in trials.agents.values_mut() {
        if let Speaker::Local(agent) = speaker {
            agent.models = vec![Arc::new(Model { tool_calls, ..model.clone() })];
        }
    }
    Ok(trials)
}

/// A server's failure is part of the outcome. Any other stop ends the examination.
async fn try_out(host: &dyn Host, trials: &Workflow, trial: &str) -> Result<Outcome, Stop> {
    let inputs = Map::from_iter([("trial".to_owned(), trial.into())]);
    let assignment = Assignment {
        start: Start::Task(None),
        history: &[],
        state: &Default::default(),
        inputs: &inputs,
        attached: &[],
    };
    match flow::run(host, trials, assignment).await {
        Outcome { stop: Some(stop), status, .. } if status != Status::ServerFailed => Err(stop),
        outcome => Ok(outcome),
    }
}
