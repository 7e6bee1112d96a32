//! The file that `eval --cases` reads. A case's task, inputs and replies are data.

use serde_json::{Map, Value};

use super::reader::At;
use super::schema::literal;
use super::{Template, TemplateContext};
use crate::text::json::text_of;

/// The keys of the object that `--json` prints.
const SUMMARY: [&str; 9] =
    ["status", "exit_code", "answer", "warnings", "state", "question", "journal", "usage", "error"];

#[derive(Default)]
pub(crate) struct Case {
    pub name: String,
    pub task: Option<String>,
    pub inputs: Map<String, Value>,
    pub replies: Vec<String>,
    expect: Vec<Template>,
}

impl Case {
    pub fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub(super) fn read_all(root: At<'_>) -> Option<Vec<Self>> {
        if root.node.items().is_empty() {
            return root.refuse(
                "expected a list of cases",
                "write one such as `- {name: first, task: Say hello.}`",
            );
        }
        let mut names = Vec::new();
        Some(root.list(|at| {
            let fields = at.fields(&["name", "task", "inputs", "replies", "expect"])?;
            let text = |at: At<'_>| Some(text_of(&literal(at.node)));
            let name =
                fields.read("name", text).unwrap_or_else(|| format!("case {}", names.len() + 1));
            if names.contains(&name) {
                at.report(format!("another case is already named `{name}`"), "rename one of them");
            }
            names.push(name.clone());
            Some(Self {
                name,
                task: fields.read("task", text),
                inputs: fields
                    .entries("inputs", |_, at| Some(literal(at.node)))
                    .into_iter()
                    .collect(),
                replies: fields.list("replies", text),
                expect: fields
                    .list("expect", |at| at.condition(&[&SUMMARY[..], &["inputs"]].concat())),
            })
        }))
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
