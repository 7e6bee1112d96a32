//! Asking a workflow's servers about themselves, by the same code as a run. For `runner doctor`.

use super::model::probe_window;
use super::run::{Run, Scope};
use super::tools;
use crate::host::{Host, Stop};
use crate::workflow::{Model, Workflow};

pub(crate) async fn window_of(
    host: &dyn Host,
    workflow: &Workflow,
    model: &Model,
) -> Result<Option<u64>, Stop> {
    let mut run = Run::new(host, workflow);
    probe_window(&mut run, model).await?;
    Ok(run.servers.of(model).window)
}

/// Starts an MCP server with the inputs' defaults, and gives its tools as `server.tool`.
pub(crate) async fn tools_of(
    host: &dyn Host,
    workflow: &Workflow,
    server: &str,
) -> Result<Vec<String>, Stop> {
    let inputs = workflow.inputs.schemas().iter();
    let defaults =
        inputs.filter_map(|(name, schema)| Some((name.clone(), schema.default()?.clone())));
    let scope = Scope::new(workflow, &defaults.collect());
    let offered = tools::offer(&mut Run::new(host, workflow), &scope, &[server.to_owned()]).await?;
    Ok(offered.into_iter().map(|tool| tool.key).collect())
}
