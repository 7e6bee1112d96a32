//! Who may have written the text that a tool's template reads.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::workflow::{Step, Template, Tool, ToolKind, Tree, Work, Workflow};

/// From the most trusted to the least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hand {
    /// The workflow's author, or whoever gives its inputs.
    #[default]
    Author,
    /// The task, a row of data or a tool's result.
    Outside,
    Model,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CalledBy {
    Agent,
    Step,
}

pub(super) struct Authorship<'w> {
    workflow: &'w Workflow,
    /// What the caller of an included workflow gives it, by the input's name or as `task`.
    given: &'w BTreeMap<String, Hand>,
    task: Hand,
    item: Hand,
}

impl<'w> Authorship<'w> {
    pub fn new(workflow: &'w Workflow, given: &'w BTreeMap<String, Hand>) -> Self {
        let task = given.get("task").copied().unwrap_or_default().max(Hand::Outside);
        let mut hands = Self { workflow, given, task, item: Hand::Author };
        // A list of numbers, or one that is written out, is the author's own.
        let lists = hands.steps().flat_map(|step| &step.each).flat_map(Tree::templates);
        let lists =
            lists.filter(|list| !list.is_constant() && !list.source().starts_with("range("));
        hands.item = worst(lists.map(|list| hands.of_template(list).max(Hand::Outside)));
        let tasks = hands.steps().flat_map(|step| &step.task);
        hands.task = task.max(worst(tasks.map(|task| hands.of_template(task))));
        hands
    }

    /// For a `path` that a template of the tool `key` reads.
    pub fn in_tool(&self, key: &str, tool: &Tool, caller: CalledBy, path: &str) -> Hand {
        let mut names = path.split('.');
        if names.next() != Some("args") {
            return self.of_path(path);
        }
        let schema =
            names.clone().fold(&tool.spec.parameters, |schema, name| &schema["properties"][name]);
        match caller {
            _ if is_closed(schema) => Hand::Author,
            CalledBy::Agent if self.is_offered(key) => Hand::Model,
            CalledBy::Agent => Hand::Author,
            CalledBy::Step => self.of_steps_argument(key, names.next()),
        }
    }

    fn is_offered(&self, key: &str) -> bool {
        self.workflow.local_agents().any(|agent| agent.has(key))
            || self.workflow.context.values().any(|provider| provider.computes_tools())
    }

    fn of_steps_argument(&self, key: &str, argument: Option<&str>) -> Hand {
        let given = self.steps().filter_map(|step| match (&step.work, argument) {
            (Work::Tool { name, .. }, _) if name != key => None,
            (Work::Tool { args: Some(Tree::Map(args)), .. }, Some(argument)) => args.get(argument),
            (Work::Tool { args, .. }, _) => args.as_ref(),
            _ => None,
        });
        worst(given.flat_map(Tree::templates).map(|template| self.of_template(template)))
    }

    fn of_template(&self, template: &Template) -> Hand {
        worst(template.paths().map(|path| self.of_path(path)))
    }

    fn of_path(&self, path: &str) -> Hand {
        let mut names = path.split('.');
        match (names.next().unwrap_or_default(), names.next()) {
            ("inputs", Some(name)) => self.given.get(name).copied().unwrap_or_default(),
            ("inputs", None) => worst(self.given.values().copied()),
            ("steps", Some(id)) if self.only_fetches(id) => Hand::Outside,
            ("steps" | "state" | "history", _) => Hand::Model,
            ("task", _) => self.task,
            ("item", _) => self.item,
            _ => Hand::Author,
        }
    }

    /// Whether the step's answer is a tool's own, and not passed on from a model.
    fn only_fetches(&self, id: &str) -> bool {
        let step = self.steps().find(|step| step.id.as_deref() == Some(id));
        let Some(Work::Tool { name, .. }) = step.map(|step| &step.work) else { return false };
        match self.workflow.tools.get(name).map(|tool| &tool.kind) {
            Some(ToolKind::Template(_) | ToolKind::Workflow(_)) => false,
            Some(ToolKind::Lookup(_) | ToolKind::Ask { .. } | ToolKind::Action(_)) => true,
            None => self.workflow.agent_as_tool(name).is_none(),
        }
    }

    fn steps(&self) -> impl Iterator<Item = &'w Step> + use<'w> {
        self.workflow.flow.steps().iter().flat_map(Step::with_inner)
    }
}

pub(super) fn worst(hands: impl Iterator<Item = Hand>) -> Hand {
    hands.max().unwrap_or_default()
}

/// Whether the schema allows only a number, a boolean or a text that the author has listed.
fn is_closed(schema: &Value) -> bool {
    let schema = schema.get("items").unwrap_or(schema);
    let is_no_text =
        |kind: &Value| matches!(kind.as_str(), Some("integer" | "number" | "boolean" | "null"));
    let kinds =
        schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), |kinds| kinds);
    kinds.iter().all(is_no_text) || ["enum", "const"].iter().any(|key| schema.get(key).is_some())
}
