//! The file that `eval --cases` reads. A case's task, inputs and replies are data.

use serde_json::{Map, Value};

use super::yaml::hint;
use super::{Template, TemplateContext, Workflow};

/// The keys of the object that `--json` prints.
pub(super) const SUMMARY: [&str; 11] = [
    "status",
    "exit_code",
    "answer",
    "warnings",
    "unsupported",
    "calls",
    "state",
    "question",
    "journal",
    "usage",
    "error",
];

#[derive(Default)]
pub(crate) struct Case {
    pub name: String,
    pub task: Option<String>,
    pub inputs: Map<String, Value>,
    /// The inputs from a table, which take their types from the workflow.
    pub texts: Vec<(String, String)>,
    pub replies: Vec<String>,
    pub(super) expect: Vec<Template>,
}

impl Case {
    pub fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// Objects if `expect` reads a step that the workflow does not have.
    pub fn check_steps(&self, workflow: &Workflow) -> Result<(), String> {
        let known: Vec<_> = workflow.step_ids().collect();
        for condition in &self.expect {
            let mut read =
                condition.paths().filter_map(|path| path.strip_prefix("steps.")?.split('.').next());
            if let Some(id) = read.find(|id| !known.contains(id)) {
                let message = format!("unknown step `{id}` in this template");
                return Err(condition.mistake_at(id, &message, &hint("step", id, &known)));
            }
        }
        Ok(())
    }

    /// Why a run with this `--json` summary fails the case, if it does.
    pub fn objection(
        &self,
        summary: &Value,
        inputs: &Map<String, Value>,
        steps: &Map<String, Value>,
    ) -> Option<String> {
        if self.expect.is_empty() {
            return (summary["exit_code"] != 0).then(|| "it did not exit 0".into());
        }
        let own =
            TemplateContext::of("task", &self.task).with("inputs", inputs).with("steps", steps);
        let names = SUMMARY.into_iter().fold(own, |names, key| names.with(key, &summary[key]));
        self.expect.iter().find_map(|condition| match condition.render(&names) {
            Ok(value) if Template::is_true(&value) => None,
            Ok(_) => Some(format!("`{}` does not hold", condition.source())),
            Err(_) => Some(format!("`{}` cannot be worked out from this run", condition.source())),
        })
    }
}
