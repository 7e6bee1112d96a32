//! Which variables are secrets.

use std::collections::{BTreeMap, BTreeSet};

use super::variables;
use crate::text::{credentials, names};
use crate::workflow::yaml::Node;

/// What people set where a client insists on a key and the server has none.
const PLACEHOLDERS: [&str; 14] = [
    "lmstudio",
    "ollama",
    "none",
    "empty",
    "dummy",
    "dummykey",
    "placeholder",
    "notneeded",
    "notrequired",
    "notused",
    "unused",
    "nokey",
    "nokeyrequired",
    "changeme",
];

#[derive(Clone, Debug, Default)]
pub(crate) struct SecretRules {
    included: BTreeSet<String>,
    excluded: BTreeSet<String>,
    /// The variables that stand in a credential's place, each with the length that makes one.
    suspects: BTreeMap<String, usize>,
}

impl SecretRules {
    /// Takes in a file's `secrets` and the variables under its `api_key`s. This comes before
    /// anything else is read, since it decides what the rest may hold.
    pub(super) fn learn(&mut self, root: &Node) {
        let listed = |key| {
            let items = root.get("secrets").and_then(|secrets| secrets.get(key)).map(Node::as_list);
            items.into_iter().flatten().filter_map(Node::as_text).map(str::to_owned)
        };
        self.included.extend(listed("include"));
        self.excluded.extend(listed("exclude"));
        let models = root.get("models").into_iter().flat_map(Node::entries);
        for key in models.filter_map(|(_, model)| model.get("api_key")?.as_text()) {
            let written = variables::parse(key).unwrap_or_default();
            self.included.extend(variables::names_in(&written).into_iter().map(str::to_owned));
        }
    }

    pub fn covers(&self, name: &str) -> bool {
        (credentials::names_secret(name) || lists(&self.included, name)) && !self.excludes(name)
    }

    pub fn excludes(&self, name: &str) -> bool {
        lists(&self.excluded, name)
    }

    pub(super) fn suspect(&mut self, name: &str, shortest: usize) {
        let known = self.suspects.entry(name.to_owned()).or_insert(shortest);
        *known = shortest.min(*known);
    }

    /// Whether a variable is a credential by its place or by its value, whatever its name.
    pub(super) fn is_credential(&self, name: &str, value: Option<&str>) -> bool {
        let fills = |shortest: &usize| {
            value.is_none_or(|value| value.len() >= *shortest && !Self::is_placeholder(value))
        };
        let holds_one = |value| credentials::within(value).next().is_some();
        !self.excludes(name)
            && (self.suspects.get(name).is_some_and(fills) || value.is_some_and(holds_one))
    }

    pub fn is_placeholder(value: &str) -> bool {
        PLACEHOLDERS.contains(&names::fold(value).trim_start_matches("sk"))
    }
}

fn lists(variables: &BTreeSet<String>, name: &str) -> bool {
    variables.iter().any(|listed| names::variable(listed) == names::variable(name))
}
