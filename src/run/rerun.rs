//! Preparing a new run that takes what it can from an earlier one.

use std::path::Path;

use super::{Aim, Audience, Given, Prepared, Revival};
use crate::host::Stop;
use crate::journal::{Ancestry, Fresh, Origin, Recording, Rerun};

impl Prepared {
    /// With the journal's task, inputs and overrides, under what is `given` now.
    pub async fn rerun(
        journal: &Path,
        fresh: Fresh,
        given: &Given,
        audience: &Audience<'_>,
    ) -> Result<Self, Stop> {
        let origin = Origin::new(journal, fresh.clone())?;
        let recording = Recording::read(journal)?;
        if let Some(from) = &fresh.from {
            recording.check_start(from)?;
        }
        if recording.header.chat && given.task.is_some() {
            return Err(Stop::Invalid("a chat has messages and no task; leave out --task".into()));
        }
        let revival = Revival { recording: &recording, workflow: None, given, aim: Aim::Rerun };
        let mut prepared = revival.prepare(audience).await?;
        prepared.header.rerun_of = Some(origin);
        prepared.ancestry = Some(Ancestry::of(recording, fresh));
        Ok(prepared)
    }

    pub(super) fn reuse(&self) -> Option<Rerun<'_>> {
        let workflows = self.workflow.with_included();
        let has_token_budget = workflows.iter().any(|one| one.limits.max_total_tokens.is_some());
        Some(Rerun::new(self.ancestry.as_ref()?, has_token_budget))
    }
}
