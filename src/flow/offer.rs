//! From the tool names in a workflow to the tools that a model is offered.

use std::sync::Arc;

use super::run::{Run, unexpected};
use crate::host::{Effect, Output, Stop};
use crate::model::ToolSpec;
use crate::text::names;
use crate::workflow::{McpServer, Schema, Tool};

#[derive(Clone)]
pub(super) struct Offered<'a> {
    /// Its name in the workflow: `tool`, or `server.tool`.
    pub key: String,
    pub spec: ToolSpec,
    pub parameters: Option<Schema>,
    pub source: Source<'a>,
}

#[derive(Clone)]
pub(super) enum Source<'a> {
    Declared(&'a Tool),
    Mcp { name: &'a str, server: &'a McpServer, tool: String },
}

/// An MCP server's tools, each with its parameters if they are a schema that can be checked.
pub(super) type Listing = Arc<[(ToolSpec, Option<Schema>)]>;

impl<'a> Run<'a> {
    pub async fn offer(&mut self, keys: &[String]) -> Result<Vec<Offered<'a>>, Stop> {
        let mut offered: Vec<Offered<'a>> = Vec::new();
        for key in keys {
            for tool in self.tools_named(key).await? {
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

    async fn tools_named(&mut self, key: &str) -> Result<Vec<Offered<'a>>, Stop> {
        let workflow = self.workflow;
        if let Some(tool) = workflow.tools.get(key) {
            let (spec, parameters) = (tool.spec.clone(), tool.parameters.clone());
            return Ok(vec![Offered {
                key: key.to_owned(),
                spec,
                parameters,
                source: Source::Declared(tool),
            }]);
        }
        let (server, wanted) =
            key.split_once('.').map_or((key, None), |(server, tool)| (server, Some(tool)));
        let Some((name, server)) = workflow.mcp_servers.get_key_value(server) else {
            return Err(Stop::Invalid(format!(
                "a context provider offers `{key}`, which is not a tool; declare it under `tools`"
            )));
        };
        let listing = self.listing(name, server).await?;
        let chosen =
            listing.iter().filter(|(spec, _)| wanted.is_none_or(|wanted| spec.name == wanted));
        let offer = |(spec, parameters): &(ToolSpec, Option<Schema>)| Offered {
            key: format!("{name}.{}", spec.name),
            spec: ToolSpec {
                name: names::acceptable(&format!("{name}_{}", spec.name)),
                ..spec.clone()
            },
            parameters: parameters.clone(),
            source: Source::Mcp { name, server, tool: spec.name.clone() },
        };
        let tools: Vec<_> = chosen.map(offer).collect();
        if let Some(wanted) = wanted.filter(|_| tools.is_empty()) {
            let known: Vec<&str> = listing.iter().map(|(spec, _)| spec.name.as_str()).collect();
            return Err(Stop::Invalid(format!(
                "the MCP server `{name}` has no tool `{wanted}`; it has: {}",
                known.join(", ")
            )));
        }
        Ok(tools)
    }

    async fn listing(&mut self, name: &str, server: &McpServer) -> Result<Listing, Stop> {
        if let Some(listing) = self.listings.get(name) {
            return Ok(listing.clone());
        }
        let effect = Effect::ToolList(self.connection(name, server).await?);
        let listing: Listing = match self.perform(&format!("{name}/tools"), &effect).await?.output {
            Output::Tools(specs) => specs
                .into_iter()
                .map(|spec| (spec.clone(), Schema::compile(spec.parameters).ok()))
                .collect(),
            other => return Err(unexpected(&other)),
        };
        self.listings.insert(name.to_owned(), listing.clone());
        Ok(listing)
    }
}
