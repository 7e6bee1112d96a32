//! A workflow's `flow`, and the steps that flows are made of.

use indexmap::IndexMap;

use super::keys;
use super::reader::{At, Secrets};
use super::yaml::Node;
use super::{Magentic, Speaker, Template, Tree};

type Agents = IndexMap<String, Speaker>;

pub(crate) enum Flow {
    Magentic(Box<Magentic>),
    Agent(String),
    Loop(Box<Loop>),
    Steps(Vec<Step>),
}

pub(crate) struct Loop {
    pub body: LoopBody,
    pub until: Option<Template>,
    pub max_iterations: Option<u64>,
}

pub(crate) enum LoopBody {
    Turns { agent: String, prompt: Option<Template> },
    Steps(Vec<Step>),
}

pub(crate) struct Step {
    pub id: Option<String>,
    pub when: Option<Template>,
    pub task: Option<Template>,
    pub each: Option<Tree>,
    pub jobs: usize,
    pub work: Work,
}

pub(crate) enum Work {
    Flow(Flow),
    Tool { name: String, args: Option<Tree> },
    Parallel(Vec<Step>),
}

impl Flow {
    pub(super) fn read(at: At<'_>, agents: &Agents) -> Option<Self> {
        let (kind, at) = at.section(&keys::FLOW)?.one_of(keys::FLOW.kinds)?;
        Self::read_kind(kind, at, agents)
    }

    fn read_kind(kind: &str, at: At<'_>, agents: &Agents) -> Option<Self> {
        Some(match kind {
            "magentic" => Self::Magentic(Box::new(Magentic::read(at, agents)?)),
            "agent" => Self::Agent(at.name_among("agent", &at.file.declared("agents"))?),
            "loop" => Self::Loop(Box::new(Loop::read(at, agents)?)),
            _ => Self::Steps(Step::read_all(at, agents)),
        })
    }

    pub(super) fn needs_task(&self) -> bool {
        self.steps().is_empty() || self.steps().iter().any(Step::needs_task)
    }

    pub fn steps(&self) -> &[Step] {
        match self {
            Self::Steps(steps) => steps,
            Self::Loop(settings) => match &settings.body {
                LoopBody::Steps(steps) => steps,
                LoopBody::Turns { .. } => &[],
            },
            Self::Magentic(_) | Self::Agent(_) => &[],
        }
    }

    /// The agents that this flow calls itself, not through a step.
    pub fn agents(&self) -> Vec<&String> {
        match self {
            Self::Magentic(team) => team.participants.iter().chain([&team.manager]).collect(),
            Self::Agent(agent) => vec![agent],
            Self::Loop(settings) => match &settings.body {
                LoopBody::Turns { agent, .. } => vec![agent],
                LoopBody::Steps(_) => Vec::new(),
            },
            Self::Steps(_) => Vec::new(),
        }
    }
}

impl Loop {
    fn read(at: At<'_>, agents: &Agents) -> Option<Self> {
        let fields = at.section(&keys::LOOP)?;
        let until = fields.read("until", |at| at.condition(&["answer"]));
        let max_iterations = fields.read("max_iterations", At::positive);
        let prompt = fields.read("prompt", |at| at.prose(&["answer"]));
        let (kind, at) = fields.one_of(keys::LOOP.kinds)?;
        fields.only_with("prompt", "agent");
        let body = match kind {
            "agent" => LoopBody::Turns {
                agent: at.name_among("agent", &at.file.declared("agents"))?,
                prompt,
            },
            _ => LoopBody::Steps(Step::read_all(at, agents)),
        };
        Some(Self { body, until, max_iterations })
    }
}

impl Step {
    fn read_all(at: At<'_>, agents: &Agents) -> Vec<Self> {
        if at.list(Some).is_empty() {
            at.report("there are no steps", "list at least one");
        }
        at.list(|at| Self::read(at, agents))
    }

    fn read(at: At<'_>, agents: &Agents) -> Option<Self> {
        let fields = at.section(&keys::STEP)?;
        let id = fields.read("id", read_id);
        let when = fields.read("when", |at| at.condition(&[]));
        let task = fields.read("task", |at| at.prose(&[]));
        let each = fields.read("each", |at| at.tree(&[], Secrets::Refused));
        let args = fields.read("args", |at| at.tree(&[], Secrets::Refused));
        let jobs = fields
            .read("jobs", At::positive)
            .map(|jobs| usize::try_from(jobs).unwrap_or(usize::MAX));
        let (kind, at) = fields.one_of(keys::STEP.kinds)?;
        fields.only_with("args", "tool");
        if kind != "parallel" {
            fields.only_with("jobs", "each");
        }
        let work = match kind {
            "tool" => Work::Tool { name: at.one_tool()?, args },
            "parallel" => Work::Parallel(Self::read_all(at, agents)),
            _ => Work::Flow(Flow::read_kind(kind, at, agents)?),
        };
        let default_jobs = if each.is_some() { 1 } else { usize::MAX };
        Some(Self { id, when, task, each, jobs: jobs.unwrap_or(default_jobs), work })
    }

    fn needs_task(&self) -> bool {
        match (&self.task, &self.work) {
            (Some(task), _) => task.reads("task"),
            (None, Work::Flow(flow)) => flow.needs_task(),
            (None, Work::Parallel(steps)) => steps.iter().any(Self::needs_task),
            (None, Work::Tool { .. }) => false,
        }
    }

    /// Whether `when` is about each item, and not about the step as a whole.
    pub fn filters_items(&self) -> bool {
        self.each.is_some()
            && self.when.as_ref().is_some_and(|when| when.reads("item") || when.reads("index"))
    }

    /// This step and every step inside it.
    pub fn with_inner(&self) -> Vec<&Self> {
        let inner = match &self.work {
            Work::Flow(flow) => flow.steps(),
            Work::Parallel(steps) => steps,
            Work::Tool { .. } => &[],
        };
        std::iter::once(self).chain(inner.iter().flat_map(Self::with_inner)).collect()
    }
}

fn read_id(at: At<'_>) -> Option<String> {
    let is_id = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
    };
    let id = at.parsed("an id of letters, digits, `_` and `-`", |text| {
        is_id(text).then(|| text.to_owned())
    })?;
    let first = at.file.outline.ids.get(id.as_str());
    if first.is_some_and(|first| !std::ptr::eq(*first, at.node)) {
        at.report(format!("another step already has the id `{id}`"), "rename one of them");
    }
    Some(id)
}

/// What a file's flow makes visible to its templates, known before any of them is read.
#[derive(Default)]
pub(super) struct Outline<'a> {
    /// Each step's id, with the node where it first stands.
    pub ids: IndexMap<&'a str, &'a Node>,
    pub names: Vec<&'static str>,
}

impl<'a> Outline<'a> {
    pub fn of(root: &'a Node) -> Self {
        let mut outline = Self::default();
        root.get("flow").into_iter().for_each(|flow| outline.walk(flow));
        outline
    }

    fn walk(&mut self, node: &'a Node) {
        for (key, value) in node.entries() {
            match (key, value.as_text()) {
                ("id", Some(id)) => _ = self.ids.entry(id).or_insert(value),
                ("each", _) if !self.names.contains(&"item") => {
                    self.names.extend(["item", "index"])
                }
                ("loop", _) if !self.names.contains(&"iteration") => self.names.push("iteration"),
                _ => {}
            }
            if matches!(key, "loop" | "steps" | "parallel") {
                value.items().iter().chain([value]).for_each(|inner| self.walk(inner));
            }
        }
    }
}
