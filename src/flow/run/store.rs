//! What a run keeps for its templates: the `state`, and each step's latest answer.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::{Map, Value, json};

use crate::flow::answer::{Answer, AnswerOrigin, Fault};
use crate::host::Event;
use crate::model::Schema;
use crate::template::TemplateContext;
use crate::workflow::{Step, Template, Workflow};

pub(in crate::flow) struct StateStore {
    state: Rc<Map<String, Value>>,
    /// The state that lacks a change: one that a failed reply should have made, or that was dropped.
    stale: BTreeSet<String>,
    steps: Rc<BTreeMap<String, StepResult>>,
    /// The steps under `may_fail`, which have an `error`.
    fallible: Rc<BTreeSet<String>>,
    /// The state and the steps as templates see them. A batch's answers are too long to convert
    /// for every render.
    names: TemplateContext,
    /// A branch's changes are made again, in the written order, where the branches join.
    changes: Vec<StateChange>,
}

pub(in crate::flow) type StepResult = Rc<Answer>;

#[derive(Clone)]
pub(in crate::flow) enum StateChange {
    Set {
        name: String,
        value: Value,
    },
    Append {
        name: String,
        items: Vec<Value>,
    },
    /// A reply failed, so the change that it should have brought never came.
    Missed {
        name: String,
    },
}

impl StateChange {
    fn name(&self) -> &String {
        match self {
            Self::Set { name, .. } | Self::Append { name, .. } | Self::Missed { name } => name,
        }
    }
}

impl StateStore {
    pub fn new(workflow: &Workflow) -> Self {
        let initial = workflow
            .state
            .iter()
            .map(|(name, schema)| (name.clone(), schema.default().cloned().into()));
        let state: Map<String, Value> = initial.collect();
        let steps = || workflow.flow.steps().iter().flat_map(Step::with_inner);
        let fallible: Rc<BTreeSet<_>> = Rc::new(
            steps().filter(|step| step.may_fail).filter_map(|step| step.id.clone()).collect(),
        );
        let unanswered: BTreeMap<_, _> = workflow
            .step_ids()
            .map(|id| (id, shown(Answer::default(), fallible.contains(id))))
            .collect();
        let names = TemplateContext::of("state", &state).with("steps", unanswered);
        Self {
            state: Rc::new(state),
            stale: BTreeSet::new(),
            steps: Rc::default(),
            fallible,
            names,
            changes: Vec::new(),
        }
    }

    pub fn branch(&self) -> Self {
        let (state, steps) = (self.state.clone(), self.steps.clone());
        Self {
            state,
            stale: self.stale.clone(),
            steps,
            fallible: self.fallible.clone(),
            names: self.names.clone(),
            changes: Vec::new(),
        }
    }

    pub fn names(&self) -> &TemplateContext {
        &self.names
    }

    pub fn into_state(self) -> Map<String, Value> {
        Rc::unwrap_or_clone(self.state)
    }

    /// Each of the workflow's steps as templates see it, whether or not it ran.
    pub fn take_steps(&mut self, workflow: &Workflow) -> Map<String, Value> {
        let mut results = Rc::unwrap_or_clone(std::mem::take(&mut self.steps));
        let step = |id: &str| {
            let answer = results.remove(id).map(Rc::unwrap_or_clone).unwrap_or_default();
            (id.to_owned(), shown(answer, self.fallible.contains(id)))
        };
        workflow.step_ids().map(step).collect()
    }

    pub fn into_changes(self) -> Vec<StateChange> {
        self.changes
    }

    pub fn step(&self, id: &str) -> Option<&StepResult> {
        self.steps.get(id)
    }

    pub fn set_step(&mut self, id: &str, result: StepResult) {
        self.names.set_member("steps", id, shown((*result).clone(), self.fallible.contains(id)));
        Rc::make_mut(&mut self.steps).insert(id.to_owned(), result);
    }

    /// Each faulty step and each stale state that `template` reads, as `steps.ID` or `state.NAME`.
    pub fn faults_read_by(&self, template: &Template) -> Vec<(String, Fault)> {
        let steps = self.steps.iter().filter_map(|(id, result)| Some(("steps", id, result.fault?)));
        let state = self.stale.iter().map(|name| ("state", name, Fault::Incomplete));
        let is_read = |(map, key, _): &(&str, &String, Fault)| {
            // `steps['first-draft']` reads the whole map, as far as the parser can tell.
            let by_subscript =
                template.paths().any(|path| path == *map) && template.source().contains(*key);
            by_subscript || template.reads(&format!("{map}.{key}"))
        };
        steps
            .chain(state)
            .filter(is_read)
            .map(|(map, key, fault)| (format!("{map}.{key}"), fault))
            .collect()
    }

