//! How much of a rerun came from the earlier run.

use serde::{Deserialize, Serialize};

use super::{Done, Effect};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reuse {
    pub reused: CallCount,
    pub live: CallCount,
    /// What the reused calls once took. The journal's clock counts it, and the rerun did not wait for it.
    #[serde(default)]
    pub saved_ms: u64,
}

impl Reuse {
    pub fn count_reused(&mut self, effect: &Effect, then: &Done) {
        self.reused.count(effect);
        self.saved_ms = self.saved_ms.saturating_add(then.ms());
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CallCount {
    pub model_calls: u64,
    pub tool_calls: u64,
}

impl CallCount {
    pub fn count(&mut self, effect: &Effect) {
        self.model_calls += u64::from(matches!(effect, Effect::Chat(_)));
        self.tool_calls += u64::from(matches!(effect, Effect::Tool(_)));
    }
}
