//! Walking a workflow's flow, to find each place where each template is rendered.

use std::collections::BTreeMap;

use crate::workflow::prompts::SENT_TO_ANY_AGENT;
use crate::workflow::{
    Flow, Loop, LoopBody, Magentic, Prompt, Speaker, Step, Template, ToolKind, Tree, Work, Workflow,
};

/// What surrounds a place in the flow.
#[derive(Clone, Default)]
pub(super) struct FlowPosition<'a> {
    pub has_item: bool,
    pub has_index: bool,
    pub in_loop: bool,
    pub in_team: bool,
    /// The steps that may have given their answers.
    pub finished: Vec<&'a str>,
    /// The `when`s that must hold for this place to be reached.
    pub conditions: Vec<&'a Template>,
}

pub(super) fn for_each<'a>(
    workflow: &'a Workflow,
    visit: &mut dyn FnMut(&'a Template, &FlowPosition<'a>),
) {
    let mut walker = Walker { workflow, visit, callers: Vec::new() };
    let mut around = FlowPosition::default();
    walker.templates(workflow.task.iter().chain(&workflow.attach), &around);
    walker.flow(&workflow.flow, &around);
    around.finished.extend(workflow.flow.steps().iter().flat_map(visible_ids));
    walker.templates(
        workflow.answer.iter().flat_map(Tree::templates).chain(&workflow.fail_when),
        &around,
    );
}

struct Walker<'a, 'v> {
    workflow: &'a Workflow,
    /// The agents through which the walk has come to a tool.
    callers: Vec<String>,
    visit: &'v mut dyn FnMut(&'a Template, &FlowPosition<'a>),
}

impl<'a> Walker<'a, '_> {
    fn templates(
        &mut self,
        templates: impl IntoIterator<Item = &'a Template>,
        around: &FlowPosition<'a>,
    ) {
        for template in templates {
            (self.visit)(template, around);
        }
    }

    fn flow(&mut self, flow: &'a Flow, around: &FlowPosition<'a>) {
        match flow {
            Flow::Magentic(team) => self.team(team, around),
            Flow::Agent(name) => self.agent(name, around),
            Flow::Loop(settings) => self.repeat(settings, flow.steps(), around),
            Flow::Steps(steps) => self.sequence(steps, around),
        }
    }

    fn team(&mut self, team: &'a Magentic, around: &FlowPosition<'a>) {
        let inside = FlowPosition { in_team: true, ..around.clone() };
        self.templates(&team.finish_when, &inside);
        self.templates(team.facts.iter().flat_map(|fact| &fact.when), &inside);
        let mut prompts = BTreeMap::from_iter(&self.workflow.prompts.replaced);
        prompts.extend(&team.prompts.replaced);
        self.templates(prompts.into_values(), &inside);
        for name in team.participants.iter().chain([&team.manager]) {
            self.agent(name, &inside);
        }
    }

    fn repeat(&mut self, settings: &'a Loop, steps: &'a [Step], around: &FlowPosition<'a>) {
        let mut inside = FlowPosition { in_loop: true, ..around.clone() };
        // From the second pass on, every step of the loop has an answer.
        inside.finished.extend(steps.iter().flat_map(visible_ids));
        match &settings.body {
            LoopBody::Steps(steps) => self.sequence(steps, &inside),
            LoopBody::Turns { agent, prompt } => {
                let next_turn = self.workflow.prompts.replaced.get(&Prompt::NextTurn);
                self.templates(prompt.as_ref().or(next_turn), &inside);
                self.agent(agent, &inside);
            }
        }
        self.templates(&settings.until, &inside);
    }

    fn sequence(&mut self, steps: &'a [Step], around: &FlowPosition<'a>) {
        let mut around = around.clone();
        for step in steps {
            self.step(step, &around);
            around.finished.extend(visible_ids(step));
        }
    }

    fn step(&mut self, step: &'a Step, around: &FlowPosition<'a>) {
        let mut inside = around.clone();
        inside.conditions.extend(&step.when);
        if let Some(items) = &step.each {
            self.templates(items.templates(), &inside);
            (inside.has_item, inside.has_index) = (true, true);
        }
        self.templates(
            step.when.iter().chain(&step.task).chain(step.attach.iter().flatten()),
            &inside,
        );
        match &step.work {
            Work::Flow(flow) => self.flow(flow, &inside),
            Work::Tool { name, args } => {
                self.templates(args.iter().flat_map(Tree::templates), &inside);
                self.tool(name, &inside);
            }
            Work::Route(name) => {
                self.templates([name], &inside);
                for name in self.workflow.agents.keys() {
                    self.agent(name, &inside);
                }
            }
            Work::Set(values) => self.templates(values.values().flat_map(Tree::templates), &inside),
            Work::Stop(answer) => self.templates([answer], &inside),
            Work::Parallel(steps) => {
                for step in steps {
                    self.step(step, &inside);
                }
            }
        }
    }

    fn agent(&mut self, name: &str, around: &FlowPosition<'a>) {
        let workflow = self.workflow;
        let Some(agent) = workflow.agents.get(name).and_then(Speaker::local) else { return };
        self.templates(agent.instructions.iter().chain(&agent.expect), around);
        self.templates(agent.facts.iter().flat_map(|fact| &fact.when), around);
        if !around.in_team {
            let replaced = &workflow.prompts.replaced;
            self.templates(
                SENT_TO_ANY_AGENT.iter().filter_map(|prompt| replaced.get(prompt)),
                around,
            );
        }
        for tool in &agent.tools {
            self.tool(tool, around);
        }
        for provider in agent.context.iter().filter_map(|name| workflow.context.get(name)) {
            let mut inside = around.clone();
            inside.conditions.extend(&provider.when);
            self.templates(provider.templates(), &inside);
            for tool in provider.written_tools() {
                self.tool(tool, &inside);
            }
        }
    }

    fn tool(&mut self, name: &str, around: &FlowPosition<'a>) {
        let server = name.split_once('.').map_or(name, |(server, _)| server);
        if let Some(server) = self.workflow.mcp_servers.get(server) {
            self.templates(server.templates(), around);
        }
        if self.workflow.agent_as_tool(name).is_some()
            && !self.callers.iter().any(|caller| caller == name)
        {
            self.callers.push(name.to_owned());
            self.agent(name, around);
            self.callers.pop();
        }
        // The tools of a set have the same templates.
        let Some((_, tool)) = self.workflow.tools_at(name).next() else { return };
        match &tool.kind {
            ToolKind::Ask { question, each } => {
                self.templates(each.iter().flat_map(Tree::templates), around);
                let has_item = around.has_item || each.is_some();
                self.templates([question], &FlowPosition { has_item, ..around.clone() });
            }
            ToolKind::Template(_)
            | ToolKind::Lookup(_)
            | ToolKind::Workflow(_)
            | ToolKind::Action(_) => self.templates(tool.kind.templates(), around),
        }
    }
}

/// The ids whose answers can be read after `step`. Those under an `each` stay with their item.
fn visible_ids(step: &Step) -> Vec<&str> {
    let inner = if step.each.is_some() { &[] } else { step.inner() };
    inner.iter().flat_map(visible_ids).chain(step.id.as_deref()).collect()
}
