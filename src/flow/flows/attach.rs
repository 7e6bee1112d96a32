//! The pictures that go with a task.

use crate::flow::run::{Effects, Run, Scope};
use crate::flow::tools::argv;
use crate::host::{Action, Job, LocalAction, Stop, ToolOutput};
use crate::model::Picture;
use crate::template::TemplateContext;
use crate::workflow::Template;

const NAME: &str = "attach";

/// The pictures that an `attach` lists.
pub(super) async fn listed<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    files: &[Template],
) -> Result<Vec<Picture>, Stop> {
    let paths = argv(&mut run.renderer(scope), files, &TemplateContext::default()).await?;
    read(&mut run.effects, scope, &paths).await
}

pub(in crate::flow) async fn read(
    effects: &mut Effects<'_>,
    scope: &Scope<'_>,
    paths: &[String],
) -> Result<Vec<Picture>, Stop> {
    let mut pictures = Vec::new();
    for path in paths {
        let job = Job {
            action: Action::Local(LocalAction::Attach { path: path.clone() }),
            read_only: false,
            takes_pictures: true,
            tool: NAME.into(),
            timeout: Job::DEFAULT_TIMEOUT,
            max_output: scope.workflow.limits.max_tool_output,
            stops_run: !scope.may_fail,
            item: scope.item.clone(),
        };
        let output: ToolOutput =
            effects.run_job(job).await?.map_err(|error| Stop::tool_failed(NAME, &error.message))?;
        pictures.extend(output.pictures);
    }
    Ok(pictures)
}
