//! Starting an MCP server, and holding its tools against the names that a workflow uses.

use std::collections::BTreeSet;

use super::Finding;
use crate::flow;
use crate::host::{Host, Status, Stop};
use crate::text::names;
use crate::workflow::{Flow, Listed, ToolKind, Work, Workflow};

/// Each server's name with the workflow that declares it, included workflows too.
pub(crate) fn mcp_servers(workflow: &Workflow) -> Vec<(&Workflow, &str)> {
    let mut servers: Vec<_> =
        workflow.mcp_servers.keys().map(|name| (workflow, name.as_str())).collect();
    for tool in workflow.tools.values() {
        if let ToolKind::Workflow(included) = &tool.kind {
            servers.extend(mcp_servers(included));
        }
    }
    servers
}

pub(crate) async fn examine_mcp_server(
    host: &dyn Host,
    workflow: &Workflow,
    server: &str,
    mut tell: impl FnMut(Finding),
) -> Result<(), Stop> {
    let prefix = format!("{server}.");
    let listed = flow::tools_of(host, workflow, server).await?;
    let listed: Vec<&str> = listed.iter().filter_map(|key| key.strip_prefix(&prefix)).collect();
    tell(if listed.is_empty() {
        Finding::weak("it starts, and lists no tools")
    } else {
        Finding::good(format!("it starts, and lists: {}", listed.join(", ")))
    });
    for used in tools_named_in(workflow).into_iter().filter_map(|key| key.strip_prefix(&prefix)) {
        if !listed.contains(&used) {
            let hint = names::nearest(used, &listed)
                .map(|name| format!("; did you mean `{prefix}{name}`?"));
            let text = format!(
                "the workflow uses `{prefix}{used}`, which it does not list{}",
                hint.unwrap_or_default()
            );
            tell(Finding { status: Status::Invalid, text });
        }
    }
    Ok(())
}

fn tools_named_in(workflow: &Workflow) -> BTreeSet<&String> {
    let mut tools = BTreeSet::new();
    for agent in workflow.local_agents() {
        tools.extend(agent.tools.iter().chain(agent.facts.iter().map(|fact| &fact.tool)));
    }
    for provider in workflow.context.values() {
        tools.extend(provider.after.iter().filter_map(|rule| rule.tool.as_ref()));
        for edit in provider.add.iter().chain(&provider.replace) {
            tools.extend(edit.facts.iter().map(|fact| &fact.tool));
            if let Some(Listed::Written(written)) = &edit.tools {
                tools.extend(written);
            }
        }
    }
    let mut flows = vec![&workflow.flow];
    for step in workflow.flow.steps().iter().flat_map(|step| step.with_inner()) {
        match &step.work {
            Work::Tool { name, .. } => tools.extend([name]),
            Work::Flow(flow) => flows.push(flow),
            Work::Parallel(_) | Work::Route(_) | Work::Set(_) | Work::Stop(_) => {}
        }
    }
    for flow in flows {
        if let Flow::Magentic(team) = flow {
            tools.extend(team.facts.iter().map(|fact| &fact.tool));
        }
    }
    tools
}
