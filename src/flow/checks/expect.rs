//! An agent's `expect` conditions must hold of its answer.

use serde_json::Value;

use super::{Problem, Subject};
use crate::flow::run::Renderer;
use crate::host::Stop;
use crate::template::TemplateContext;

pub(super) async fn check(
    renderer: &mut Renderer<'_, '_>,
    subject: &Subject<'_>,
    answer: &Value,
) -> Result<Vec<Problem>, Stop> {
    let mut problems = Vec::new();
    for condition in &subject.agent.expect {
        if !renderer.holds(condition, &TemplateContext::of("answer", answer)).await? {
            problems.push(Problem::Expect(condition.source()));
        }
    }
    Ok(problems)
}
