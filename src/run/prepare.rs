//! Everything that is settled before a run starts.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::files;
use super::inputs::{InputReader, file_of};
use super::open::{MachineVariables, Opened, environment_of};
use crate::host::Stop;
use crate::journal::{Ancestry, Filing, Header, ServedTask, Unattended, current_folder_from};
use crate::live::Vault;
use crate::model::EarlierMessage;
use crate::text::credentials::REDACTED;
use crate::workflow::{self, Environment, Sources, Used, Workflow};

pub(super) const UNREAD_STDIN: &str = "the text on standard input was not read; give it as the \
    task with `--task -` or as an input with `--input NAME=@-`, or keep it away with `< /dev/null`";

/// What the command line gave. It goes over what a journal holds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    pub task: Option<String>,
    pub chat: bool,
    pub history: Vec<EarlierMessage>,
    pub served: Option<ServedTask>,
    pub filing: Option<Filing>,
    pub unattended: Option<Unattended>,
    /// A served caller's context, which has memories of its own.
    pub memory_context: Option<String>,
    /// The paths of pictures.
    pub attached: Vec<String>,
    /// Each `name=value` or `name=@file`.
    pub inputs: Vec<String>,
    /// Standard input, read for the input that is `name=@-`.
    pub stdin: Option<String>,
    /// Nothing in this run reads standard input, so text that is piped in would be lost.
    pub leaves_stdin: bool,
    /// Inputs that already have their types.
    pub values: Map<String, Value>,
    /// Inputs as plain text, which names no file.
    pub texts: Vec<(String, String)>,
    pub overrides: Vec<String>,
    /// The W3C `traceparent` of whoever asked for the run.
    pub trace_parent: Option<String>,
}

pub(crate) struct Prepared {
    pub(super) path: PathBuf,
    pub(super) workflow: Workflow,
    pub(super) header: Header,
    /// With the defaults filled in.
    pub(super) inputs: Map<String, Value>,
    pub(super) vault: Vault,
    pub(super) used: Used,
    /// The workflow's file, and each that it names.
    pub(super) sources: Vec<PathBuf>,
    /// Warnings about what was given.
    pub(super) notices: Vec<String>,
    pub(super) leaves_stdin: bool,
    pub(super) trace_parent: Option<String>,
    pub(super) unattended: Option<Unattended>,
    /// The earlier runs whose results this one may take.
    pub(super) ancestry: Option<Ancestry>,
}

/// What a workflow is loaded with, besides the command line.
pub(super) struct Basis {
    pub header: Header,
    pub environment: Environment,
    /// Where the secrets' values come from.
    pub machine: MachineVariables,
}

impl Prepared {
    /// With today's environment.
    pub fn live(path: &Path, given: &Given) -> Result<Self, Stop> {
        let machine = files::variables()?;
        let basis = Basis {
            header: renewed(Header::default(), path),
            environment: environment_of(path, machine.clone()),
            machine,
        };
        Self::new(path, basis, given, &files::read_at_most)
    }

    /// The warnings about what was given.
    pub fn notices(&self) -> Vec<String> {
        self.notices.clone()
    }

    pub fn workflow(&self) -> &Workflow {
        &self.workflow
    }

    pub fn inputs(&self) -> &Map<String, Value> {
        &self.inputs
    }

    /// The report, if no run would notice the setting of this key.
    pub fn why_idle(&self, path: &str) -> Option<&str> {
        self.used.idle_overrides.iter().find(|(idle, _)| idle == path).map(|(_, why)| why.as_str())
    }

    pub fn is_chat(&self) -> bool {
        self.header.chat
    }

    pub fn is_one_agent(&self) -> bool {
        matches!(self.workflow.flow, workflow::Flow::Agent(_))
    }

