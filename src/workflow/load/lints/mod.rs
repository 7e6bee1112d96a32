//! What `check` warns of: things that look unintended, in a workflow that can still be run.

mod idle_rules;
mod placed_names;
mod uses;

use super::cursor::NodeCursor;
use crate::workflow::Workflow;

pub(super) fn run(root: NodeCursor<'_>, workflow: &Workflow) {
    // An agent is missing if it needs a variable that is not set, and with it what it uses.
    if workflow.agents.len() == root.file.declared("agents").len() {
        idle_rules::warn(root, workflow);
    }
    placed_names::warn(root.file.loader, workflow);
}
