//! What a sample of a long run leaves out.

use indexmap::IndexMap;
use serde::Serialize;

use super::Usage;

#[derive(Default)]
pub(crate) struct Omitted {
    /// By the path of their batch.
    pub items: IndexMap<String, ItemCount>,
    /// What they spent, by agent.
    pub usage: IndexMap<String, Usage>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct ItemCount {
    pub ok: u64,
    pub failed: u64,
}
