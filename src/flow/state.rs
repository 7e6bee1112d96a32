//! The run's `state`, and the providers' `after` rules that change it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::run::Run;
use crate::host::{Event, Stop};
use crate::workflow::{Agent, Schema, TemplateContext};

/// Branches keep their changes, which are made again in the written order where they join.
#[derive(Clone)]
pub(super) struct Change {
    name: String,
    operation: Operation,
}

#[derive(Clone)]
enum Operation {
    Set(Value),
    Append(Vec<Value>),
}

impl Run<'_> {
    /// Applies the agent's rules that follow `tool`, or those that follow a turn.
    pub async fn after(
        &mut self,
        agent: &Agent,
        tool: Option<&str>,
        names: impl Fn() -> TemplateContext,
    ) -> Result<(), Stop> {
        let workflow = self.workflow;
        for provider in agent.context.iter().map(|name| &workflow.context[name]) {
            let rules: Vec<_> =
                provider.after.iter().filter(|rule| rule.tool.as_deref() == tool).collect();
            if rules.is_empty()
                || !self.allows(provider.when.as_ref(), &TemplateContext::default()).await?
            {
                continue;
            }
            let names = names();
            for rule in rules {
                if !self.allows(rule.when.as_ref(), &names).await? {
                    continue;
                }
                let mut changes = Vec::new();
                for (name, value) in &rule.set {
                    changes.push(Change {
                        name: name.clone(),
                        operation: Operation::Set(self.plain(value, &names).await?),
                    });
                }
                for (name, value) in &rule.append {
                    let items = match self.plain(value, &names).await? {
                        Value::Array(items) => items,
                        Value::Null => Vec::new(),
                        single => vec![single],
                    };
                    changes
                        .push(Change { name: name.clone(), operation: Operation::Append(items) });
                }
                changes.into_iter().for_each(|change| self.change(change));
            }
        }
        Ok(())
    }

    fn change(&mut self, change: Change) {
        let name = change.name.clone();
        let Some(from) = self.try_change(&[&change]) else { return };
        let to = &self.state[&name];
        match change.operation {
            _ if from == *to => {}
            Operation::Set(_) => self.emit(Event::StateSet { name, from, to: to.clone() }),
            Operation::Append(_) => {
                let kept = from.as_array().map_or(0, Vec::len);
                let items = to.as_array().into_iter().flatten().skip(kept).cloned().collect();
                self.emit(Event::StateAppended { name, items });
            }
        }
        self.names.set("state", &self.state);
    }

    /// Makes the changes of joined branches, all at once where the result is valid.
    pub fn merge_changes(&mut self, changes: &[Change]) {
        for name in changes.iter().map(|change| &change.name).collect::<BTreeSet<_>>() {
            let own: Vec<&Change> = changes.iter().filter(|change| change.name == *name).collect();
            let schema = &self.workflow.state[name];
            if schema.check(&changed(self.state[name].clone(), &own, schema)).is_ok() {
                self.try_change(&own);
            } else {
                own.iter().for_each(|change| _ = self.try_change(&[change]));
            }
        }
        self.names.set("state", &self.state);
    }

    /// Makes changes to one name, and gives its former value; or drops them with a warning.
    fn try_change(&mut self, changes: &[&Change]) -> Option<Value> {
        let name = &changes.first()?.name;
        let schema = &self.workflow.state[name];
        match schema.accept(changed(self.state[name].clone(), changes, schema)) {
            Ok(value) => {
                self.changes.extend(changes.iter().copied().cloned());
                Arc::make_mut(&mut self.state).insert(name.clone(), value)
            }
            Err(problem) => {
                let problem = problem.in_validator_words();
                self.warn(format!(
                    "a change to the state `{name}` was dropped, as it fails its schema: {problem}"
                ));
                None
            }
        }
    }
}

fn changed(mut value: Value, changes: &[&Change], schema: &Schema) -> Value {
    for change in changes {
        match (&change.operation, &mut value) {
            (Operation::Set(new), _) => value = new.clone(),
            (Operation::Append(more), Value::Array(items)) => items.extend_from_slice(more),
            (Operation::Append(more), _) => value = more.clone().into(),
        }
    }
    let appends = changes.iter().any(|change| matches!(change.operation, Operation::Append(_)));
    if let Some(items) =
        value.as_array_mut().filter(|_| appends && schema.json["uniqueItems"] == true)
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
