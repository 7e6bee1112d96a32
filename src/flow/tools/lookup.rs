//! The `lookup` tool.

use super::{Cause, FailureKind, Found, FoundIn, ToolFailure, ToolResult};
use crate::flow::run::Renderer;
use crate::host::Stop;
use crate::template::TemplateContext;
use crate::workflow::Lookup;

pub(super) async fn look_up(
    renderer: &mut Renderer<'_, '_>,
    lookup: &Lookup,
    names: &TemplateContext,
) -> Result<ToolResult, Stop> {
    let key = renderer.text(&lookup.key, names).await?;
    if let Some(row) = lookup.row_for(&key) {
        let value = renderer.value(&row.result, names).await?;
        let from =
            if row.is_in(&renderer.scope.task) { FoundIn::Workflow } else { FoundIn::UnaskedRow };
        return Ok(Ok(Found::new(value, from)));
    }
    Ok(Err(match renderer.optional_text(lookup.otherwise.as_ref(), names).await? {
        Some(message) => ToolFailure::new(FailureKind::NoRow(key), message),
        None => ToolFailure::of(renderer, Cause::NoRow { key: &key }).await?,
    }))
}
