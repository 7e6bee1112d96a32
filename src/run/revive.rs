//! Preparing a run from a journal. A journal may come from anybody, so what only its header names
//! is put to the person first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::open::environment_of;
use super::prepare::{Basis, keys_of, path_of, renewed};
use super::trust::{self, FileGate, Server};
use super::{Audience, Given, Prepared, files};
use crate::host::{Event, Stop};
use crate::journal::{Ancestry, Header, Recording};
use crate::text::credentials::REDACTED;
use crate::workflow::Environment;

/// What is to be done with a journal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    /// With its variables, and nothing from this machine.
    Replay,
    /// The same, with this machine's secrets.
    Resume,
    /// A new run of what it was asked to do. Only its server is left behind.
    RecordAgain,
    /// A new run too, where its variables fill in those that this machine does not set.
    Rerun,
}

pub(crate) struct Revival<'a> {
    pub recording: &'a Recording,
    /// `None` for the one that the journal names.
    pub workflow: Option<&'a Path>,
    pub given: &'a Given,
    pub aim: Aim,
}

impl Revival<'_> {
    /// For a journal that this very process wrote.
    pub fn prepare_unasked(&self) -> Result<Prepared, Stop> {
        let path = self.path()?;
        Prepared::new(&path, self.basis(&path)?, self.given, &files::read_at_most)
    }

    pub async fn prepare(&self, audience: &Audience<'_>) -> Result<Prepared, Stop> {
        let (path, header) = (self.path()?, &self.recording.header);
        let is_own = trust::is_own(&self.recording.path);
        let mut prepared =
            if is_own { self.prepare_unasked()? } else { self.load(&path, audience).await? };
        if self.aim == Aim::Replay {
            return Ok(prepared);
        }

        let mut doubts = Vec::new();
        if !is_own {
            doubts.extend(trust::far_workflow(&path, &self.recording.path));
            let attached = header.attached.iter().filter(|_| self.given.attached.is_empty());
            doubts.extend(
                attached.map(|file| format!("attach {file}, which only the journal names")),
            );
            doubts.extend(trust::steering(&prepared, header, self.given)?);
        }
        if self.aim != Aim::RecordAgain {
            doubts.extend(trust::other_folder(&prepared, header));
        }
        for Server { origin, gets_key } in trust::foreign_servers(&prepared, self.given)? {
            let what = if gets_key { "this machine's key" } else { "requests" };
            let sending = format!("send {what} to {origin}, a server that only the journal names");
            if gets_key && !is_own {
                doubts.push(sending);
            } else {
                let message = format!("this run will {sending}");
                audience.watcher.event("", &Event::Warning { message });
            }
        }
        self.ask(&doubts, audience).await?;
        if self.aim == Aim::Resume {
            prepared.ancestry = Ancestry::behind(self.recording);
        }
        Ok(prepared)
    }

    /// Reads no file that only the header names, unless the person allows it.
    async fn load(&self, path: &Path, audience: &Audience<'_>) -> Result<Prepared, Stop> {
        if self.workflow.is_none() && !trust::is_workflow(path) {
            let doubt = format!("read {} as a workflow, though it has no `flow`", path.display());
            self.ask(&[doubt], audience).await?;
        }
        let mut gate = FileGate::new(path, &self.recording.header, self.given);
        loop {
            let read = |file: &Path, limit| gate.read(file, limit);
            let prepared = Prepared::new(path, self.basis(path)?, self.given, &read);
            let refused = gate.admit_refused();
            if refused.is_empty() {
                return prepared;
            }
            let reading =
                |file: &PathBuf| format!("read {}, which only the journal names", file.display());
            self.ask(&Vec::from_iter(refused.iter().map(reading)), audience).await?;
        }
    }

    async fn ask(&self, doubts: &[String], audience: &Audience<'_>) -> Result<(), Stop> {
        if doubts.is_empty() {
            return Ok(());
        }
        let journal = self.recording.path.display();
        let listed: String = doubts.iter().map(|doubt| format!("\n- {doubt:.500}")).collect();
        let question = format!("To go on with {journal} is to{listed}");
        let asking = audience.person.allows(question, audience.watcher);
        match audience.interrupt.run_until_cancelled(asking).await {
            Some(Ok(true)) => Ok(()),
            Some(Ok(false)) => Err(Stop::Invalid("that was refused, so nothing was done".into())),
            Some(Err(Stop::Waiting(question))) => {
                Err(Stop::Waiting(format!("{question}\nif you trust the journal, add --yes")))
            }
            Some(Err(stop)) => Err(stop),
            None => Err(Stop::Interrupted),
        }
    }

    fn path(&self) -> Result<PathBuf, Stop> {
        self.workflow.map_or_else(|| self.recording.find_workflow(), |path| Ok(path.to_owned()))
    }

    fn basis(&self, path: &Path) -> Result<Basis, Stop> {
        let mut header = self.recording.header.clone();
        header.check_rules_are_known()?;
        let machine = if self.aim == Aim::Replay { BTreeMap::new() } else { files::variables()? };
        let mut values = header.variables.clone();
        for (name, value) in values.iter_mut().filter(|(_, value)| value.contains(REDACTED)) {
            if let Some(whole) = machine.get(name) {
                value.clone_from(whole);
            }
        }
        let environment = match self.aim {
            Aim::Replay | Aim::Resume => {
                let set_now = machine.iter().filter(|(_, value)| !value.is_empty());
                let added = self.given.overrides.iter().filter(|_| self.aim == Aim::Resume);
                Environment {
                    values,
                    recorded_secrets: Some(header.secrets.clone()),
                    set_now: set_now.map(|(name, _)| name.clone()).collect(),
                    set_anew: added.map(|setting| path_of(setting).to_owned()).collect(),
                }
            }
            Aim::Rerun => {
                header = renewed(header, path);
                environment_of(path, values.into_iter().chain(machine.clone()).collect())
            }
            Aim::RecordAgain => {
                values.retain(|name, _| !header.server_variables.contains(name));
                header = without_servers(renewed(header, path));
                environment_of(path, machine.clone().into_iter().chain(values).collect())
            }
        };
        Ok(Basis { header, environment, machine })
    }
}

/// A conversation may go on days later, with its model somewhere else.
pub(crate) fn use_todays_server(recording: &mut Recording) -> Result<(), Stop> {
    let (header, mut today) = (&mut recording.header, files::variables()?);
    today.retain(|name, _| header.server_variables.contains(name));
    header.variables.extend(today);
    Ok(())
}

fn without_servers(mut header: Header) -> Header {
    header.overrides.retain(|setting| {
        !matches!(keys_of(setting)[..], ["models", _, "base_url"] | ["agents", _, "a2a"])
    });
    header
}
