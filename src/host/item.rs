//! The item of a batch that an effect is for.

use std::fmt;

use async_trait::async_trait;
use serde::Serialize;
use serde_json::Value;

use super::Stop;

/// Tells an item that is at fault from an outage, which depends on how the other items fare and on
/// when they end. Only a host that really performs an effect asks, and what it is told becomes the
/// effect's recorded result. So a replay is exact, and a resumed run judges its items afresh.
#[async_trait(?Send)]
pub(crate) trait BatchItem: fmt::Debug {
    /// Comes before each effect, and fails once the batch has met an outage.
    fn admit(&self) -> Result<(), Stop>;

    /// Waits until it is known whether `failure` is the item's own. If it is not, the effect ends
    /// in the `Stop`, so that a resumed run tries it again.
    async fn judge(&self, failure: Stop) -> Result<(), Stop>;
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct EndedItem {
    /// The path of its batch.
    pub step: String,
    pub index: usize,
    pub answer: Value,
    /// Why it has no answer, or only part of one.
    pub error: Option<String>,
}
