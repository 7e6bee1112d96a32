//! A step's `when` and a loop's `until`. They fail closed: one that reads a failed answer lets
//! nothing run.

use crate::flow::run::{Renderer, Scope};
use crate::host::Stop;
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::workflow::{Flow, Template, Work};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guard {
    Open,
    Shut,
    /// It reads a failed answer.
    Undecided,
}

pub(super) async fn test_when(
    renderer: &mut Renderer<'_, '_>,
    when: Option<&Template>,
) -> Result<Guard, Stop> {
    let Some(when) = when else { return Ok(Guard::Open) };
    if let Some(path) = failed_answer_in(renderer, when) {
        let source = cut_middle(&when.source(), 200);
        let message = format!(
            "the step was left out, because `{source}` reads `{path}`, which a failed answer left in doubt"
        );
        renderer.findings.warn_here(renderer.effects, message);
        return Ok(Guard::Undecided);
    }
    Ok(if renderer.holds(when, &TemplateContext::default()).await? {
        Guard::Open
    } else {
        Guard::Shut
    })
}

/// The first step or state that `condition` reads and cannot rely on.
pub(super) fn failed_answer_in(
    renderer: &Renderer<'_, '_>,
    condition: &Template,
) -> Option<String> {
    let mut paths = renderer.store.faults_read_by(condition).into_iter().map(|(path, _)| path);
    paths.find(|path| !asks_whether_it_failed(renderer, condition, path))
}

/// A step that is there for the case of a failure must still be able to run.
fn asks_whether_it_failed(renderer: &Renderer<'_, '_>, condition: &Template, path: &str) -> bool {
    let written: String = condition.source().split_whitespace().collect();
    let tests_for_null = ["isnone", "==none"].iter().any(|test| {
        // What follows `or` is not reached, if the answer is null.
        written.strip_prefix(&format!("{path}.answer{test}")).is_some_and(|rest| {
            rest.is_empty() || (rest.starts_with("or") && renderer.store.is_null(path))
        })
    });
    tests_for_null
        || (written == format!("not{path}.answer") && !may_answer_no(renderer.scope, path))
}

/// Whether a good answer of the step at `path` could be false or empty, as a list of findings can.
fn may_answer_no(scope: &Scope<'_>, path: &str) -> bool {
    let mut steps = scope.workflow.flow.steps().iter().flat_map(|step| step.with_inner());
    let step =
        steps.find(|step| step.id.as_deref() == path.strip_prefix("steps.") && step.each.is_none());
    let name = match step.map(|step| &step.work) {
        Some(Work::Flow(Flow::Agent(name))) => name,
        Some(Work::Flow(Flow::Magentic(team))) => &team.manager,
        _ => return true,
    };
    let schema = scope.speaker(name).local().and_then(|agent| agent.output_schema.as_ref());
    schema.is_some_and(|schema| schema.json["required"].as_array().is_none_or(Vec::is_empty))
}
