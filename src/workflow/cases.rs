//! The file that `eval --cases` reads. A case's task, inputs and replies are data.

use serde_json::{Map, Value};

use super::{Template, TemplateContext};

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
    pub replies: Vec<String>,
    pub(super) expect: Vec<Template>,
}

impl Case {
    pub fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// Why a run with this `--json` summary fails the case, if it does.
    pub fn objection(&self, summary: &Value) -> Option<String> {
        if self.expect.is_empty() {
            return (summary["exit_code"] != 0).then(|| "it did not exit 0".into());
        }
        let own = TemplateContext::of("task", &self.task).with("inputs", &self.inputs);
        let names = SUMMARY.into_iter().fold(own, |names, key| names.with(key, &summary[key]));
        self.expect.iter().find_map(|condition| match condition.render(&names) {
            Ok(value) if Template::is_true(&value) => None,
            Ok(_) => Some(format!("`{}` does not hold", condition.source())),
            Err(_) => Some(format!("`{}` cannot be worked out from this run", condition.source())),
        })
    }
}
