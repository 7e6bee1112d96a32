//! A workflow's `flow`, and the steps that flows are made of.

use indexmap::IndexMap;

use super::{Magentic, Template, Tree};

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
    pub attach: Option<Vec<Template>>,
    pub each: Option<Tree>,
    pub jobs: usize,
    pub max_failures_in_a_row: usize,
    /// A tool's failure is noted, and the run goes on.
    pub may_fail: bool,
    pub work: Work,
}

pub(crate) enum Work {
    Flow(Flow),
    Tool {
        name: String,
        args: Option<Tree>,
    },
    Parallel(Vec<Step>),
    /// A turn of the agent that this names.
    Route(Template),
    Set(IndexMap<String, Tree>),
    Stop(Template),
}

impl Flow {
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

impl Step {
    fn needs_task(&self) -> bool {
        match (&self.task, &self.work) {
            (Some(task), _) => task.reads("task"),
            (None, Work::Flow(flow)) => flow.needs_task(),
            (None, Work::Parallel(steps)) => steps.iter().any(Self::needs_task),
            (None, Work::Route(_)) => true,
            (None, Work::Tool { .. } | Work::Set(_) | Work::Stop(_)) => false,
        }
    }

    /// Whether `when` is about each item, and not about the step as a whole.
    pub fn filters_items(&self) -> bool {
        self.each.is_some()
            && self.when.as_ref().is_some_and(|when| when.reads("item") || when.reads("index"))
    }

    /// The steps directly inside it.
    pub fn inner(&self) -> &[Self] {
        match &self.work {
            Work::Flow(flow) => flow.steps(),
            Work::Parallel(steps) => steps,
            Work::Tool { .. } | Work::Route(_) | Work::Set(_) | Work::Stop(_) => &[],
        }
    }

    /// This step and every step inside it.
    pub fn with_inner(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.inner().iter().flat_map(Self::with_inner)).collect()
    }
}
