//! Everything that is settled before a run starts, from the command line or from a journal.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::files;
use super::inputs::InputReader;
use super::open::{Opened, environment_of};
use crate::flow::Behaviour;
use crate::host::Stop;
use crate::journal::Header;
use crate::live::Vault;
use crate::workflow::{self, Environment, Sources, Workflow};

/// What the command line gave. It goes over what a journal holds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    pub task: Option<String>,
    pub chat: bool,
    /// Each `name=value` or `name=@file`.
    pub inputs: Vec<String>,
    /// Standard input, read for the input that is `name=@-`.
    pub stdin: Option<String>,
    /// Nothing in this run reads standard input, so text that is piped in is warned of.
    pub leaves_stdin: bool,
    /// Inputs that already have their types.
    pub values: Map<String, Value>,
    pub overrides: Vec<String>,
    /// The W3C `traceparent` of whoever asked for the run.
    pub trace_parent: Option<String>,
}

pub(crate) struct Prepared {
    pub(super) path: PathBuf,
    pub(super) workflow: Workflow,
    pub(super) header: Header,
    pub(super) behaviour: Behaviour,
    /// With the defaults filled in.
    pub(super) inputs: Map<String, Value>,
    pub(super) vault: Vault,
    /// Warnings about what was given.
    pub(super) notices: Vec<String>,
    pub(super) leaves_stdin: bool,
    pub(super) trace_parent: Option<String>,
}

impl Prepared {
    /// With today's environment and built-in prompts.
    pub fn live(path: &Path, given: &Given) -> Result<Self, Stop> {
        Self::today(path, Header::default(), given)
    }

    /// The same, with what a journal's run was asked to do. Only its server is left behind.
    pub fn again(path: &Path, recorded: &Header) -> Result<Self, Stop> {
        let mut header = Header {
            built_in: BTreeMap::new(),
            runner: Header::default().runner,
            ..recorded.clone()
        };
        header.variables.retain(|name, _| !recorded.server_variables.contains(name));
        header.overrides.retain(|setting| {
            !matches!(keys_of(setting)[..], ["models", _, "base_url"] | ["agents", _, "a2a"])
        });
        Self::today(path, header, &Given::default())
    }

    fn today(path: &Path, header: Header, given: &Given) -> Result<Self, Stop> {
        let header = Header { behaviour: Behaviour::LATEST.number(), ..header };
        let machine = files::variables()?;
        let mut values = machine.clone();
        values.extend(header.variables.clone());
        Self::new(path, header, given, &environment_of(path, values), &machine)
    }

    /// With a journal's variables and built-in prompts, and nothing from this machine.
    pub fn recorded(path: &Path, header: &Header, given: &Given) -> Result<Self, Stop> {
        Self::from_journal(path, header, given, &BTreeMap::new())
    }

    /// The same, with this machine's secrets.
    pub fn resumed(path: &Path, header: &Header, given: &Given) -> Result<Self, Stop> {
        Self::from_journal(path, header, given, &files::variables()?)
    }

    fn from_journal(
        path: &Path,
        header: &Header,
        given: &Given,
        machine: &BTreeMap<String, String>,
    ) -> Result<Self, Stop> {
        let environment = Environment {
            values: header.variables.clone(),
            recorded_secrets: Some(header.secrets.clone()),
            set_now: machine
                .iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, _)| name.clone())
                .collect(),
        };
        Self::new(path, header.clone(), given, &environment, machine)
    }

    /// The warnings about what was given, as far as they are known now.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = self.notices.clone();
        if self.leaves_stdin && files::stdin_has_text() {
            notices.push("the text on standard input was not read; give it as the task with `--task -`, or as \
                 an input with `--input NAME=@-`".into());
        }
        notices
    }

    pub fn is_one_agent(&self) -> bool {
        matches!(self.workflow.flow, workflow::Flow::Agent(_))
    }

    /// `machine` is where the secrets' values come from.
    fn new(
        path: &Path,
        mut header: Header,
        given: &Given,
        environment: &Environment,
        machine: &BTreeMap<String, String>,
    ) -> Result<Self, Stop> {
        let behaviour = Behaviour::numbered(header.behaviour).ok_or_else(|| {
            Stop::Invalid(format!(
                "this journal has behaviour {}, and this runner knows 1 to {}; upgrade runner",
                header.behaviour,
                Behaviour::LATEST
            ))
        })?;
        header.built_in = workflow::built_in_files().into_iter().chain(header.built_in).collect();
        header.overrides.extend_from_slice(&given.overrides);
        let (overrides, built_in) = (&header.overrides, &header.built_in);
        let sources = Sources { read: &files::read_at_most, environment, overrides, built_in };
        let Opened { workflow, vault, used, warnings } = Opened::new(path, sources, machine)?;

        header.inputs.extend(
            given.values.iter().map(|(name, value)| (name.clone(), vault.mask_json(value.clone()))),
        );
        let reader =
            InputReader { workflow: &workflow, workflow_path: path, stdin: given.stdin.as_deref() };
        let mut notices = Vec::new();
        // Not for a served task, whose sender must not learn which files exist.
        if given.leaves_stdin
            && let Some(task) = &given.task
        {
            notices.extend(reader.check_task(task));
        }
        for input in &given.inputs {
            let (name, value) = reader.read(input, &mut notices)?;
            header.inputs.insert(name.to_owned(), vault.mask_json(value));
        }
        header.task = given.task.clone().map(|task| vault.mask(task)).or(header.task);
        header.overrides.retain(|setting| !sets_credentials(setting));
        header.overrides =
            header.overrides.into_iter().map(|setting| vault.mask(setting)).collect();
        (header.variables, header.secrets) = (used.variables, used.secrets);
        header.server_variables = used.server_variables;
        header.chat |= given.chat;

        if !header.chat
            && header.task.as_ref().map_or(workflow.lacks_task(), |task| task.trim().is_empty())
        {
            return Err(Stop::Invalid(format!(
                "there is no task; give one after the file's name, or add `task:` to {}",
                path.display()
            )));
        }
        let inputs = workflow.inputs.resolve(&header.inputs).map_err(|why| {
            Stop::Invalid(format!("{why}\nan input is given as --input NAME=VALUE"))
        })?;
        let trace_parent = given.trace_parent.as_ref().or(machine.get("TRACEPARENT")).cloned();
        notices.extend(warnings);
        notices.extend(vault.take_warnings());
        let (path, leaves_stdin) = (path.to_owned(), given.leaves_stdin);
        Ok(Self {
            path,
            workflow,
            header,
            behaviour,
            inputs,
            vault,
            notices,
            leaves_stdin,
            trace_parent,
        })
    }
}

/// A replay has no use for these, and a journal must not hold them.
fn sets_credentials(setting: &str) -> bool {
    matches!(keys_of(setting)[..], ["models" | "agents", _, "api_key" | "headers", ..])
}

fn keys_of(setting: &str) -> Vec<&str> {
    setting.split('=').next().unwrap_or_default().split('.').collect()
}
