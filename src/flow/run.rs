//! The state of a run, or of one branch of it, and its ways to the host.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::budget::Budget;
use super::offer::Listing;
use super::server::Learnt;
use super::state::Change;
use crate::host::{Done, Effect, EffectId, Event, Host, Output, Question, Stop};
use crate::workflow::{Prompts, Speaker, TemplateContext, Workflow};

pub(super) struct Run<'a> {
    host: &'a dyn Host,
    pub workflow: &'a Workflow,
    /// The path of the current step, which starts every effect's id.
    pub scope: String,
    pub task: Arc<str>,
    /// What every template sees here.
    pub names: TemplateContext,
    /// A Magentic flow's own prompts, while it runs.
    pub flow_prompts: Option<&'a Prompts>,
    pub state: Arc<Map<String, Value>>,
    /// Each step's latest answer, as templates see it.
    pub steps: Arc<BTreeMap<String, Arc<Value>>>,
    /// What has been learnt about each model's server, by the model's number.
    pub servers: BTreeMap<usize, Learnt>,
    pub listings: BTreeMap<String, Listing>,
    /// Something further out goes on if this part fails, so a failure is a result, not a `Stop`.
    pub may_fail: bool,
    pub budget: Budget,
    pub changes: Vec<Change>,
    pub warnings: IndexSet<String>,
    pub shortfalls: u64,
    /// The latest answer failed its checks.
    pub answer_is_faulty: bool,
    times_asked: BTreeMap<String, u64>,
}

impl<'a> Run<'a> {
    pub fn new(host: &'a dyn Host, workflow: &'a Workflow, inputs: &Map<String, Value>) -> Self {
        let initial = workflow
            .state
            .iter()
            .map(|(name, schema)| (name.clone(), schema.default().cloned().into()));
        let state: Map<String, Value> = initial.collect();
        let ids = workflow
            .flow
            .steps()
            .iter()
            .flat_map(|step| step.with_inner())
            .filter_map(|step| step.id.clone());
        let steps: BTreeMap<_, _> = ids.map(|id| (id, Arc::new(json!({"answer": null})))).collect();
        let unset = ["task", "item", "index", "iteration"]
            .into_iter()
            .fold(TemplateContext::default(), |names, name| names.with(name, ()));
        Self {
            host,
            workflow,
            scope: String::new(),
            task: "".into(),
            names: unset.with("inputs", inputs).with("state", &state).with("steps", &steps),
            flow_prompts: None,
            state: Arc::new(state),
            steps: Arc::new(steps),
            servers: BTreeMap::new(),
            listings: BTreeMap::new(),
            may_fail: false,
            budget: Budget::new(&workflow.limits),
            changes: Vec::new(),
            warnings: IndexSet::new(),
            shortfalls: 0,
            answer_is_faulty: false,
            times_asked: BTreeMap::new(),
        }
    }

    /// A run that starts from all that this one knows, and shares nothing with it.
    pub fn branch(&self, scope: String, budget: Budget) -> Self {
        Self {
            scope,
            budget,
            task: self.task.clone(),
            names: self.names.clone(),
            state: self.state.clone(),
            steps: self.steps.clone(),
            servers: self.servers.clone(),
            listings: self.listings.clone(),
            changes: Vec::new(),
            warnings: IndexSet::new(),
            shortfalls: 0,
            answer_is_faulty: false,
            times_asked: BTreeMap::new(),
            ..*self
        }
    }

    /// A run of another workflow, in a scope that no step's id can spell.
    pub fn nested(
        &mut self,
        name: &str,
        workflow: &'a Workflow,
        inputs: &Map<String, Value>,
        budget: Budget,
    ) -> Self {
        Self {
            scope: self.fresh_scope(self.within(&format!("{name}()"))),
            budget,
            servers: self.servers.clone(),
            ..Self::new(self.host, workflow, inputs)
        }
    }

    pub fn within(&self, name: &str) -> String {
        if self.scope.is_empty() { name.to_owned() } else { format!("{}/{name}", self.scope) }
    }

    /// Branches count their effects from 1, so a scope that is entered again gets a suffix.
    pub fn fresh_scope(&mut self, scope: String) -> String {
        match self.count(format!("{scope}~")) {
            1 => scope,
            time => format!("{scope}~{time}"),
        }
    }

    fn count(&mut self, path: String) -> u64 {
        let times = self.times_asked.entry(path).or_default();
        *times += 1;
        *times
    }

    pub fn set_task(&mut self, task: &str) {
        self.task = task.trim_end().into();
        self.names.set("task", &self.task);
    }

    /// The loader has checked every name that a flow can ask for.
    pub fn speaker(&self, name: &str) -> &'a Speaker {
        &self.workflow.agents[name]
    }

    pub fn emit(&self, event: Event) {
        self.host.emit(&self.scope, event);
    }

    pub fn overrule(&self, what: impl Into<String>, why: impl Into<String>) {
        self.emit(Event::Overruled { what: what.into(), why: why.into() });
    }

    pub fn warn(&mut self, message: String) {
        if self.warnings.insert(message.clone()) {
            self.emit(Event::Warning { message });
        }
    }

    /// Warns, and makes the exit code 3.
    pub fn fall_short(&mut self, message: String) {
        self.shortfalls += 1;
        self.warn(if self.scope.is_empty() {
            message
        } else {
            format!("{}: {message}", self.scope)
        });
    }

    pub fn has_fallen_short(&self) -> bool {
        self.shortfalls > 0
    }

    /// `what` names who asks and for what, as in `Manager/chat`.
    pub async fn perform(&mut self, what: &str, effect: &Effect) -> Result<Done, Stop> {
        let path = self.within(what);
        let id = EffectId(format!("{path}#{}", self.count(path.clone())));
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
}

/// Only an edited journal can answer an effect with another kind's result.
pub(super) fn unexpected(output: &Output) -> Stop {
    let shown = crate::text::cut_middle(&format!("{output:?}"), 200);
    Stop::Invalid(format!(
        "the journal is damaged: a result does not belong to its effect: {shown}"
    ))
}
