//! From the tool names in a workflow to the tools that a model is offered.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::action;
use crate::flow::run::{Run, Scope};
use crate::host::Stop;
use crate::model::{Schema, ToolSpec};
use crate::text::names;
use crate::workflow::{McpServer, Tool, ToolKind};

#[derive(Clone)]
pub(in crate::flow) struct Offered<'a> {
    /// Its name in the workflow: `tool`, or `server.tool`.
    pub key: String,
    pub spec: ToolSpec,
    pub parameters: Option<Schema>,
    pub origin: Origin<'a>,
}

#[derive(Clone)]
pub(in crate::flow) enum Origin<'a> {
    Declared(&'a Tool),
    Mcp { name: &'a str, server: &'a McpServer, tool: String },
}

/// An MCP server's tools, each with its parameters if they are a schema that can be checked.
type Listing = Rc<[(ToolSpec, Option<Schema>)]>;

/// What each MCP server has listed, by its name.
#[derive(Clone, Default)]
pub(in crate::flow) struct Listings(BTreeMap<String, Listing>);

impl Offered<'_> {
    /// Whether a call may change something, or trouble somebody, so that a second one is not free.
    pub fn reaches_outside(&self) -> bool {
        match &self.origin {
            Origin::Declared(tool) => match tool.kind {
                ToolKind::Template(_) | ToolKind::Lookup(_) => false,
                ToolKind::Ask { .. } | ToolKind::Workflow(_) | ToolKind::Action(_) => true,
            },
            Origin::Mcp { .. } => true,
        }
    }
}

/// A key may name a whole MCP server.
pub(in crate::flow) async fn offer<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    keys: &[String],
) -> Result<Vec<Offered<'a>>, Stop> {
    let mut offered: Vec<Offered<'a>> = Vec::new();
    for key in keys {
        for tool in tools_named(run, scope, key).await? {
            match offered.iter().find(|other| other.spec.name == tool.spec.name) {
                None => offered.push(tool),
                Some(same) if same.key == tool.key => {}
                Some(other) => {
                    let (name, one, two) = (&tool.spec.name, &other.key, &tool.key);
                    return Err(Stop::Invalid(format!(
                        "a model would see both `{one}` and `{two}` as `{name}`; rename one"
                    )));
                }
            }
        }
    }
    Ok(offered)
}

/// For a key that the loader has found to name one tool.
pub(in crate::flow) async fn offer_one<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    key: &str,
) -> Result<Offered<'a>, Stop> {
    tools_named(run, scope, key)
        .await?
        .pop()
        .ok_or_else(|| Stop::Invalid(format!("there is no tool `{key}`")))
}

async fn tools_named<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    key: &str,
) -> Result<Vec<Offered<'a>>, Stop> {
    let workflow = scope.workflow;
    if let Some(tool) = workflow.tools.get(key) {
        let (spec, parameters) = (tool.spec.clone(), tool.parameters.clone());
        return Ok(vec![Offered {
            key: key.to_owned(),
            spec,
            parameters,
            origin: Origin::Declared(tool),
        }]);
    }
    let (server, wanted) =
        key.split_once('.').map_or((key, None), |(server, tool)| (server, Some(tool)));
    let Some((name, server)) = workflow.mcp_servers.get_key_value(server) else {
        return Err(Stop::Invalid(format!(
            "a context provider offers `{key}`, which is not a tool; declare it under `tools`"
        )));
    };
    let listing = listing(run, scope, name, server).await?;
    let chosen = listing.iter().filter(|(spec, _)| wanted.is_none_or(|wanted| spec.name == wanted));
    let offer = |(spec, parameters): &(ToolSpec, Option<Schema>)| Offered {
        key: format!("{name}.{}", spec.name),
        spec: ToolSpec {
            name: names::acceptable(&format!("{name}_{}", spec.name)),
            ..spec.clone()
        },
        parameters: parameters.clone(),
        origin: Origin::Mcp { name, server, tool: spec.name.clone() },
    };
    let tools: Vec<_> = chosen.map(offer).collect();
    if let Some(wanted) = wanted
        && tools.is_empty()
    {
        let known: Vec<&str> = listing.iter().map(|(spec, _)| spec.name.as_str()).collect();
        return Err(Stop::Invalid(format!(
            "the MCP server `{name}` has no tool `{wanted}`; it has: {}",
            known.join(", ")
        )));
    }
    Ok(tools)
}

async fn listing<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    name: &str,
    server: &McpServer,
) -> Result<Listing, Stop> {
    if let Some(listing) = run.listings.0.get(name) {
        return Ok(listing.clone());
    }
    let connection = action::connection(&mut run.renderer(scope), name, server).await?;
    let specs = run.effects.list_tools(connection).await?;
    let listing: Listing = specs
        .into_iter()
        .map(|spec| (spec.clone(), Schema::compile(spec.parameters).ok()))
        .collect();
    run.listings.0.insert(name.to_owned(), listing.clone());
    Ok(listing)
}
