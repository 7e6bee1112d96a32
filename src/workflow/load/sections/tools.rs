//! `tools`, and the places that name one.

use indexmap::IndexMap;
use serde_json::Value;

use super::models::Models;
use super::{actions, built_in_tools};
use crate::model::ToolSpec;
use crate::text::names;
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::{Field, one_of};
use crate::workflow::load::file;
use crate::workflow::load::keys::{
    APPROVALS, AskKeys, Keys, LookupKeys, RowKeys, ToolKeys, ToolKindKey,
};
use crate::workflow::load::scalars::{choice, duration, flag, name_among, parsed, text};
use crate::workflow::load::schemas::{property_names, schema};
use crate::workflow::load::templates::{prose, typed_prose};
use crate::workflow::load::trees::value_tree;
use crate::workflow::{
    ActionTemplate, BuiltInTool, FileOperation, Lookup, LookupRow, Schema, Shell, Tool, ToolKind,
};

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
    at.entries(|name, at| read(name, at, models)).into_values().flatten().collect()
}

/// The tool by its name, or each tool of a set as `SET.TOOL`.
fn read(name: &str, at: NodeCursor<'_>, models: &Models) -> Option<Vec<(String, Tool)>> {
    let keys = ToolKeys::read(at)?;
    let mut description = keys.description.read(text);
    let mut parameters = keys.parameters.read(parameters);
    let timeout = keys.timeout.read(duration);
    let approval = keys.approval.read(|at| choice(at, APPROVALS));
    let read_only = keys.read_only.read(flag);
    let action = |action| vec![ToolKind::Action(Box::new(action))];
    let built_in = |tool| action(ActionTemplate::BuiltIn(tool));
    let (kind, at) = one_of(&keys.kinds())?;
    let kinds = match kind {
        ToolKindKey::Template => vec![ToolKind::Template(typed_prose(at, ARGS)?)],
        ToolKindKey::Lookup => vec![ToolKind::Lookup(lookup(at)?)],
        ToolKindKey::Ask => vec![ask(at)?],
        ToolKindKey::Workflow => {
            let mut workflow = file::include(at, models)?;
            workflow.limits.timeout = workflow.limits.timeout.into_iter().chain(timeout).min();
            description = description.or(workflow.description.clone());
            parameters = parameters.or_else(|| Schema::compile(workflow.parameters()).ok());
            vec![ToolKind::Workflow(Box::new(workflow))]
        }
        ToolKindKey::Command => action(actions::command(at)?),
        ToolKindKey::Http => action(actions::http(at)?),
        ToolKindKey::ReadFile => action(actions::read_file(at)?),
        ToolKindKey::WriteFile => action(actions::write_file(at)?),
        ToolKindKey::Search => built_in(built_in_tools::search(at, models)?),
        ToolKindKey::Sql => built_in(built_in_tools::sql(at)?),
        ToolKindKey::Files => built_in_tools::files(at)?.into_iter().flat_map(built_in).collect(),
        ToolKindKey::Shell => built_in(built_in_tools::shell(at)?),
        ToolKindKey::Fetch => built_in(built_in_tools::fetch(at)?),
        ToolKindKey::Memory => {
            built_in_tools::memory(name, at)?.into_iter().flat_map(built_in).collect()
        }
    };
    if let Some(BuiltInTool::Shell(Shell { sandbox: false, .. })) = kinds.first()?.built_in()
        && let (Some(false), Some(at)) = (approval, keys.approval.get())
    {
        at.report("a shell with no sandbox always asks", "remove `approval`, or `sandbox: false`");
    }
    if let (Some(_), Some(at)) = (kinds.first()?.built_in(), keys.parameters.get()) {
        at.report("this kind of tool has parameters of its own", "remove `parameters`");
    }
    let tool = |kind: ToolKind| {
        let own = kind.built_in().and_then(|tool| Schema::compile(tool.parameters()).ok());
        let parameters = own.or_else(|| parameters.clone());
        let key = match kind.built_in() {
            Some(tool @ (BuiltInTool::Files { .. } | BuiltInTool::Memory { .. })) => {
                format!("{name}.{}", tool.kind())
            }
            _ => name.to_owned(),
        };
        let (description, json) =
            (description.as_deref(), parameters.as_ref().map(|own| &own.json));
        let spec = ToolSpec::new(&key.replace('.', "_"), description.map(str::trim), json);
        let needs_approval = is_asked_for(kind.built_in(), approval);
        let timeout = timeout.or_else(|| kind.built_in()?.default_timeout());
        let (given, exposure_to_agents, exposure_to_steps) = Default::default();
        (
            key,
            Tool {
                spec,
                parameters,
                given,
                read_only,
                timeout,
                needs_approval,
                kind,
                exposure_to_agents,
                exposure_to_steps,
            },
        )
    };
    let mut tools: Vec<_> = kinds.into_iter().map(tool).collect();

    // While the parameters are themselves in error, their names cannot be known.
    let is_known = parameters.is_some() || !keys.parameters.is_set();
    let known: Vec<_> =
        tools.iter().flat_map(|(_, tool)| property_names(&tool.spec.parameters)).collect();
    let given =
        keys.given.list(|at| if is_known { name_among(at, "parameter", &known) } else { text(at) });
    for (_, tool) in &mut tools {
        tool.given = keys.given.is_set().then(|| given.clone());
    }
    Some(tools)
}

/// In a set that can change something, it is the changes that are asked for.
fn is_asked_for(tool: Option<&BuiltInTool>, approval: Option<bool>) -> bool {
    match tool {
        Some(shell @ BuiltInTool::Shell(_)) => approval.unwrap_or(!shell.only_reads()),
        Some(BuiltInTool::Files { operation: FileOperation::Revert, .. }) => false,
        Some(
            tool @ (BuiltInTool::Files { keeps_markup: true, .. } | BuiltInTool::Memory { .. }),
        ) => approval == Some(true) && !tool.only_reads(),
        _ => approval == Some(true),
    }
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

/// A tool, an agent, or one tool of a set or a server. What an MCP server offers is only known
/// once it runs.
pub(super) fn one_tool(at: NodeCursor<'_>) -> Option<String> {
    let name = tool_or_server(at)?;
    let is_member = |member: &String| member.split_once('.').is_some_and(|(set, _)| set == name);
    let whole = if at.file.declared("mcp_servers").contains(&name.as_str()) {
        "MCP server"
    } else if built_in_tools::members(at).iter().any(is_member) {
        "set of tools"
    } else {
        return Some(name);
    };
    at.refuse(
        format!("`{name}` is a whole {whole}"),
        format!("name one of its tools, as `{name}.TOOL`"),
    )
}

/// The same, or a whole set or MCP server.
pub(super) fn tool_or_server(at: NodeCursor<'_>) -> Option<String> {
    let (name, servers) = (text(at)?, at.file.declared("mcp_servers"));
    let members = built_in_tools::members(at);
    let members = members.iter().map(String::as_str).collect();
    match name.split_once('.') {
        Some((server, _)) if servers.contains(&server) => Some(name),
        _ if at.file.declared("agents").contains(&name.as_str()) => Some(name),
        _ => name_among(at, "tool", &[at.file.declared("tools"), members, servers].concat()),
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
