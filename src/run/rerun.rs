//! Preparing a new run that takes what it can from an earlier one.

use std::path::Path;

use indexmap::IndexMap;

use super::inputs::file_of;
use super::prepare::path_of;
use super::{Aim, Audience, Given, Prepared, Revival, fresh_id, journal_file, trust};
use crate::host::Stop;
use crate::journal::{Ancestry, Fresh, Origin, Recording, Rerun, copy_file, partial_path};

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
        let given = &with_todays_inputs(&recording, given);
        let revival = Revival { recording: &recording, workflow: None, given, aim: Aim::Rerun };
        let mut prepared = revival.prepare(audience).await?;
        prepared.notices.extend(inherited(&recording.header.overrides, &given.overrides));
        prepared.header.rerun_of = Some(origin);
        prepared.ancestry = Some(Ancestry::of(recording, fresh));
        Ok(prepared)
    }

    /// For a rerun that is to replace `journal`. An earlier try at that, which this one will write
    /// over, is kept among the runs, and its calls are neither paid for nor made again.
    pub fn with_earlier_try_at(mut self, journal: &Path, fresh: Fresh) -> Result<Self, Stop> {
        let partial = partial_path(journal);
        if !Recording::starts_at(&partial) {
            return Ok(self);
        }
        let kept = journal_file(&self.path, &fresh_id());
        copy_file(&partial, &kept)?;
        // A kill may have torn its very first line.
        if let Ok(recording) = Recording::read(&kept) {
            self.header.rerun_of = Some(Origin::new(&kept, fresh.clone())?);
            let tried = Ancestry::of(recording, fresh);
            self.ancestry = Some(self.ancestry.unwrap_or_default().after(tried));
        }
        Ok(self)
    }

    pub(super) fn reuse(&self) -> Option<Rerun<'_>> {
        let workflows = self.workflow.with_included();
        let has_token_budget = workflows.iter().any(|one| one.limits.max_total_tokens.is_some());
        Some(Rerun::new(self.ancestry.as_ref()?, has_token_budget))
    }
}

/// Has each input that came from a file read again. Somebody else's journal could name any file,
/// so it keeps its recorded text, as one does whose file is gone.
fn with_todays_inputs(recording: &Recording, given: &Given) -> Given {
    let mut given = given.clone();
    if trust::is_own(&recording.path) {
        for (name, file) in &recording.header.input_files {
            let input = format!("{name}=@{file}");
            let is_given = |other: &String| other.split('=').next() == Some(name);
            if file_of(&input).is_some() && !given.inputs.iter().any(is_given) {
                given.inputs.push(input);
            }
        }
    }
    given
}

/// A warning for each `--set` that only the journal gives, since it hides an edit to its key.
fn inherited(recorded: &[String], given: &[String]) -> Vec<String> {
    let mut kept: IndexMap<_, _> =
        recorded.iter().map(|setting| (path_of(setting), setting)).collect();
    for setting in given {
        kept.shift_remove(path_of(setting));
    }
    let warning = |setting: &String| {
        format!("this run keeps the journal's --set {setting:.200}, which goes over the workflow")
    };
    kept.into_values().map(warning).collect()
}