    /// Whether the step at `path`, which is written `steps.ID`, left no answer.
    pub fn is_null(&self, path: &str) -> bool {
        let step = path.strip_prefix("steps.").and_then(|id| self.steps.get(id));
        step.is_some_and(|answer| answer.value.is_null())
    }

    /// What is made from a faulty answer is at fault as well. It does not stop the steps after it.
    pub fn gravest_fault_read_by(&self, template: &Template) -> Option<Fault> {
        self.faults_read_by(template).into_iter().map(|(_, fault)| fault.min(Fault::Failed)).max()
    }

    /// Gives the event that tells of the change, if it changed anything. The error says why it
    /// was dropped.
    pub fn change(
        &mut self,
        workflow: &Workflow,
        change: StateChange,
    ) -> Result<Option<Event>, String> {
        let name = change.name().clone();
        let from = self.apply(&workflow.state[&name], &[&change])?;
        let to = &self.state[&name];
        let event = match change {
            StateChange::Missed { .. } => return Ok(None),
            _ if from == *to => return Ok(None),
            StateChange::Set { .. } => Event::StateSet { name, from, to: to.clone() },
            StateChange::Append { .. } => {
                let kept = from.as_array().map_or(0, Vec::len);
                let items = to.as_array().into_iter().flatten().skip(kept).cloned().collect();
                Event::StateAppended { name, items }
            }
        };
        self.names.set("state", &*self.state);
        Ok(Some(event))
    }

    /// Makes the changes of joined branches, all at once where the result is valid. Says why of each
    /// that was dropped.
    pub fn merge(&mut self, workflow: &Workflow, changes: &[StateChange]) -> Vec<String> {
        let mut warnings = Vec::new();
        for name in changes.iter().map(StateChange::name).collect::<BTreeSet<_>>() {
            let own: Vec<_> = changes.iter().filter(|change| change.name() == name).collect();
            let schema = &workflow.state[name];
            let fits = schema.check(&changed(self.state[name].clone(), &own, schema)).is_ok();
            for group in own.chunks(if fits { own.len() } else { 1 }) {
                warnings.extend(self.apply(schema, group).err());
            }
        }
        self.names.set("state", &*self.state);
        warnings
    }

    /// Makes one or more changes to one name, and gives its former value.
    fn apply(&mut self, schema: &Schema, changes: &[&StateChange]) -> Result<Value, String> {
        let name = changes[0].name();
        let former = self.state[name].clone();
        let mut value = changed(former.clone(), changes, schema);
        if value != former {
            value = schema.accept(value).map_err(|problem| {
                self.stale.insert(name.clone());
                self.changes.push(StateChange::Missed { name: name.clone() });
                format!(
                    "a change to the state `{name}` was dropped, as it fails its schema: {problem}"
                )
            })?;
        }
        for change in changes {
            match change {
                StateChange::Set { .. } => _ = self.stale.remove(name),
                StateChange::Missed { .. } => _ = self.stale.insert(name.clone()),
                // What the failed reply should have added is still absent.
                StateChange::Append { .. } => {}
            }
            self.changes.push((*change).clone());
        }
        Rc::make_mut(&mut self.state).insert(name.clone(), value);
        Ok(former)
    }
}

/// A step as templates see it.
fn shown(answer: Answer, has_error: bool) -> Value {
    let mut step = Value::from_iter([("answer", answer.value)]);
    match answer.origin {
        AnswerOrigin::Failure(error) => step["error"] = json!(error),
        AnswerOrigin::Work | AnswerOrigin::Stop if has_error => step["error"] = Value::Null,
        AnswerOrigin::Work | AnswerOrigin::Stop => {}
    }
    step
}

fn changed(mut value: Value, changes: &[&StateChange], schema: &Schema) -> Value {
    for change in changes {
        match (change, &mut value) {
            (StateChange::Set { value: new, .. }, _) => value = new.clone(),
            (StateChange::Append { items, .. }, Value::Array(list)) => {
                list.extend_from_slice(items)
            }
            (StateChange::Append { items, .. }, _) => value = items.clone().into(),
            (StateChange::Missed { .. }, _) => {}
        }
    }
    let appends = changes.iter().any(|change| matches!(change, StateChange::Append { .. }));
    if appends
        && schema.json["uniqueItems"] == true
        && let Some(items) = value.as_array_mut()
    {
        let mut seen = BTreeSet::new();
        items.retain(|item| {
            let mut canonical = item.clone();
            canonical.sort_all_objects();
            seen.insert(canonical.to_string())
        });
    }
    value
}
