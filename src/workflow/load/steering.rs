//! The variables that decide what a workflow's tools do to the outside.

use super::variables;
use crate::workflow::yaml::{Node, NodeKind};

const KINDS_THAT_ONLY_COMPUTE: [&str; 3] = ["template", "lookup", "ask"];

pub(super) fn variables_in(root: &Node) -> Vec<String> {
    let tools = root.get("tools").into_iter().flat_map(Node::entries).map(|(_, tool)| tool);
    let acting =
        tools.filter(|tool| KINDS_THAT_ONLY_COMPUTE.iter().all(|kind| tool.get(kind).is_none()));
    let mut places: Vec<_> = acting.chain(root.get("mcp_servers")).collect();
    places.extend(root.with_inner().into_iter().filter_map(|node| node.get("attach")));
    let agents = root.get("agents").into_iter().flat_map(Node::entries);
    places.extend(agents.filter_map(|(_, agent)| agent.get("skills")));
    let in_flow = root.get("flow").into_iter().flat_map(Node::with_inner);
    places.extend(in_flow.filter(|step| step.get("tool").is_some()));

    let texts = places.into_iter().flat_map(Node::with_inner).filter_map(|node| match &node.kind {
        NodeKind::Text(text) if text.contains("${") => variables::parse(text).ok(),
        _ => None,
    });
    texts.flat_map(|fragments| variables::names_in(&fragments)).map(str::to_owned).collect()
}
