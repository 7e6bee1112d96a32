//! What is fixed at one place in a workflow. An inner place makes its own scope from the outer one,
//! so nothing has to be restored on the way out.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::Ticket;
use crate::host::BatchItem;
use crate::model::{EarlierMessage, Picture};
use crate::template::TemplateContext;
use crate::workflow::{Prompt, Prompts, Speaker, Template, Workflow};

#[derive(Clone)]
pub(in crate::flow) struct Scope<'a> {
    pub workflow: &'a Workflow,
    pub task: Rc<str>,
    pub history: Rc<[EarlierMessage]>,
    /// Those that go with the task.
    pub pictures: Vec<Picture>,
    /// What templates see here, apart from `state` and `steps`.
    pub names: TemplateContext,
    /// A Magentic team's own prompts, inside that team.
    pub team_prompts: Option<&'a Prompts>,
    /// Something further out goes on if this part fails, so a failure is a result, not a `Stop`.
    pub may_fail: bool,
    /// What a tool is given here comes from an incomplete answer.
    pub is_in_doubt: bool,
    /// Inside an item of a batch, its place in the queue for the next model.
    pub ticket: Option<Ticket>,
    /// The item of a batch that fails if this part does.
    pub item: Option<Rc<dyn BatchItem>>,
    /// The agents that are at work here as tools, the outermost first.
    pub delegates: Vec<&'a str>,
}

impl<'a> Scope<'a> {
    pub fn new(workflow: &'a Workflow, inputs: &Map<String, Value>) -> Self {
        let mut names = TemplateContext::of("inputs", inputs).with("history", [(); 0]);
        for name in ["task", "item", "index", "iteration"] {
            names.set(name, ());
        }
        Self {
            workflow,
            task: "".into(),
            history: Rc::new([]),
            pictures: Vec::new(),
            names,
            team_prompts: None,
            may_fail: false,
            is_in_doubt: false,
            ticket: None,
            item: None,
            delegates: Vec::new(),
        }
    }

    pub fn with_task(&self, task: &str) -> Self {
        let task = task.trim_end();
        Self { task: task.into(), ..self.with_names(&TemplateContext::of("task", task)) }
    }

    pub fn with_history(&self, history: &[EarlierMessage]) -> Self {
        Self {
            history: history.into(),
            ..self.with_names(&TemplateContext::of("history", history))
        }
    }

    pub fn with_pictures(&self, pictures: Vec<Picture>) -> Self {
        Self { pictures, ..self.clone() }
    }

    pub fn with_names(&self, more: &TemplateContext) -> Self {
        Self { names: self.names.and(more), ..self.clone() }
    }

    /// The loader has checked every name that a flow can ask for.
    pub fn speaker(&self, name: &str) -> &'a Speaker {
        &self.workflow.agents[name]
    }

    pub fn prompt(&self, prompt: Prompt) -> Option<&'a Template> {
        self.team_prompts.and_then(|own| own.get(prompt)).or(self.workflow.prompts.get(prompt))
    }

    /// Whether the author wrote this prompt in place of the built-in one.
    pub fn is_replaced(&self, prompt: Prompt) -> bool {
        self.team_prompts.is_some_and(|own| own.is_replaced(prompt))
            || self.workflow.prompts.is_replaced(prompt)
    }
}
