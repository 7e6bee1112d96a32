//! The state of a run, and its ways to the host: effects, events and templates.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::budget::Budget;
use super::server::Learnt;
use crate::chat::json::text_of;
use crate::host::{Done, Effect, EffectId, Event, Host, Outcome, Output, Question, Status, Stop};
use crate::workflow::{Agent, Names, Prompt, Prompts, Template, Workflow};

pub(super) struct Run<'a> {
    host: &'a dyn Host,
    pub workflow: &'a Workflow,
    /// The path of the current step, which starts every effect's id.
    pub scope: String,
    pub task: String,
    /// What every template sees here.
    pub names: Names,
    /// A Magentic flow's own prompts, while it runs.
    pub flow_prompts: Option<&'a Prompts>,
    pub budget: Budget,
    /// What has been learnt about each model's server.
    pub servers: BTreeMap<String, Learnt>,
    times_asked: BTreeMap<String, u64>,
    warnings: Vec<String>,
    fell_short: bool,
}

impl<'a> Run<'a> {
    pub fn new(host: &'a dyn Host, workflow: &'a Workflow, inputs: &Map<String, Value>) -> Self {
        let names = Names::of("inputs", inputs).with("task", ());
        Self {
            host,
            workflow,
            scope: String::new(),
            task: String::new(),
            names: names.with("state", Map::new()).with("steps", Map::new()),
            flow_prompts: None,
            budget: Budget::new(&workflow.limits),
            servers: BTreeMap::new(),
            times_asked: BTreeMap::new(),
            warnings: Vec::new(),
            fell_short: false,
        }
    }

    pub fn set_task(&mut self, task: &str) {
        self.task = task.to_owned();
        self.names.set("task", task);
    }

    /// The loader has checked every name that a flow can ask for.
    pub fn agent(&self, name: &str) -> &'a Agent {
        &self.workflow.agents[name]
    }

    pub fn emit(&self, event: Event) {
        self.host.emit(&self.scope, event);
    }

    pub fn overrule(&self, what: impl Into<String>, why: impl Into<String>) {
        self.emit(Event::Overruled { what: what.into(), why: why.into() });
    }

    pub fn warn(&mut self, message: String) {
        if !self.warnings.contains(&message) {
            self.emit(Event::Warning { message: message.clone() });
            self.warnings.push(message);
        }
    }

    /// Warns, and makes the exit code 3.
    pub fn fall_short(&mut self, message: String) {
        self.fell_short = true;
        self.warn(message);
    }

    /// `what` names who asks and for what, as in `Manager/chat`.
    pub async fn perform(&mut self, what: &str, effect: &Effect) -> Result<Done, Stop> {
        let path =
            if self.scope.is_empty() { what.to_owned() } else { format!("{}/{what}", self.scope) };
        let times = self.times_asked.entry(path.clone()).or_default();
        *times += 1;
        let id = EffectId(format!("{path}#{times}"));
        let done = self.host.perform(&id, effect).await?;
        self.budget.spend_time(done.took);
        Ok(done)
    }

    pub async fn ask(&mut self, who: &str, question: Question) -> Result<String, Stop> {
        match self.perform(&format!("{who}/question"), &Effect::Question(question)).await?.output {
            Output::Answer(answer) => Ok(answer.text),
            other => Err(unexpected(&other)),
        }
    }

    pub async fn value(&mut self, template: &Template, extra: &Names) -> Result<Value, Stop> {
        let mut names = self.names.and(extra);
        if template.needs_moment() {
            names = match self.perform("moment", &Effect::Moment).await?.output {
                Output::Moment(moment) => names.at_moment(&moment.time, moment.seed),
                other => return Err(unexpected(&other)),
            };
        }
        template.render(&names).map_err(Stop::Invalid)
    }

    pub async fn text(&mut self, template: &Template, extra: &Names) -> Result<String, Stop> {
        Ok(text_of(&self.value(template, extra).await?))
    }

    pub async fn holds(&mut self, condition: &Template, extra: &Names) -> Result<bool, Stop> {
        Ok(Template::is_true(&self.value(condition, extra).await?))
    }

    pub async fn prompt(&mut self, prompt: Prompt, extra: &Names) -> Result<String, Stop> {
        let replaced = self.flow_prompts.and_then(|prompts| prompts.get(prompt));
        let Some(template) = replaced.or(self.workflow.prompts.get(prompt)) else {
            return Ok(String::new());
        };
        Ok(self.text(template, extra).await?.trim().to_owned())
    }

    pub fn into_outcome(self, answer: Result<Value, Stop>) -> Outcome {
        let outcome = Outcome {
            status: if self.fell_short { Status::Incomplete } else { Status::Answered },
            warnings: self.warnings,
            usage: self.budget.spent,
            ..Outcome::default()
        };
        match answer {
            Ok(answer) => Outcome { answer, ..outcome },
            Err(stop) => outcome.stopped(stop),
        }
    }
}

/// Only an edited journal can answer an effect with another kind's result.
pub(super) fn unexpected(output: &Output) -> Stop {
    let shown = crate::chat::cut_middle(&format!("{output:?}"), 200);
    Stop::Invalid(format!(
        "the journal is damaged: a result does not belong to its effect: {shown}"
    ))
}
