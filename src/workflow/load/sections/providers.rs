//! `context`: the providers, and their rules for the state.

use indexmap::IndexMap;
use serde_json::Value;

use super::facts;
use super::tools::{one_tool, tool_or_server};
use crate::model::Role;
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::{Field, check_keys_among};
use crate::workflow::load::keys::{
    AddKeys, EditKeys, Keys, MessageKeys, ProviderKeys, ROLES, RuleKeys,
};
use crate::workflow::load::scalars::choice;
use crate::workflow::load::templates::{condition, prose};
use crate::workflow::load::trees::value_tree;
use crate::workflow::{AfterRule, Edit, Listed, Provider, Schema, Template, Tree};

const CONTEXT: &[&str] = &["context"];

pub(super) fn read(at: NodeCursor<'_>, state: &IndexMap<String, Schema>) -> Option<Provider> {
    let keys = ProviderKeys::read(at)?;
    Some(Provider {
        when: keys.when.read(|at| condition(at, &[])),
        add: keys
            .add
            .read(AddKeys::read)
            .map(|keys| Edit { facts: facts::of_provider(keys.facts), ..edit(&keys.edit) }),
        replace: keys.replace.read(EditKeys::read).map(|keys| edit(&keys)),
        after: keys.after.list(|at| after_rule(at, state)),
    })
}

fn edit(keys: &EditKeys<'_>) -> Edit {
    Edit {
        instructions: keys.instructions.read(|at| prose(at, CONTEXT)),
        messages: keys.messages.read(|at| listed(at, message)),
        tools: keys.tools.read(|at| listed(at, tool_or_server)),
        facts: Vec::new(),
    }
}

fn message(at: NodeCursor<'_>) -> Option<(Role, Template)> {
    let keys = MessageKeys::read(at)?;
    let role = keys.role.need().and_then(|at| choice(at, ROLES));
    let content = prose(keys.content.need()?, CONTEXT)?;
    Some((role?, content))
}

fn listed<'a, T>(
    at: NodeCursor<'a>,
    item: impl FnMut(NodeCursor<'a>) -> Option<T>,
) -> Option<Listed<T>> {
    if at.node.as_text().is_some_and(|text| text.contains("{{")) {
        prose(at, CONTEXT).map(Listed::Computed)
    } else {
        Some(Listed::Written(at.list(item)))
    }
}

fn after_rule(at: NodeCursor<'_>, state: &IndexMap<String, Schema>) -> Option<AfterRule> {
    let keys = RuleKeys::read(at)?;
    let sees: &[&str] = if keys.tool.is_set() { &["args", "result"] } else { &["reply"] };
    let tool = keys.tool.read(one_tool);
    let when = keys.when.read(|at| condition(at, sees));
    let schema_of = |name| state.get(name).map_or(&Value::Null, |schema| &schema.json);
    let set = new_state(keys.set, state, sees);
    check_state_names(keys.append);
    let append = keys.append.entries(|name, at| {
        let kind = schema_of(name)["type"].as_str();
        if kind.is_some_and(|kind| kind != "array") {
            at.report(
                format!("`{name}` is not a list"),
                "use `set`, or declare it as `type: array`",
            );
        }
        let (list, is_one_item) = (schema_of(name), at.node.items().is_empty());
        value_tree(at, sees, if is_one_item { &list["items"] } else { list })
    });
    Some(AfterRule { tool, when, set, append })
}

pub(super) fn new_state(
    set: Field<'_>,
    state: &IndexMap<String, Schema>,
    sees: &[&str],
) -> IndexMap<String, Tree> {
    check_state_names(set);
    set.entries(|name, at| {
        value_tree(at, sees, state.get(name).map_or(&Value::Null, |schema| &schema.json))
    })
}

fn check_state_names(changes: Field<'_>) {
    if let Some(at) = changes.get() {
        check_keys_among(at, "state", &at.file.declared("state"));
    }
}
