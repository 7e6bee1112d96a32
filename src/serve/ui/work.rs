//! The three ways in which the page sets a run going.

use std::path::{Path, PathBuf};

use crate::host::{EffectId, Stop};
use crate::journal::{Fresh, Writer};
use crate::run::{Aim, Audience, Finished, Given, Prepared, Revival};

pub(super) enum Work {
    Start {
        workflow: PathBuf,
        given: Box<Given>,
    },
    Rerun {
        earlier: PathBuf,
    },
    /// With the answer to the question that it stopped at, if it did.
    Resume {
        answer: Option<(EffectId, String)>,
    },
}

impl Work {
    /// `journal` is the one that it writes.
    pub async fn carry_out(
        self,
        journal: &Path,
        mut audience: Audience<'_>,
    ) -> Result<Finished, Stop> {
        let given = &Given::default();
        let prepared = match self {
            Self::Start { workflow, given } => Prepared::live(&workflow, &given)?,
            Self::Rerun { earlier } => {
                Prepared::rerun(&earlier, Fresh::default(), given, &audience).await?
            }
            Self::Resume { answer } => {
                let (writer, recording) = Writer::reopen(journal)?;
                if recording.is_finished() || recording.header.has_earlier_rules() {
                    return Err(Stop::Invalid("this run cannot go on; run it again".into()));
                }
                if let Some((id, text)) = answer {
                    audience.person = audience.person.answering(id, text);
                }
                let revival =
                    Revival { recording: &recording, workflow: None, given, aim: Aim::Resume };
                let prepared = revival.prepare(&audience).await?;
                return Ok(prepared.resume(&recording, writer, audience).await.settle());
            }
        };
        Ok(prepared.record(Some(journal), audience).await?.settle())
    }
}
