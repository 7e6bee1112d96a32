//! Providers and `after` rules that can never act.

use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::yaml::{Diagnostic, Node, NodeKind, Place};
use crate::workflow::{Agent, Provider, Step, Work, Workflow};

pub(super) fn warn(root: NodeCursor<'_>, workflow: &Workflow) {
    let Some(NodeKind::Map(written)) = root.node.get("context").map(|node| &node.kind) else {
        return;
    };
    let loader = root.file.loader;
    for (name, (key_spot, node)) in written.iter() {
        let Some(provider) = workflow.context.get(name) else { continue };
        let users: Vec<_> =
            workflow.local_agents().filter(|agent| agent.context.contains(name)).collect();
        let is_step = |tool: &str| {
            let mut steps = workflow.flow.steps().iter().flat_map(Step::with_inner);
            steps.any(|step| matches!(&step.work, Work::Tool { name, .. } if name == tool))
        };
        let followed = || provider.after.iter().filter_map(|rule| rule.tool.as_deref());
        if users.is_empty() && !followed().any(is_step) {
            let place = Place { spot: key_spot.clone(), ..root.place() };
            let message = format!("no agent has the provider `{name}`, so it does nothing");
            let help = format!("add `context: [{name}]` to an agent");
            loader.warn(Diagnostic::new(place, message, help).underline(name));
            continue;
        }
        for tool in followed().filter(|tool| !is_step(tool)) {
            if !users.iter().any(|agent| may_call(workflow, agent, tool)) {
                let place = root.to(where_named(node, tool)).place();
                let message = format!(
                    "this rule can never fire: no agent with the provider `{name}` has the tool `{tool}`"
                );
                let help = format!(
                    "add `{tool}` to the `tools` of {}, or `{name}` to the `context` of the agent that calls it",
                    users.first().map_or("an agent".into(), |user| format!("`{}`", user.name))
                );
                loader.warn(Diagnostic::new(place, message, help).underline(tool));
            }
        }
    }
}

fn may_call(workflow: &Workflow, agent: &Agent, tool: &str) -> bool {
    let mut providers = agent.context.iter().filter_map(|name| workflow.context.get(name));
    agent.has(tool) || providers.any(Provider::computes_tools)
}

/// The node that names `tool` in one of a provider's rules; the provider, if a variable does.
fn where_named<'a>(provider: &'a Node, tool: &str) -> &'a Node {
    let rules = provider.get("after").into_iter().flat_map(Node::as_list);
    let mut named = rules.filter_map(|rule| rule.get("tool"));
    named.find(|node| node.as_text() == Some(tool)).unwrap_or(provider)
}
