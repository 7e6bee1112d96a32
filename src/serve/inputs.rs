//! Whose an input is to set. One that decides where a tool acts is the operator's, and so is one
//! that the operator has set, unless `--allow-input` gives it to the callers.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::host::Stop;
use crate::workflow::Workflow;

pub(super) struct InputRights {
    /// The operator's values.
    own: Map<String, Value>,
    allowed: Vec<String>,
    closed: BTreeSet<String>,
}

impl InputRights {
    /// Leaves `workflow` with only the inputs that callers are offered.
    pub fn settle(
        workflow: &mut Workflow,
        own: Map<String, Value>,
        allowed: Vec<String>,
    ) -> Result<Self, Stop> {
        let invalid = |flag: &str, why: String| Stop::Invalid(format!("{flag}: {why}"));
        for name in &allowed {
            workflow.inputs.schema(name).map_err(|why| invalid("--allow-input", why))?;
        }
        for (name, value) in &own {
            let schema = workflow.inputs.schema(name).map_err(|why| invalid("--input", why))?;
            let misfit = |problem| format!("the input `{name}` does not fit: {problem}");
            schema.check(value).map_err(|problem| invalid("--input", misfit(problem)))?;
        }
        let reserved = workflow.steering_inputs().into_iter().chain(own.keys().map(String::as_str));
        let closed: BTreeSet<_> =
            reserved.map(str::to_owned).filter(|name| !allowed.contains(name)).collect();
        let lacks_value = |name: &&String| {
            !own.contains_key(*name) && workflow.inputs.schemas()[*name].default().is_none()
        };
        if let Some(name) = closed.iter().find(lacks_value) {
            return Err(Stop::Invalid(format!(
                "the input `{name}` reaches a path, a program or a host, so a caller may not set \
                 it, and it has no default\ngive it with --input {name}=VALUE, or let every caller \
                 choose it with --allow-input {name}"
            )));
        }
        let all = std::mem::take(&mut workflow.inputs);
        workflow.inputs = all.offered(|name| closed.contains(name), &own);
        Ok(Self { own, allowed, closed })
    }

    pub fn is_closed(&self, name: &str) -> bool {
        self.closed.contains(name)
    }

    /// The error is for the caller.
    pub fn check(&self, given: &Map<String, Value>) -> Result<(), String> {
        given.keys().find(|name| self.is_closed(name)).map_or(Ok(()), |name| Err(refusal(name)))
    }

    /// The same for the workflow as a task has read it, which may have been edited since the start.
    pub fn check_in(&self, workflow: &Workflow, given: &Map<String, Value>) -> Result<(), String> {
        let is_taken = |name: &&str| {
            given.contains_key(*name) && !self.allowed.iter().any(|allowed| allowed == name)
        };
        workflow.steering_inputs().into_iter().find(is_taken).map_or(Ok(()), |it| Err(refusal(it)))
    }

    /// A caller's inputs, over the operator's.
    pub fn complete(&self, given: &Map<String, Value>) -> Map<String, Value> {
        self.own.clone().into_iter().chain(given.clone()).collect()
    }
}

fn refusal(name: &str) -> String {
    format!(
        "the input `{name}` is for the server's operator to set; leave it out, or ask them for \
         --allow-input {name}"
    )
}
