//! One choice of a value for each key that `--vary` names.

use serde_json::{Map, Value};

use crate::report::text::one_line;

/// Each path with its value. An eval without `--vary` has one variant, which is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Variant(pub Vec<(String, String)>);

impl Variant {
    /// As `--set` takes them.
    pub fn settings(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(path, value)| format!("{path}={value}"))
    }

    pub fn name(&self) -> String {
        self.settings().collect::<Vec<_>>().join(" ")
    }

    pub(super) fn cells(&self) -> Vec<String> {
        let cell =
            |value: &str| if value.is_empty() { "(none)".into() } else { one_line(value, 40) };
        self.0.iter().map(|(_, value)| cell(value)).collect()
    }

    pub(super) fn json(&self) -> Map<String, Value> {
        self.0.iter().map(|(path, value)| (path.clone(), value.as_str().into())).collect()
    }
}
