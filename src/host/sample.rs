//! What is known of a run's items, where it has too many to show whole.

use indexmap::IndexMap;
use serde::Serialize;

use super::Usage;

/// What a sample of a long run leaves out.
#[derive(Default)]
pub(crate) struct Omitted {
    /// By the path of their batch.
    pub items: IndexMap<String, ItemCount>,
    /// What they spent, by agent.
    pub usage: IndexMap<String, Usage>,
    /// When the last of their calls ended, from the start of the run.
    pub until_ms: u64,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct ItemCount {
    pub ok: u64,
    pub failed: u64,
}

/// Which items a reader wants.
#[derive(Clone, Default, Serialize)]
pub(crate) struct ItemChoice {
    /// So many get a row, and after those as many failures.
    pub rows: usize,
    /// Only those that hold each of these words, in any case.
    pub find: String,
    pub only_failed: bool,
    /// The path of one that is wanted whole, wherever it stands.
    pub whole: String,
}

#[derive(Default, Serialize)]
pub(crate) struct ItemTable {
    /// Of all the items, chosen or not.
    pub ended: ItemCount,
    pub started: u64,
    /// How many fit the choice. There may be fewer rows.
    pub matching: u64,
    pub rows: Vec<ItemRow>,
}

#[derive(Serialize)]
pub(crate) struct ItemRow {
    pub scope: String,
    /// `None` if it has not ended.
    pub ok: Option<bool>,
    /// The first instruction to an agent, or the first arguments of a tool.
    pub task: String,
    pub answer: String,
    pub warning: String,
    pub ms: u64,
    /// The sample holds its events and its calls.
    pub is_whole: bool,
}
