//! `flow`, and the steps that flows are made of.

use indexmap::IndexMap;
use serde_json::Value;

use super::agents::{Agents, agent_name};
use super::tools::one_tool;
use super::{magentic, providers};
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::one_of;
use crate::workflow::load::keys::{
    FlowKeys, FlowKindKey, Keys, LoopKeys, LoopKindKey, StepKeys, StepKindKey,
};
use crate::workflow::load::scalars::{flag, parsed, positive};
use crate::workflow::load::templates::{condition, prose, typed_prose};
use crate::workflow::load::trees::value_tree;
use crate::workflow::{Flow, Loop, LoopBody, Schema, Step, Tool, Work};

/// What a flow can name.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub agents: &'a Agents,
    pub tools: &'a IndexMap<String, Tool>,
    pub state: &'a IndexMap<String, Schema>,
    /// The flow is one of several that run side by side.
    pub is_branch: bool,
}

/// A step is any kind of flow, or one of the kinds that only a step can be.
#[derive(Clone, Copy, PartialEq)]
enum WorkKey {
    Flow(FlowKindKey),
    Step(StepKindKey),
}

pub(super) fn read(at: NodeCursor<'_>, declared: Declared<'_>) -> Option<Flow> {
    let (kind, at) = one_of(&FlowKeys::read(at)?.kinds())?;
    flow_of_kind(kind, at, declared)
}

fn flow_of_kind(kind: FlowKindKey, at: NodeCursor<'_>, declared: Declared<'_>) -> Option<Flow> {
    Some(match kind {
        FlowKindKey::Magentic => Flow::Magentic(Box::new(magentic::read(at, declared.agents)?)),
        FlowKindKey::Agent => Flow::Agent(agent_name(at)?),
        FlowKindKey::Loop => Flow::Loop(Box::new(read_loop(at, declared)?)),
        FlowKindKey::Steps => Flow::Steps(steps(at, declared)),
    })
}

fn read_loop(at: NodeCursor<'_>, declared: Declared<'_>) -> Option<Loop> {
    let keys = LoopKeys::read(at)?;
    let until = keys.until.read(|at| condition(at, &["answer"]));
    let max_iterations = keys.max_iterations.read(positive);
    let prompt = keys.prompt.read(|at| prose(at, &["answer"]));
    let (kind, at) = one_of(&keys.kinds())?;
    keys.prompt.only_with(keys.agent);
    let body = match kind {
        LoopKindKey::Agent => LoopBody::Turns { agent: agent_name(at)?, prompt },
        LoopKindKey::Steps => LoopBody::Steps(steps(at, declared)),
    };
    Some(Loop { body, until, max_iterations })
}

fn steps(at: NodeCursor<'_>, declared: Declared<'_>) -> Vec<Step> {
    if at.list(Some).is_empty() {
        at.report("there are no steps", "list at least one");
    }
    at.list(|at| step(at, declared))
}

fn step(at: NodeCursor<'_>, declared: Declared<'_>) -> Option<Step> {
    let keys = StepKeys::read(at)?;
    let id = keys.id.read(step_id);
    let when = keys.when.read(|at| condition(at, &[]));
    let task = keys.task.read(|at| prose(at, &[]));
    let attach = keys.attach.read(|at| Some(at.list(|at| prose(at, &[]))));
    let each = keys.each.read(|at| value_tree(at, &[], &Value::Null));
    let tool = keys.tool.read(|at| declared.tools.get(at.node.as_text()?));
    let parameters = tool.map_or(&Value::Null, |tool| &tool.spec.parameters);
    let args = keys.args.read(|at| value_tree(at, &[], parameters));
    let [jobs, max_failures] = [keys.jobs, keys.max_failures_in_a_row].map(|count| {
        count.read(positive).map(|count| usize::try_from(count).unwrap_or(usize::MAX))
    });

    let flows = keys.flow.kinds().into_iter().map(|(kind, field)| (WorkKey::Flow(kind), field));
    let own = keys.kinds().into_iter().map(|(kind, field)| (WorkKey::Step(kind), field));
    let (kind, at) = one_of(&Vec::from_iter(flows.chain(own)))?;
    keys.args.only_with(keys.tool);
    keys.max_failures_in_a_row.only_with(keys.each);
    if kind != WorkKey::Step(StepKindKey::Parallel) {
        keys.jobs.only_with(keys.each);
    }
    if let (Some(at), WorkKey::Step(StepKindKey::Tool | StepKindKey::Set | StepKindKey::Stop)) =
        (keys.attach.get(), kind)
    {
        at.report("no model would see these pictures", "put `attach` on a step that has an agent");
    }
    keys.may_fail.only_with(keys.tool);
    if let (Some(at), true) = (keys.may_fail.get(), keys.each.is_set()) {
        at.report(
            "under `each`, `may_fail` belongs to an inner step",
            "put the tool under `steps`",
        );
    }
    let may_fail = keys.may_fail.read(flag).unwrap_or(false);
    let is_branch = declared.is_branch || keys.each.is_set() || keys.parallel.is_set();
    let declared = Declared { is_branch, ..declared };
    let is_expression =
        at.node.as_text().is_some_and(|text| text.contains("{{") || text.contains("{%"));
    let work = match kind {
        WorkKey::Flow(FlowKindKey::Agent) if is_expression => Work::Route(prose(at, &[])?),
        WorkKey::Step(StepKindKey::Set) => {
            Work::Set(providers::new_state(keys.set, declared.state, &[]))
        }
        WorkKey::Step(StepKindKey::Stop) if is_branch => {
            let help = "stop in a later step, with a `when` that reads their answers";
            return at.refuse("`stop` cannot end the run from inside `each` or `parallel`", help);
        }
        WorkKey::Step(StepKindKey::Stop) => Work::Stop(typed_prose(at, &[])?),
        WorkKey::Flow(kind) => Work::Flow(flow_of_kind(kind, at, declared)?),
        WorkKey::Step(StepKindKey::Tool) => Work::Tool { name: one_tool(at)?, args },
        WorkKey::Step(StepKindKey::Parallel) => Work::Parallel(steps(at, declared)),
    };
    let jobs = jobs.unwrap_or(if each.is_some() { 1 } else { usize::MAX });
    let max_failures_in_a_row = max_failures.unwrap_or(10);
    Some(Step { id, when, task, attach, each, jobs, max_failures_in_a_row, may_fail, work })
}

fn step_id(at: NodeCursor<'_>) -> Option<String> {
    let is_id = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
    };
    let id = parsed(at, "an id of letters, digits, `_` and `-`", |text| {
        is_id(text).then(|| text.to_owned())
    })?;
    let first = at.file.outline.ids.get(id.as_str());
    if first.is_some_and(|first| !std::ptr::eq(*first, at.node)) {
        at.report(format!("another step already has the id `{id}`"), "rename one of them");
    }
    Some(id)
}
