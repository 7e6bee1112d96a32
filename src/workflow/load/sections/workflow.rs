//! The top level of a workflow file.

use serde_json::Value;

use super::flows::Declared;
use super::models::{self, Models};
use super::{agents, flows, limits, mcp_servers, prompts, providers, skills, tools};
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::keys::{Keys, SecretsKeys, WorkflowKeys};
use crate::workflow::load::scalars::{count, text};
use crate::workflow::load::schemas::schema_with_default;
use crate::workflow::load::templates::{condition, prose, typed_prose};
use crate::workflow::load::trees::value_tree;
use crate::workflow::yaml::NodeKind;
use crate::workflow::{Inputs, Prompts, Speaker, Tree, Workflow};

/// `inherited` are the models of the workflow that includes this one.
pub(in crate::workflow::load) fn read(
    root: NodeCursor<'_>,
    default_name: &str,
    inherited: Option<&Models>,
) -> Option<Workflow> {
    let keys = WorkflowKeys::read(root)?;
    // `SecretRules::learn` has already taken these in; here their mistakes are reported.
    if let Some(secrets) = keys.secrets.read(SecretsKeys::read) {
        secrets.include.list(text);
        secrets.exclude.list(text);
    }
    if let Some(at) = keys.version.get()
        && count(at).is_some_and(|version| version != 1)
    {
        at.report("this runner reads only version 1", "upgrade runner, or write `version: 1`");
    }
    let models = models::read_all(root, keys.models, inherited);
    let state = keys.state.entries(|_, at| schema_with_default(at));
    let context = keys.context.entries(|_, at| providers::read(at, &state));
    let agents = keys.agents.entries(|name, at| agents::read(name, at, &models, &context));
    let own_prompts = keys.prompts.read(prompts::read).unwrap_or_default();
    let mut tools = tools::read_all(keys.tools, &models);
    tools.extend(agents.values().filter_map(Speaker::local).filter_map(skills::tool_of));
    Some(Workflow {
        name: keys.name.read(text).unwrap_or_else(|| default_name.to_owned()),
        description: keys.description.read(text),
        task: keys.task.read(|at| prose(at, &[])),
        attach: keys.attach.list(|at| prose(at, &[])),
        inputs: Inputs(keys.inputs.entries(|_, at| schema_with_default(at))),
        mcp_servers: mcp_servers::read_all(keys.mcp_servers),
        answer: keys.answer.read(answer),
        fail_when: keys.fail_when.read(|at| condition(at, &["answer"])),
        prompts: Prompts { built_in: prompts::built_in(), ..own_prompts },
        limits: keys.limits.read(limits::read).unwrap_or_default(),
        flow: flows::read(
            keys.flow.need()?,
            Declared { agents: &agents, tools: &tools, state: &state, is_branch: false },
        )?,
        tools,
        agents,
        state,
        context,
        names_read: root.file.names_read.take(),
    })
}

/// A map with only `file` or `text` is prose, as it is anywhere else.
fn answer(at: NodeCursor<'_>) -> Option<Tree> {
    let is_data = match &at.node.kind {
        NodeKind::Map(map) => {
            map.keys().any(|key| key != "file" && key != "text") || map.len() != 1
        }
        kind => matches!(kind, NodeKind::List(_)),
    };
    match is_data {
        true => value_tree(at, &["answer"], &Value::Null),
        false => typed_prose(at, &["answer"]).map(Tree::Leaf),
    }
}
