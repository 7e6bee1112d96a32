//! Loading a workflow from disk, with the secrets that go with it.

use std::collections::BTreeMap;
use std::path::Path;

use super::files;
use crate::host::Stop;
use crate::live::Vault;
use crate::workflow::{self, Environment, Loaded, SecretRules, Sources, Used, Workflow};

type MachineVariables = BTreeMap<String, String>;

pub(crate) struct Opened {
    pub workflow: Workflow,
    pub vault: Vault,
    pub used: Used,
    pub warnings: Vec<String>,
}

impl Opened {
    /// With today's environment and built-in prompts.
    pub fn today(path: &Path, overrides: &[String]) -> Result<Self, Stop> {
        let machine = files::variables()?;
        let (environment, built_in) =
            (&environment_of(path, machine.clone()), &workflow::built_in_files());
        Self::new(
            path,
            Sources { read: &files::read_at_most, environment, overrides, built_in },
            &machine,
        )
    }

    /// `machine` is where the secrets' values come from.
    pub(super) fn new(
        path: &Path,
        sources: Sources<'_>,
        machine: &MachineVariables,
    ) -> Result<Self, Stop> {
        let Loaded { workflow, used, warnings } =
            workflow::load(path, sources).map_err(Stop::Invalid)?;
        let mut vault = Vault::default();
        for (name, value) in machine.iter().filter(|(name, _)| used.rules.covers(name)) {
            vault.hold(name, value);
            if SecretRules::is_placeholder(value) {
                continue;
            }
            if used.secrets.contains(name) {
                vault.hide_used(name, value);
            } else {
                vault.hide(name, value);
            }
        }
        for key in used.literal_keys.iter().filter(|key| !SecretRules::is_placeholder(key)) {
            vault.hide_used("API_KEY", key);
        }
        Ok(Self { workflow, vault, used, warnings })
    }
}

/// A workflow's warnings, and its mistakes.
pub(crate) fn check(path: &Path, overrides: &[String]) -> (Vec<String>, Result<(), Stop>) {
    let environment = &match files::variables() {
        Ok(machine) => environment_of(path, machine),
        Err(stop) => return (Vec::new(), Err(stop)),
    };
    let built_in = &workflow::built_in_files();
    let (warnings, verdict) = workflow::check(
        path,
        Sources { read: &files::read_at_most, environment, overrides, built_in },
    );
    (warnings, verdict.map_err(Stop::Invalid))
}

pub(super) fn environment_of(workflow: &Path, mut values: MachineVariables) -> Environment {
    let folder =
        workflow.canonicalize().ok().and_then(|path| Some(path.parent()?.display().to_string()));
    values.insert("WORKFLOW_DIR".into(), folder.unwrap_or_default());
    Environment { values, ..Environment::default() }
}
