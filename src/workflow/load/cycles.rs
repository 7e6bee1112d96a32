//! Agents that are their own tools, directly or through others.

use indexmap::IndexSet;

use crate::workflow::Workflow;
use crate::workflow::load::cursor::NodeCursor;

pub(super) fn report(root: NodeCursor<'_>, workflow: &Workflow) {
    let Some(name) = workflow.agents.keys().find(|name| reaches_itself(workflow, name)) else {
        return;
    };
    let agent = root.node.get("agents").and_then(|agents| agents.get(name));
    root.to(agent.and_then(|agent| agent.get("tools")).or(agent).unwrap_or(root.node)).report(
        format!("`{name}` is among its own tools, directly or through another agent"),
        "take it out, or the calls might never end",
    );
}

fn reaches_itself(workflow: &Workflow, name: &String) -> bool {
    workflow.with_delegates(workflow.delegates_of(name).collect::<IndexSet<_>>()).contains(name)
}
