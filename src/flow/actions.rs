//! From a tool that touches the outside to the effect that says exactly what will happen.

use indexmap::IndexMap;
use serde_json::Value;

use super::run::Run;
use crate::host::{Action, Connection, Process, Stop, Transport};
use crate::model::Sealed;
use crate::text::json::text_of;
use crate::workflow::{self, McpServer, McpTransport, Template, TemplateContext, Tree};

impl Run<'_> {
    pub async fn action(
        &mut self,
        declared: &workflow::ActionTemplate,
        names: &TemplateContext,
    ) -> Result<Action, Stop> {
        Ok(match declared {
            workflow::ActionTemplate::Command(command) => Action::Command {
                process: Process {
                    argv: self.argv(&command.argv, names).await?,
                    cwd: self
                        .optional_text(command.cwd.as_ref(), names)
                        .await?
                        .filter(|cwd| !cwd.is_empty()),
                    env: self.pairs(&command.env, names).await?,
                },
                stdin: self.optional_text(command.stdin.as_ref(), names).await?,
                ok_exit_codes: command.ok_exit_codes.clone(),
            },
            workflow::ActionTemplate::Http(http) => Action::Http {
                method: http.method.clone(),
                url: self.sealed(&http.url, names).await?,
                query: self.pairs(&http.query, names).await?,
                headers: self.pairs(&http.headers, names).await?,
                json: match &http.json {
                    Some(json) => Some(self.tree(json, names).await?),
                    None => None,
                },
            },
            workflow::ActionTemplate::ReadFile { root, path } => Action::ReadFile {
                root: self.root(root.as_ref()).await?,
                path: self.text(path, names).await?,
            },
            workflow::ActionTemplate::WriteFile { root, path, content } => Action::WriteFile {
                root: self.root(root.as_ref()).await?,
                path: self.text(path, names).await?,
                content: self.text(content, names).await?,
            },
        })
    }

    pub async fn connection(&mut self, name: &str, server: &McpServer) -> Result<Connection, Stop> {
        let names = &TemplateContext::default();
        let transport = match &server.transport {
            McpTransport::Stdio { argv, env } => Transport::Stdio(Process {
                argv: self.argv(argv, names).await?,
                cwd: None,
                env: self.pairs(env, names).await?,
            }),
            McpTransport::Http { url, headers } => Transport::Http {
                url: self.sealed(url, names).await?,
                headers: self.pairs(headers, names).await?,
            },
        };
        Ok(Connection { server: name.to_owned(), transport, timeout: server.timeout })
    }

    async fn root(&mut self, root: Option<&Template>) -> Result<String, Stop> {
        let root = self.optional_text(root, &TemplateContext::default()).await?;
        Ok(root.filter(|root| !root.is_empty()).unwrap_or_else(|| ".".into()))
    }

    /// A list is spliced, and a null is left out.
    async fn argv(
        &mut self,
        templates: &[Template],
        names: &TemplateContext,
    ) -> Result<Vec<String>, Stop> {
        let mut argv = Vec::new();
        for template in templates {
            let values = match self.value(template, names).await? {
                Value::Array(items) => items,
                single => vec![single],
            };
            argv.extend(values.iter().filter(|value| !value.is_null()).map(text_of));
        }
        Ok(argv)
    }

    /// A list repeats its name, and a null is left out.
    async fn pairs(
        &mut self,
        trees: &IndexMap<String, Tree>,
        names: &TemplateContext,
    ) -> Result<Vec<(String, Sealed)>, Stop> {
        let mut pairs = Vec::new();
        for (name, tree) in trees {
            let values = self.tree(tree, names).await?.into_texts();
            pairs.extend(values.into_iter().map(|value| (name.clone(), value)));
        }
        Ok(pairs)
    }
}
