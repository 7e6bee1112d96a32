//! `tools`, and the places that name one.

use indexmap::IndexMap;
use serde_json::Value;

use super::actions;
use super::models::Models;
use crate::model::ToolSpec;
use crate::text::names;
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::{Field, one_of};
use crate::workflow::load::file;
use crate::workflow::load::keys::{
    APPROVALS, AskKeys, Keys, LookupKeys, RowKeys, ToolKeys, ToolKindKey,
};
use crate::workflow::load::scalars::{choice, duration, name_among, parsed, text};
use crate::workflow::load::schemas::{property_names, schema};
use crate::workflow::load::templates::{prose, typed_prose};
use crate::workflow::load::trees::value_tree;
use crate::workflow::{Lookup, LookupRow, Schema, Tool, ToolKind};

/// What every template of a tool sees.
pub(super) const ARGS: &[&str] = &["args"];

pub(super) fn read_all(field: Field<'_>, models: &Models) -> IndexMap<String, Tool> {
    let Some(at) = field.get() else { return IndexMap::new() };
    let declared = at.file.declared("tools");
    at.check_keys(|name| {
        let mut earlier = declared.iter().take_while(|other| **other != name);
        match earlier.find(|other| names::letters(other) == names::letters(name)) {
            Some(twin) => Some((
                format!("`{name}` and `{twin}` are one name to servers that rewrite tool names"),
                "rename one of them".into(),
            )),
            None => objection_to_name(name),
        }
    });
    at.entries(|name, at| read(name, at, models))
}

fn read(name: &str, at: NodeCursor<'_>, models: &Models) -> Option<Tool> {
    let keys = ToolKeys::read(at)?;
    let mut description = keys.description.read(text);
    let mut parameters = keys.parameters.read(parameters);
    let (timeout, needs_approval) = (keys.timeout.read(duration), needs_approval(keys.approval));
    let action = |action| ToolKind::Action(Box::new(action));
    let (kind, at) = one_of(&keys.kinds())?;
    let kind = match kind {
        ToolKindKey::Template => ToolKind::Template(typed_prose(at, ARGS)?),
        ToolKindKey::Lookup => ToolKind::Lookup(lookup(at)?),
        ToolKindKey::Ask => ask(at)?,
        ToolKindKey::Workflow => {
            let mut workflow = file::include(at, models)?;
            workflow.limits.timeout = workflow.limits.timeout.into_iter().chain(timeout).min();
            description = description.or(workflow.description.clone());
            parameters = parameters.or_else(|| Schema::compile(workflow.parameters()).ok());
            ToolKind::Workflow(Box::new(workflow))
        }
        ToolKindKey::Command => action(actions::command(at)?),
        ToolKindKey::Http => action(actions::http(at)?),
        ToolKindKey::ReadFile => action(actions::read_file(at)?),
        ToolKindKey::WriteFile => action(actions::write_file(at)?),
    };
    let description = description.as_deref().map(str::trim);
    let spec = ToolSpec::new(name, description, parameters.as_ref().map(|schema| &schema.json));
    // While the parameters are themselves in error, their names cannot be known.
    let is_known = parameters.is_some() || !keys.parameters.is_set();
    let known = property_names(&spec.parameters);
    let given =
        keys.given.list(|at| if is_known { name_among(at, "parameter", &known) } else { text(at) });
    Some(Tool { spec, parameters, given, timeout, needs_approval, kind })
}

fn parameters(at: NodeCursor<'_>) -> Option<Schema> {
    let schema = schema(at)?;
    let is_object = match schema.json.get("type") {
        Some(kind) => kind == "object",
        None => schema.json.get("properties").is_some() || at.node.entries().count() == 0,
    };
    if !is_object {
        let help = "write `type: object`, and the arguments under `properties`";
        return at.refuse("a tool's parameters must describe an object", help);
    }
    Some(schema)
}

fn lookup(at: NodeCursor<'_>) -> Option<Lookup> {
    let keys = LookupKeys::read(at)?;
    let key = keys.key.need().and_then(|at| prose(at, ARGS));
    let otherwise = keys.otherwise.read(|at| prose(at, ARGS));
    let rows = keys.rows.need()?.list(lookup_row);
    Some(Lookup { key: key?, rows, otherwise })
}

fn lookup_row(at: NodeCursor<'_>) -> Option<LookupRow> {
    let keys = RowKeys::read(at)?;
    let result = keys.result.need().and_then(|at| typed_prose(at, ARGS));
    let folded = |text: &str| Some(names::fold(text)).filter(|folded| !folded.is_empty());
    let matches =
        keys.r#match.need()?.list(|at| parsed(at, "a word to look for in the key", folded));
    Some(LookupRow { matches, result: result? })
}

fn ask(at: NodeCursor<'_>) -> Option<ToolKind> {
    let keys = AskKeys::read(at)?;
    let each = keys.each.read(|at| value_tree(at, ARGS, &Value::Null));
    let sees = if keys.each.is_set() { &["args", "item"] } else { ARGS };
    Some(ToolKind::Ask { question: prose(keys.question.need()?, sees)?, each })
}

pub(super) fn needs_approval(approval: Field<'_>) -> bool {
    approval.read(|at| choice(at, APPROVALS)).unwrap_or(false)
}

/// A tool, or `server.tool`. What an MCP server offers is only known once it runs.
pub(super) fn one_tool(at: NodeCursor<'_>) -> Option<String> {
    let name = tool_or_server(at)?;
    if at.file.declared("mcp_servers").contains(&name.as_str()) {
        return at.refuse(
            format!("`{name}` is a whole MCP server"),
            format!("name one of its tools, as `{name}.TOOL`"),
        );
    }
    Some(name)
}

/// A tool, `server.tool`, or a whole MCP server.
pub(super) fn tool_or_server(at: NodeCursor<'_>) -> Option<String> {
    let (name, servers) = (text(at)?, at.file.declared("mcp_servers"));
    match name.split_once('.') {
        Some((server, _)) if servers.contains(&server) => Some(name),
        _ => name_among(at, "tool", &[at.file.declared("tools"), servers].concat()),
    }
}

pub(super) fn objection_to_name(name: &str) -> Option<(String, String)> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    (name.is_empty() || name.len() > 64 || !name.chars().all(is_allowed)).then(|| {
        (
            format!("servers do not accept the name `{name}`"),
            "use up to 64 of a-z, A-Z, 0-9, `_` and `-`".into(),
        )
    })
}
