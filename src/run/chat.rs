//! Going on with a chat, however it ended.

use std::path::Path;

use super::{Aim, Audience, Finished, Given, Prepared, Revival, use_todays_server};
use crate::host::{Event, Stop};
use crate::journal::{Glance, Recording, Writer};

const CHANGED: &str = "its workflow or its model has changed";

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

/// How far a chat has come.
#[derive(PartialEq)]
struct Standing {
    /// The person's, with their messages.
    answers: usize,
    failure: Option<Stop>,
}

impl ContinuedChat<'_> {
    /// A reply that was cut off is tried again. If it fails just as it did before, it is given up,
    /// or it would bar the chat for ever.
    pub async fn run(&self) -> Result<Finished, Stop> {
        let before = Standing::of(self.journal)?;
        let finished = self.try_once((self.audience)()).await?;
        let (Some(failure), true) = (&before.failure, finished.outcome.stop == before.failure)
        else {
            return Ok(finished);
        };
        if finished.journal.as_deref() != Some(self.journal)
            || Standing::of(self.journal)? != before
        {
            return Ok(finished);
        }
        let mut audience = (self.audience)();
        let message = format!("the last message has failed again, and is left out: {failure}");
        audience.watcher.event("", &Event::Warning { message });
        audience.person = audience.person.cancelling_reply();
        self.try_once(audience).await
    }

    /// In its own journal if that can be done, since only that keeps its tools' results.
    /// Otherwise in a new one.
    async fn try_once(&self, audience: Audience<'_>) -> Result<Finished, Stop> {
        if Glance::at(self.journal)?.is_some_and(|chat| chat.header.has_earlier_rules()) {
            let recording = Recording::read(self.journal)?;
            return self.start_anew(&recording, "an earlier release began it").await;
        }
        let (writer, mut recording) = Writer::reopen(self.journal)?;
        use_todays_server(&mut recording)?;
        let has_ended = recording.is_finished();
        if !recording.forget_goodbye() && has_ended {
            return self.start_anew(&recording, "it has reached a limit").await;
        }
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
        prepared.header.state = recording.last_state();
        let message = format!(
            "the chat goes on in a new journal, because {why}; it keeps its messages, answers and \
             state, but not its tools' results"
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

impl Standing {
    fn of(journal: &Path) -> Result<Self, Stop> {
        let recording = Recording::read(journal)?;
        if !recording.header.chat {
            return Err(Stop::Invalid(format!(
                "{} is not the journal of a chat; `runner resume` goes on with other runs",
                journal.display()
            )));
        }
        let answers = recording.answers().count();
        let stop = recording.outcome.and_then(|outcome| outcome.stop);
        let failure = stop.filter(|stop| {
            matches!(
                stop,
                Stop::Server(_) | Stop::Rejected(_) | Stop::TooLong(_) | Stop::ToolFailed(_)
            )
        });
        Ok(Self { answers, failure })
    }
}
