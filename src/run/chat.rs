//! Going on with a chat, however it ended.

use std::path::Path;

use super::{Aim, Audience, Finished, Given, Prepared, Revival, use_todays_server};
use crate::host::{Event, Stop};
use crate::journal::{Recording, Writer};

pub(crate) struct ContinuedChat<'a> {
    pub journal: &'a Path,
    /// `None` for the one that the journal names.
    pub workflow: Option<&'a Path>,
    pub given: &'a Given,
    /// Called once for each try.
    pub audience: &'a dyn Fn() -> Audience<'a>,
    /// Is shown each try before it starts.
    pub announce: &'a dyn Fn(&Prepared),
}

impl ContinuedChat<'_> {
    /// In its own journal if that can be done, since only that keeps its state and its tools'
    /// results. Otherwise in a new one.
    pub async fn run(&self) -> Result<Finished, Stop> {
        let (writer, mut recording) = Writer::reopen(self.journal)?;
        if !recording.header.chat {
            return Err(Stop::Invalid(format!(
                "{} is not the journal of a chat; `runner resume` goes on with other runs",
                self.journal.display()
            )));
        }
        use_todays_server(&mut recording)?;
        let has_ended = recording.outcome.as_ref().is_some_and(|outcome| outcome.stop.is_none());
        if !recording.forget_goodbye() && has_ended {
            return self.start_anew(&recording, "it has reached a limit").await;
        }
        let audience = (self.audience)();
        let prepared = match self.prepare(&recording, Aim::Resume, &audience).await {
            // An edit may have brought in a variable that the journal does not hold.
            Err(Stop::Invalid(_)) => return self.start_anew(&recording, CHANGED).await,
            prepared => prepared?,
        };
        (self.announce)(&prepared);
        let finished = prepared.resume(&recording, writer, audience).await.settle();
        match finished.outcome.stop {
            Some(Stop::Diverged(_)) => self.start_anew(&recording, CHANGED).await,
            _ => Ok(finished),
        }
    }

    async fn start_anew(&self, recording: &Recording, why: &str) -> Result<Finished, Stop> {
        let audience = (self.audience)();
        let mut prepared = self.prepare(recording, Aim::Rerun, &audience).await?;
        prepared.header.history = recording.conversation();
        let message = format!(
            "the chat goes on in a new journal, because {why}; it keeps its messages and answers, \
             but not its state or its tools' results"
        );
        audience.watcher.event("", &Event::Warning { message });
        (self.announce)(&prepared);
        Ok(prepared.record(None, audience).await?.settle())
    }

    async fn prepare(
        &self,
        recording: &Recording,
        aim: Aim,
        audience: &Audience<'_>,
    ) -> Result<Prepared, Stop> {
        let Self { workflow, given, .. } = *self;
        Revival { recording, workflow, given, aim }.prepare(audience).await
    }
}

const CHANGED: &str = "its workflow or its model has changed";
