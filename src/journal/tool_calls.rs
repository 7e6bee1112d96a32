//! Which calls of tools failed in the flow's eyes. A result is stored before the flow judges it, by
//! a `result` template or a fact's `when`, so only the event that follows it tells.

use std::collections::HashMap;

use crate::host::{EffectId, Event};

#[derive(Default)]
pub(super) struct ToolCalls {
    /// The call that awaits its event, by the path of its tool.
    unjudged: HashMap<String, EffectId>,
    pub failed: Vec<EffectId>,
}

impl ToolCalls {
    pub fn note_effect(&mut self, id: &EffectId) {
        if let Some((tool, _)) = id.0.rsplit_once("/call#") {
            self.unjudged.insert(tool.to_owned(), id.clone());
        }
    }

    pub fn note_event(&mut self, scope: &str, event: &Event) {
        let Event::ToolReturned { tool, ok, .. } = event else { return };
        let path = if scope.is_empty() { tool.clone() } else { format!("{scope}/{tool}") };
        if let (Some(id), false) = (self.unjudged.remove(&path), ok) {
            self.failed.push(id);
        }
    }
}
