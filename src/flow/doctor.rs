//! Trying what each of a workflow's models can do, with one small call for each ability.

use serde_json::{Map, Value, json};

use super::Halt;
use super::budget::Spending;
use super::model::{Ask, Wants};
use super::run::Run;
use crate::host::{Host, Purpose, Status, Stop};
use crate::model::{Entry, Priority, Reply, ReplySchema, ToolChoice, ToolSpec};
use crate::text::json;
use crate::workflow::{Agent, Workflow};

/// A Magentic team's history outgrows less than this.
const COMFORTABLE_WINDOW: u64 = 8192;

pub(crate) struct Finding {
    /// `Answered` if all is well, `Incomplete` if a run would suffer, and else why none can work.
    pub status: Status,
    pub text: String,
}

/// `agent` stands for its model. Each finding is told as soon as it is known.
pub(crate) async fn examine(
    host: &dyn Host,
    workflow: &Workflow,
    agent: &Agent,
    mut tell: impl FnMut(Finding),
) -> Result<(), Stop> {
    let mut run = Run::new(host, workflow, &Map::new());
    let mut judge = |verdict: Result<String, String>| match verdict {
        Ok(text) => tell(Finding { status: Status::Answered, text }),
        Err(text) => tell(Finding { status: Status::Incomplete, text }),
    };
    let hello = run
        .try_once(agent, include_str!("../../templates/doctor/reply.txt"), Wants::Words)
        .await??;
    judge(Ok("the server is there".into()));
    judge(match std::mem::take(&mut run.warnings).into_iter().collect::<Vec<_>>().join("\n") {
        _ if hello.text.is_empty() => {
            Err("the model's reply is empty; raise `max_tokens`, or load another model".into())
        }
        warnings if warnings.is_empty() => Ok("the model is loaded, and answers".into()),
        warnings => Err(warnings),
    });

    run.probe(&agent.models[0]).await?;
    judge(match run.learnt(&agent.models[0]).window {
        Some(window @ COMFORTABLE_WINDOW..) => Ok(format!("its window is {window} tokens")),
        Some(window) => Err(format!(
            "its window is only {window} tokens; load it with {COMFORTABLE_WINDOW} or more, or histories will be shortened"
        )),
        None if agent.models[0].endpoint.is_hosted() => {
            Ok("its window is not published; set `context_length` to have requests fitted to it"
                .into())
        }
        None => Err("the server does not say how large its window is; set `context_length`".into()),
    });

    let object = |name: &str, kind: &str| json!({"type": "object", "properties": {name: {"type": kind}}, "required": [name], "additionalProperties": false});
    let tools = Wants::Tools(
        vec![ToolSpec::new("get_time", None, Some(&object("city", "string")))],
        ToolChoice::Auto,
    );
    judge(match run.try_once(agent, include_str!("../../templates/doctor/tool.txt"), tools).await? {
        Ok(reply) if reply.calls.iter().any(|call| call.name == "get_time" && call.arguments.is_ok()) => Ok("it calls tools".into()),
        Ok(_) => Err("it did not call a tool when told to; use a model trained for tools, or list the tools under `facts`, which makes runner call them".into()),
        Err(refusal) => Err(format!("tools do not work: {refusal}")),
    });

    let schema = Wants::Json {
        schema: ReplySchema { name: "reply".into(), schema: object("wet", "boolean") },
        explained: true,
    };
    let fits = |reply: &Reply| {
        json::whole(reply.json_text()).is_some_and(|value| matches!(value["wet"], Value::Bool(_)))
    };
    judge(match run.try_once(agent, include_str!("../../templates/doctor/schema.txt"), schema).await? {
        _ if !agent.models[0].structured_output => Ok("schemas go in the prompt, as `structured_output` says".into()),
        Ok(reply) if fits(&reply) => Ok("it keeps to a schema".into()),
        _ => Err("the server does not enforce a schema; set `structured_output: false`, which puts schemas in the prompt".into()),
    });
    Ok(())
}

impl Run<'_> {
    /// The inner error is the server's own failure.
    async fn try_once(
        &mut self,
        agent: &Agent,
        prompt: &str,
        wants: Wants,
    ) -> Result<Result<Reply, Stop>, Stop> {
        let entries = vec![Entry::user(prompt.trim(), Priority::Essential)];
        self.budget = super::budget::Budget::new(&Default::default());
        match self
            .call_model(Ask {
                agent,
                purpose: Purpose::Turn,
                spending: Spending::Answer,
                entries,
                wants,
            })
            .await
        {
            Ok(reply) => Ok(Ok(reply)),
            Err(Halt::Stop(stop @ Stop::Server(_))) => Ok(Err(stop)),
            Err(Halt::Stop(stop)) => Err(stop),
            Err(Halt::Limit(limit)) => Err(Stop::Local(format!("the trial reached {limit}"))),
        }
    }
}
