//! What a caller asks of the team, and the run that comes of it.

use std::path::Path;

use serde_json::{Map, Value};

use super::Team;
use super::ending::{CONCEALED, open_question_in};
use crate::host::{Outcome, Stop};
use crate::journal::{Filing, Glance, ServedTask, Unattended, Writer, is_stored};
use crate::model::EarlierMessage;
use crate::run::{Aim, Audience, Finished, Given, Prepared, Revival};

/// All that a caller has a say in.
pub(super) struct Order {
    /// Names the journal, so the server chooses it.
    pub id: String,
    pub work: Work,
    /// The caller's W3C `traceparent`.
    pub trace_parent: Option<String>,
}

pub(super) enum Work {
    Task(Box<NewTask>),
    Rest(Sequel),
}

/// Why the run of an order's id goes on.
pub(super) enum Sequel {
    /// The answer to its question of this number.
    Reply { text: String, question: usize },
    /// Its server has stopped, or is gone.
    TakeUp,
    /// Its caller has sent the request again.
    Retry,
}

#[derive(Default)]
pub(super) struct NewTask {
    pub text: Option<String>,
    pub inputs: Map<String, Value>,
    pub earlier: Earlier,
    pub served: Option<ServedTask>,
    pub filing: Option<Filing>,
    /// Whose memories it has. `None` for the operator's own.
    pub memory_context: Option<String>,
}

/// Where a task's history comes from.
pub(super) enum Earlier {
    Messages(Vec<EarlierMessage>),
    /// The history of the first of these runs that has an answer, and then the task and the answer
    /// of each.
    Runs(Vec<String>),
}

impl Default for Earlier {
    fn default() -> Self {
        Self::Messages(Vec::new())
    }
}

impl NewTask {
    /// The error is for the caller.
    pub fn check(&self, team: &Team) -> Result<(), String> {
        if self.text.is_none() && team.workflow.lacks_task() {
            return Err("there is no task; send one as text".into());
        }
        team.input_rights.check(&self.inputs)?;
        team.workflow.inputs.resolve(&self.inputs).map(drop)
    }
}

impl Order {
    pub async fn carry_out(
        self,
        team: &Team,
        unattended: Unattended,
        audience: Audience<'_>,
    ) -> Result<Finished, Stop> {
        let journal = &team.journal(&self.id);
        // A resumed task needs the overrides too: the journal keeps no `--set` that holds a key.
        let given = Given {
            overrides: team.terms.overrides.clone(),
            trace_parent: self.trace_parent,
            unattended: Some(unattended),
            ..Given::default()
        };
        let task = match self.work {
            Work::Task(task) => *task,
            Work::Rest(sequel) => return go_on(team, journal, sequel, &given, audience).await,
        };
        task.check(team).map_err(Stop::Invalid)?;
        let history = match task.earlier {
            Earlier::Messages(messages) => messages,
            Earlier::Runs(ids) => conversation_in(team, &ids)?,
        };
        let values = team.input_rights.complete(&task.inputs);
        let NewTask { text, served, filing, memory_context, .. } = task;
        let given = Given { task: text, values, history, served, filing, memory_context, ..given };
        let prepared =
            Prepared::live(&team.terms.file, &given).map_err(|stop| conceal(team, &stop))?;
        team.input_rights.check_in(prepared.workflow(), &task.inputs).map_err(Stop::Invalid)?;
        Ok(prepared.record(Some(journal), audience).await?.settle())
    }
}

fn conversation_in(team: &Team, ids: &[String]) -> Result<Vec<EarlierMessage>, Stop> {
    let gone = || {
        Stop::Invalid("the earlier turns of this context cannot be read; start a new one".into())
    };
    let mut history = Vec::new();
    for id in ids {
        let Glance { header, task, outcome, .. } =
            Glance::at(&team.journal(id))?.ok_or_else(gone)?;
        let Some(outcome) = outcome.filter(|outcome| !outcome.answer.is_null()) else { continue };
        if history.is_empty() {
            history = header.history;
        }
        history.extend(EarlierMessage::exchange(&task, &outcome.answer));
    }
    Ok(history)
}

async fn go_on(
    team: &Team,
    journal: &Path,
    sequel: Sequel,
    given: &Given,
    mut audience: Audience<'_>,
) -> Result<Finished, Stop> {
    check_rules(journal)?;
    let (writer, mut recording) = Writer::reopen(journal)?;
    // Another copy may have got in since the order was made.
    let overtaken = || Stop::InUse("the task has gone on meanwhile".into());
    match sequel {
        // It goes to the very question that was shown, even if branches now come in another order.
        Sequel::Reply { text, question } => {
            let open = open_question_in(&recording).filter(|open| open.number == question);
            let is_over = recording.outcome.as_ref().is_some_and(Outcome::is_over);
            let (id, _) =
                open.and(recording.open_question()).filter(|_| !is_over).ok_or_else(overtaken)?;
            audience.person = audience.person.answering(id, text);
        }
        Sequel::TakeUp if recording.outcome.as_ref().is_some_and(Outcome::is_settled) => {
            return Err(overtaken());
        }
        Sequel::TakeUp => (team.terms.log)(&format!("going on with {}", journal.display())),
        Sequel::Retry => {
            if let Some(outcome) = recording.outcome.take_if(|it| it.stop.is_none()) {
                return Ok(Finished { outcome, journal: Some(journal.to_owned()) });
            }
        }
    }
    crate::run::use_todays_server(&mut recording)?;
    let workflow = Some(&*team.terms.file);
    let revival = Revival { recording: &recording, workflow, given, aim: Aim::Resume };
    let finished = match revival.prepare_unasked() {
        Ok(prepared) => prepared.resume(&recording, writer, audience).await.settle(),
        Err(stop) => {
            drop(writer);
            Finished::from(conceal(team, &stop))
        }
    };
    // A run that could not catch up has written nothing. Its caller hears that it failed, so a
    // later server must not take it up.
    if let Some(stop @ (Stop::Diverged(_) | Stop::Local(_) | Stop::Invalid(_))) =
        &finished.outcome.stop
    {
        let noted = Writer::give_up(journal, |last| last.stopped(stop.clone()));
        noted.unwrap_or_else(|why| (team.terms.log)(&why.to_string()));
    }
    Ok(finished)
}

fn check_rules(journal: &Path) -> Result<(), Stop> {
    if !Glance::at(journal)?.is_some_and(|run| run.header.has_earlier_rules()) {
        return Ok(());
    }
    let stop = Stop::Diverged(format!(
        "an earlier release of runner began this task, so it cannot go on; send it again, or \
         have the server's operator finish it: runner rerun {}",
        journal.display()
    ));
    // Or every copy would take it up, again and again.
    if is_stored(journal) {
        Writer::give_up(journal, |last| last.stopped(stop.clone()))?;
    }
    Err(stop)
}

fn conceal(team: &Team, stop: &Stop) -> Stop {
    (team.terms.log)(&stop.to_string());
    Stop::Local(CONCEALED.into())
}
