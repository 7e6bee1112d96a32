//! The inputs that decide where a workflow's tools act: those whose values reach a root, a path, a
//! program or a host. A value is followed through arguments, items, state and the steps that only
//! compute. It is not followed through a model, whose calls the workflow has already confined.

use std::collections::BTreeSet;

use super::{ActionTemplate, Step, Template, ToolKind, Tree, Work, Workflow};

/// An MCP tool's parameters are not known before it runs, so these words in a name must tell.
const PLACE_WORDS: [&str; 12] = [
    "path",
    "file",
    "dir",
    "folder",
    "root",
    "url",
    "uri",
    "host",
    "command",
    "cmd",
    "source",
    "destination",
];

impl Workflow {
    pub fn steering_inputs(&self) -> BTreeSet<&str> {
        let steps = self.flow.steps().iter().flat_map(Step::with_inner).collect();
        let mut search = Search { workflow: self, steps, followed: BTreeSet::new() };
        search.start();
        let names = self.inputs.schemas().keys().map(String::as_str);
        names.filter(|name| search.has_followed("inputs", name)).collect()
    }
}

struct Search<'w> {
    workflow: &'w Workflow,
    steps: Vec<&'w Step>,
    /// Each name that steers, with its member if it is not the whole, and the tool if it is `args`.
    followed: BTreeSet<(&'w str, Option<&'w str>, Option<&'w str>)>,
}

impl<'w> Search<'w> {
    fn start(&mut self) {
        let workflow = self.workflow;
        self.follow(&workflow.attach, None);
        for server in workflow.mcp_servers.values() {
            self.follow(server.templates(), None);
        }
        for (name, tool) in &workflow.tools {
            match &tool.kind {
                ToolKind::Action(action) => {
                    self.follow(places_of(action), Some(name));
                    if action.built_in().is_some() {
                        for argument in ["path", "script", "url"] {
                            self.follow_argument(name, Some(argument));
                        }
                    }
                }
                ToolKind::Workflow(included) => {
                    for input in included.steering_inputs() {
                        self.follow_argument(name, Some(input));
                    }
                }
                ToolKind::Template(_) | ToolKind::Lookup(_) | ToolKind::Ask { .. } => {}
            }
        }
        for step in self.steps.clone() {
            self.follow(step.attach.iter().flatten(), None);
            if let Work::Tool { name, args: Some(args) } = &step.work
                && name.split_once('.').is_some_and(|(it, _)| workflow.mcp_servers.contains_key(it))
            {
                let is_place =
                    |key: &str| PLACE_WORDS.iter().any(|it| key.to_lowercase().contains(it));
                self.follow(members(args, is_place), None);
            }
        }
    }

    fn has_followed(&self, name: &str, member: &str) -> bool {
        self.followed.iter().any(|it| it.0 == name && it.1.is_none_or(|own| own == member))
    }

    /// `tool` is the one whose `args` the templates see.
    fn follow(&mut self, templates: impl IntoIterator<Item = &'w Template>, tool: Option<&'w str>) {
        for path in templates.into_iter().flat_map(Template::paths) {
            let mut parts = path.split('.');
            let (name, member) = (parts.next().unwrap_or_default(), parts.next());
            if self.followed.insert((name, member, tool.filter(|_| name == "args"))) {
                self.follow_name(name, member, tool);
            }
        }
    }

    fn follow_name(&mut self, name: &str, member: Option<&str>, tool: Option<&str>) {
        let (workflow, steps) = (self.workflow, self.steps.clone());
        let is_meant = |key: &str| member.is_none_or(|member| member == key);
        match (name, tool) {
            ("args", Some(tool)) => self.follow_argument(tool, member),
            ("task", _) => {
                self.follow(steps.iter().flat_map(|step| &step.task).chain(&workflow.task), None);
            }
            ("item", _) => {
                self.follow(steps.iter().flat_map(|it| &it.each).flat_map(Tree::templates), None);
            }
            ("steps", _) => {
                let meant = steps.iter().filter(|step| step.id.as_deref().is_some_and(is_meant));
                for step in meant.flat_map(|step| step.with_inner()) {
                    if let Work::Tool { name, .. } = &step.work {
                        self.follow_result(name);
                    }
                }
            }
            ("state", _) => {
                let by_steps = steps.iter().filter_map(|step| match &step.work {
                    Work::Set(values) => Some((values, None)),
                    _ => None,
                });
                let rules = workflow.context.values().flat_map(|provider| &provider.after);
                let by_rules = rules.flat_map(|rule| {
                    [&rule.set, &rule.append].map(|values| (values, rule.tool.as_deref()))
                });
                for (values, tool) in by_steps.chain(by_rules) {
                    for (_, value) in values.iter().filter(|(key, _)| is_meant(key)) {
                        self.follow(value.templates(), tool);
                        tool.into_iter().for_each(|tool| self.follow_result(tool));
                    }
                }
            }
            _ => {}
        }
    }

    /// What the steps give `tool` as this argument, or as any.
    fn follow_argument(&mut self, tool: &str, argument: Option<&str>) {
        for step in self.steps.clone() {
            if let Work::Tool { name, args: Some(args) } = &step.work
                && name == tool
            {
                self.follow(members(args, |key| argument.is_none_or(|it| it == key)), None);
            }
        }
    }

    fn follow_result(&mut self, tool: &'w str) {
        match self.workflow.tools.get(tool).map(|tool| &tool.kind) {
            Some(kind @ (ToolKind::Template(_) | ToolKind::Lookup(_))) => {
                self.follow(kind.templates(), Some(tool));
            }
            Some(ToolKind::Action(action)) => self.follow(action.result(), Some(tool)),
            Some(ToolKind::Workflow(_)) if self.followed.insert(("args", None, Some(tool))) => {
                self.follow_argument(tool, None);
            }
            _ => {}
        }
    }
}

/// The templates of the members that are wanted. One template for the whole map may give any.
fn members(map: &Tree, is_wanted: impl Fn(&str) -> bool) -> Vec<&Template> {
    let Tree::Map(fields) = map else { return map.templates() };
    let wanted = fields.iter().filter(|(key, _)| is_wanted(key));
    wanted.flat_map(|(_, value)| value.templates()).collect()
}

fn places_of(action: &ActionTemplate) -> Vec<&Template> {
    match action {
        ActionTemplate::Command(command) => {
            let env = command.env.values().flat_map(Tree::templates);
            command.argv.iter().chain(&command.cwd).chain(env).collect()
        }
        // Its host is always written out, and each value stays in its own part of the address.
        ActionTemplate::Http(_) => Vec::new(),
        ActionTemplate::ReadFile { root, path, .. }
        | ActionTemplate::WriteFile { root, path, .. } => root.iter().chain([path]).collect(),
        ActionTemplate::BuiltIn(tool) => tool.templates(),
    }
}
