//! From the tool names in a workflow to the tools that a model is offered.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::json;

use super::{action, built_in};
use crate::flow::run::{Run, Scope};
use crate::host::Stop;
use crate::model::{Schema, ToolSpec};
use crate::text::names;
use crate::workflow::{Agent, McpServer, Speaker, Tool};

#[derive(Clone)]
pub(in crate::flow) struct Offered<'a> {
    /// Its name in the workflow: `tool`, or `server.tool`.
    pub key: String,
    pub spec: ToolSpec,
    pub parameters: Option<Schema>,
    pub origin: ToolOrigin<'a>,
}

/// A tool, and the agent in whose name it is called.
#[derive(Clone)]
pub(in crate::flow) struct OwnedTool<'a> {
    pub tool: Offered<'a>,
    pub owner: &'a Agent,
}

#[derive(Clone)]
pub(in crate::flow) enum ToolOrigin<'a> {
    Declared(&'a Tool),
    Mcp { name: &'a str, server: &'a McpServer, tool: String, read_only: Option<bool> },
    Agent(&'a Speaker),
}

/// One tool of an MCP server.
struct McpTool {
    /// The server's own name for it.
    name: String,
    /// As a model sees it.
    spec: ToolSpec,
    /// `None` if they are no schema that can be checked.
    parameters: Option<Schema>,
    read_only: Option<bool>,
}

type Listing = Rc<[McpTool]>;

/// What has been found out about tools.
#[derive(Clone, Default)]
pub(in crate::flow) struct Listings {
    /// What each MCP server has listed, by its name.
    servers: BTreeMap<String, Listing>,
    /// Of each built-in tool, with the task that it was written for.
    descriptions: BTreeMap<String, (Rc<str>, String)>,
}

/// A key may name a whole MCP server.
pub(in crate::flow) async fn offer<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    keys: &[String],
) -> Result<Vec<Offered<'a>>, Stop> {
    let mut offered: Vec<Offered<'a>> = Vec::new();
    for key in keys {
        for mut tool in tools_named(run, scope, key).await? {
            describe(run, scope, &mut tool).await?;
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

/// The tools of several agents. Of two with one name, the first is kept.
pub(in crate::flow) async fn offer_all<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    lists: Vec<(&'a Agent, Vec<String>)>,
) -> Result<Vec<OwnedTool<'a>>, Stop> {
    let mut offered: Vec<OwnedTool<'a>> = Vec::new();
    for (owner, keys) in lists {
        for tool in offer(run, scope, &keys).await? {
            if offered.iter().all(|known| known.tool.spec.name != tool.spec.name) {
                offered.push(OwnedTool { tool, owner });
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

/// Gives a built-in tool its description.
pub(in crate::flow) async fn describe<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    offered: &mut Offered<'a>,
) -> Result<(), Stop> {
    let (ToolOrigin::Declared(declared), Some(tool)) = (&offered.origin, offered.built_in()) else {
        return Ok(());
    };
    let key = &offered.key;
    if run.listings.descriptions.get(key).is_none_or(|(task, _)| *task != scope.task) {
        let text = built_in::describe(&mut run.renderer(scope), key, declared, tool).await?;
        run.listings.descriptions.insert(key.clone(), (scope.task.clone(), text));
    }
    offered.spec.description.clone_from(&run.listings.descriptions[key].1);
    Ok(())
}

async fn tools_named<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    key: &str,
) -> Result<Vec<Offered<'a>>, Stop> {
    let workflow = scope.workflow;
    if let Some(agent) = workflow.agent_as_tool(key) {
        let task = json!({"type": "object", "properties": {"task": {"type": "string"}}, "required": ["task"]});
        let description = Some(agent.description()).filter(|text| !text.is_empty());
        let shown =
            names::acceptable_and_distinct(&Vec::from_iter(workflow.agents.keys().cloned()));
        let shown = workflow.agents.get_index_of(key).map_or(key, |position| &shown[position]);
        let spec = ToolSpec::new(shown, description.or(Some(key)), Some(&task));
        let parameters = Schema::compile(task).ok();
        return Ok(vec![Offered {
            key: key.to_owned(),
            spec,
            parameters,
            origin: ToolOrigin::Agent(agent),
        }]);
    }
    let declared = workflow.tools_at(key).map(|(key, tool)| Offered {
        key: key.clone(),
        spec: tool.spec.clone(),
        parameters: tool.parameters.clone(),
        origin: ToolOrigin::Declared(tool),
    });
    let declared: Vec<_> = declared.collect();
    if !declared.is_empty() {
        return Ok(declared);
    }
    let (server, wanted) =
        key.split_once('.').map_or((key, None), |(server, tool)| (server, Some(tool)));
    let Some((name, server)) = workflow.mcp_servers.get_key_value(server) else {
        return Err(Stop::Invalid(format!(
            "a context provider offers `{key}`, which is not a tool; declare it under `tools`"
        )));
    };
    let listing = listing(run, scope, name, server).await?;
    let chosen = match wanted {
        Some(wanted) => std::slice::from_ref(find(&listing, name, wanted)?),
        None => &listing,
    };
    let offer = |listed: &McpTool| Offered {
        key: format!("{name}.{}", listed.name),
        spec: listed.spec.clone(),
        parameters: listed.parameters.clone(),
        origin: ToolOrigin::Mcp {
            name,
            server,
            tool: listed.name.clone(),
            read_only: listed.read_only,
        },
    };
    Ok(chosen.iter().map(offer).collect())
}

fn find<'l>(listing: &'l [McpTool], server: &str, tool: &str) -> Result<&'l McpTool, Stop> {
    listing.iter().find(|listed| listed.name == tool).ok_or_else(|| {
        let known: Vec<&str> = listing.iter().map(|listed| listed.name.as_str()).collect();
        Stop::Invalid(format!(
            "the MCP server `{server}` has no tool `{tool}`; it has: {}",
            known.join(", ")
        ))
    })
}

async fn listing<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    name: &str,
    server: &McpServer,
) -> Result<Listing, Stop> {
    if let Some(listing) = run.listings.servers.get(name) {
        return Ok(listing.clone());
    }
    let connection = action::connection(&mut run.renderer(scope), name, server).await?;
    let specs = run.effects.list_tools(connection).await?;
    let whole: Vec<_> = specs.iter().map(|spec| format!("{name}_{}", spec.name)).collect();
    let shown = names::acceptable_and_distinct(&whole);
    let listed = |((spec, whole), shown): ((ToolSpec, &String), String)| {
        // A number says nothing of what the tool is for.
        let is_numbered = shown != names::acceptable(whole);
        let description = if is_numbered && spec.description != spec.name {
            format!("{}: {}", spec.name, spec.description)
        } else {
            spec.description
        };
        McpTool {
            name: spec.name,
            parameters: Schema::compile(spec.parameters.clone()).ok(),
            spec: ToolSpec {
                name: shown,
                description,
                parameters: spec.parameters,
                read_only: None,
            },
            read_only: spec.read_only,
        }
    };
    let listing: Listing = specs.into_iter().zip(&whole).zip(shown).map(listed).collect();
    // A misspelt name would leave the tool that was meant without its approval.
    for tool in server.approvals.keys() {
        find(&listing, name, tool)?;
    }
    run.listings.servers.insert(name.to_owned(), listing.clone());
    Ok(listing)
}
