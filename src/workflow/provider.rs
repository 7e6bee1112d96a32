//! A workflow's `context` providers, and the `state` that they keep.

use indexmap::IndexMap;

use super::keys;
use super::reader::{At, Secrets};
use super::yaml::Kind;
use super::{Schema, Template, Tree};
use crate::model::Role;

pub(crate) struct Provider {
    pub when: Option<Template>,
    pub add: Option<Edit>,
    pub replace: Option<Edit>,
    pub after: Vec<Rule>,
}

/// The parts of a request that a provider names.
pub(crate) struct Edit {
    pub instructions: Option<Template>,
    pub messages: Option<Listed<(Role, Template)>>,
    pub tools: Option<Listed<String>>,
}

pub(crate) enum Listed<T> {
    Written(Vec<T>),
    /// One expression that gives the list.
    Computed(Template),
}

pub(crate) struct Rule {
    /// Follows this tool's success; without one, a turn's.
    pub tool: Option<String>,
    pub when: Option<Template>,
    pub set: IndexMap<String, Tree>,
    pub append: IndexMap<String, Tree>,
}

impl Provider {
    pub(super) fn read(at: At<'_>, state: &IndexMap<String, Schema>) -> Option<Self> {
        let fields = at.section(&keys::PROVIDER)?;
        Some(Self {
            when: fields.read("when", |at| at.condition(&[])),
            add: fields.read("add", Edit::read),
            replace: fields.read("replace", Edit::read),
            after: fields.list("after", |at| Rule::read(at, state)),
        })
    }

    pub(super) fn written_tools(&self) -> impl Iterator<Item = &String> {
        let lists = self.add.iter().chain(&self.replace).filter_map(|edit| edit.tools.as_ref());
        lists.flat_map(|list| if let Listed::Written(tools) = list { &tools[..] } else { &[] })
    }
}

impl Edit {
    fn read(at: At<'_>) -> Option<Self> {
        let fields = at.section(&keys::EDIT)?;
        let message = |at: At<'_>| {
            let fields = at.section(&keys::MESSAGE)?;
            let roles =
                [("user", Role::User), ("assistant", Role::Assistant), ("system", Role::System)];
            let role = fields.need("role").and_then(|at| at.choice(&roles));
            let content = fields.need("content")?.prose(&["context"])?;
            Some((role?, content))
        };
        Some(Self {
            instructions: fields.read("instructions", |at| at.prose(&["context"])),
            messages: fields.read("messages", |at| Listed::read(at, message)),
            tools: fields.read("tools", |at| Listed::read(at, At::tools)),
        })
    }
}

impl<T> Listed<T> {
    fn read<'a>(at: At<'a>, item: impl FnMut(At<'a>) -> Option<T>) -> Option<Self> {
        match &at.node.kind {
            Kind::Text(text) if text.contains("{{") => at.prose(&["context"]).map(Self::Computed),
            _ => Some(Self::Written(at.list(item))),
        }
    }
}

impl Rule {
    fn read(at: At<'_>, state: &IndexMap<String, Schema>) -> Option<Self> {
        let fields = at.section(&keys::RULE)?;
        let sees: &[&str] =
            if fields.get("tool").is_some() { &["args", "result"] } else { &["reply"] };
        let changes = |key| {
            fields
                .get(key)
                .into_iter()
                .for_each(|at| at.check_keys_among("state", &at.file.declared("state")));
            fields.entries(key, |name, at| {
                let kind = state.get(name).and_then(|schema| schema.json["type"].as_str());
                if key == "append" && kind.is_some_and(|kind| kind != "array") {
                    at.report(
                        format!("`{name}` is not a list"),
                        "use `set`, or declare it as `type: array`",
                    );
                }
                at.tree(sees, Secrets::Refused)
            })
        };
        Some(Self {
            tool: fields.read("tool", At::one_tool),
            when: fields.read("when", |at| at.condition(sees)),
            set: changes("set"),
            append: changes("append"),
        })
    }
}
