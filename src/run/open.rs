//! Loading a workflow from disk, with the secrets that go with it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::files;
use crate::host::Stop;
use crate::live::{Vault, skill_files};
use crate::text::{credentials, names};
use crate::workflow::{self, Environment, Loaded, SecretRules, Sources, Used, Workflow};

pub(super) type MachineVariables = BTreeMap<String, String>;

pub(crate) struct Opened {
    pub workflow: Workflow,
    pub vault: Vault,
    pub used: Used,
    pub warnings: Vec<String>,
    /// The workflow's file, and each that it names.
    pub sources: Vec<PathBuf>,
    /// Of the files that it names.
    pub digests: BTreeSet<String>,
}

impl Opened {
    /// With today's environment.
    pub fn today(path: &Path, overrides: &[String]) -> Result<Self, Stop> {
        let machine = files::variables()?;
        let environment = &environment_of(path, machine.clone());
        Self::new(path, Sources { read: &files::read_at_most, environment, overrides }, &machine)
    }

    /// The values of `--input` arguments, for a command that gives them to many runs.
    #[cfg(any(feature = "a2a", feature = "mcp-server"))]
    pub fn read_inputs(
        &self,
        path: &Path,
        inputs: &[String],
        notices: &mut Vec<String>,
    ) -> Result<serde_json::Map<String, serde_json::Value>, Stop> {
        let reader = super::inputs::InputReader {
            workflow: &self.workflow,
            workflow_path: path,
            stdin: None,
        };
        let read =
            |input| reader.read(input, notices).map(|(name, value)| (name.to_owned(), value));
        inputs.iter().map(String::as_str).map(read).collect()
    }

    /// `machine` is where the secrets' values come from.
    pub(super) fn new(
        path: &Path,
        sources: Sources<'_>,
        machine: &MachineVariables,
    ) -> Result<Self, Stop> {
        let (paths, digests) = (RefCell::new(Vec::new()), RefCell::new(BTreeSet::new()));
        let read = |file: &Path, limit| {
            let bytes = (sources.read)(file, limit)?;
            paths.borrow_mut().push(file.to_owned());
            digests.borrow_mut().extend((file != path).then(|| files::digest(&bytes)));
            Ok(bytes)
        };
        let Loaded { workflow, used, warnings } =
            workflow::load(path, Sources { read: &read, ..sources }).map_err(Stop::Invalid)?;
        let vault = vault_for(&used, machine);
        Ok(Self { workflow, vault, used, warnings, sources: paths.take(), digests: digests.take() })
    }
}

fn vault_for(used: &Used, machine: &MachineVariables) -> Vault {
    let mut vault = Vault::default();
    let is_used =
        |name: &str| used.secrets.iter().any(|used| names::variable(used) == names::variable(name));
    let is_secret = |name: &str| used.rules.covers(name) || is_used(name);
    let written =
        used.written_secrets.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    for (name, value) in machine.iter().filter(|(name, _)| is_secret(name)).chain(written) {
        vault.hold(name, value);
        if SecretRules::is_placeholder(value) {
            continue;
        }
        if is_used(name) {
            vault.hide_used(name, value);
        } else {
            vault.hide(name, value);
        }
        // A server may repeat only the token of `Bearer TOKEN`, the password of an address, or
        // one cookie's value.
        let token = value.split_once(' ').map(|(_, token)| token);
        let cookies = if name.contains("COOKIE") { value.as_str() } else { "" };
        let cookies = cookies.split(';').filter_map(|cookie| Some(cookie.split_once('=')?.1));
        for part in credentials::within(value).chain(token).chain(cookies) {
            vault.hide(name, part);
        }
    }
    // A command inherits an address such as DATABASE_URL, and may print it with its password.
    for (name, value) in machine.iter().filter(|(name, _)| !used.rules.excludes(name)) {
        credentials::within(value).for_each(|password| vault.hide(name, password));
    }
    for key in used.literal_keys.iter().filter(|key| !SecretRules::is_placeholder(key)) {
        vault.hide_used("API_KEY", key);
    }
    vault
}

/// A workflow's warnings, and its mistakes.
pub(crate) fn check(path: &Path, overrides: &[String]) -> (Vec<String>, Result<(), Stop>) {
    let environment = &match files::variables() {
        Ok(machine) => environment_of(path, machine),
        Err(stop) => return (Vec::new(), Err(stop)),
    };
    let sources = Sources { read: &files::read_at_most, environment, overrides };
    let (warnings, verdict) = workflow::check(path, sources, skill_files);
    (warnings, verdict.map_err(Stop::Invalid))
}

pub(super) fn environment_of(workflow: &Path, mut values: MachineVariables) -> Environment {
    let folder = dunce::canonicalize(workflow)
        .ok()
        .and_then(|path| Some(names::with_slashes(path.parent()?)));
    values.insert("WORKFLOW_DIR".into(), folder.unwrap_or_default());
    Environment { values, ..Environment::default() }
}