    pub(super) fn new(
        path: &Path,
        Basis { mut header, environment, machine }: Basis,
        given: &Given,
        read: &dyn Fn(&Path, u64) -> io::Result<Vec<u8>>,
    ) -> Result<Self, Stop> {
        header.overrides.extend_from_slice(&given.overrides);
        let sources = Sources { read, environment: &environment, overrides: &header.overrides };
        let Opened { workflow, vault, used, warnings, sources, digests } =
            Opened::new(path, sources, &machine)?;

        header.inputs.extend(
            given.values.iter().map(|(name, value)| (name.clone(), vault.mask_json(value.clone()))),
        );
        let reader =
            InputReader { workflow: &workflow, workflow_path: path, stdin: given.stdin.as_deref() };
        let mut notices = ignored_in(given);
        // Not for a served task, whose sender must not learn which files exist.
        if given.leaves_stdin {
            if files::stdin_has_text() {
                return Err(Stop::Invalid(UNREAD_STDIN.into()));
            }
            given.task.iter().try_for_each(|task| reader.check_task(task))?;
        }
        for (name, text) in &given.texts {
            let value = workflow.inputs.parse(name, text).map_err(Stop::Invalid)?;
            header.inputs.insert(name.clone(), vault.mask_json(value));
        }
        for input in &given.inputs {
            let (name, value) = reader.read(input, &mut notices)?;
            header.inputs.insert(name.to_owned(), vault.mask_json(value));
            match file_of(input) {
                Some(file) => header.input_files.insert(name.to_owned(), file.to_owned()),
                None => header.input_files.remove(name),
            };
        }
        header.task = given.task.clone().map(|task| vault.mask(task)).or(header.task);
        header.overrides = (header.overrides.into_iter())
            .filter_map(|setting| Some(vault.mask(without_credentials(setting, &used)?)))
            .collect();
        (header.variables, header.secrets) = (used.variables.clone(), used.secrets.clone());
        (header.server_variables, header.digests) = (used.server_variables.clone(), digests);
        header.chat |= given.chat;
        header.history.extend(
            given
                .history
                .iter()
                .cloned()
                .map(|message| EarlierMessage { content: vault.mask(message.content), ..message }),
        );
        if let Some(served) = given.served.clone() {
            let [context_id, message_id] =
                [served.context_id, served.message_id].map(|id| vault.mask(id));
            header.served = Some(ServedTask { context_id, message_id, ..served });
        }
        header.filing = given.filing.clone().or(header.filing);
        if let Some(context) = given.memory_context.as_ref().filter(|_| workflow.has_memory()) {
            header.memory_context = Some(crate::text::sha256(context.as_bytes()));
        }
        if !given.attached.is_empty() {
            header.attached.clone_from(&given.attached);
        }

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
            inputs,
            vault,
            used,
            sources,
            notices,
            leaves_stdin,
            trace_parent,
            unattended: given.unattended.clone(),
            ancestry: None,
        })
    }
}

/// `header` for a new run of `workflow` in the current folder, by this release.
pub(super) fn renewed(header: Header, workflow: &Path) -> Header {
    let Header { runner, behaviour, accepted, rerun_of, served, filing, .. } = Header::default();
    let folder = Some(current_folder_from(workflow));
    Header { runner, behaviour, accepted, rerun_of, served, filing, folder, ..header }
}

/// A warning for each argument that has no effect.
fn ignored_in(given: &Given) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let names = given.inputs.iter().filter_map(|input| Some(input.split_once('=')?.0));
    let mut warnings: Vec<_> = (names.filter(|name| !seen.insert(*name)))
        .map(|name| format!("--input {name} is given more than once, and only the last counts"))
        .collect();
    if given.task.is_some() && given.overrides.iter().any(|setting| path_of(setting) == "task") {
        warnings.push("--set task has no effect, since a task is given as well".into());
    }
    warnings
}

/// The setting as a journal may hold it. A replay has no use for a server's key and headers.
fn without_credentials(setting: String, used: &Used) -> Option<String> {
    if matches!(keys_of(&setting)[..], ["models" | "agents", _, "api_key" | "headers", ..]) {
        return None;
    }
    let (path, value) = setting.split_once('=')?;
    let own = used.set_credentials.iter().filter(|(set, _)| set == path);
    let value = own.fold(value.to_owned(), |value, (_, found)| value.replace(found, REDACTED));
    Some(format!("{path}={value}"))
}

pub(super) fn path_of(setting: &str) -> &str {
    setting.split('=').next().unwrap_or_default()
}

pub(super) fn keys_of(setting: &str) -> Vec<&str> {
    path_of(setting).split('.').collect()
}
