//! How much of a rerun came from the earlier run.

use serde::{Deserialize, Serialize};

use super::Effect;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reuse {
    pub reused: CallCount,
    pub live: CallCount,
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
