//! From a tool that touches the outside to the action that says exactly what will happen.

use std::time::Duration;

use indexmap::IndexMap;
use serde_json::Value;

use super::built_in;
use crate::flow::run::Renderer;
use crate::host::{Action, Connection, LocalAction, Process, Stop, Transport};
use crate::model::Sealed;
use crate::template::TemplateContext;
use crate::text::json::text_of;
use crate::workflow::{ActionTemplate, McpServer, McpTransport, Template, Tree};

pub(super) async fn action(
    renderer: &mut Renderer<'_, '_>,
    declared: &ActionTemplate,
    args: &Value,
    timeout: Option<Duration>,
) -> Result<Action, Stop> {
    let names = &TemplateContext::of("args", args);
    Ok(match declared {
        ActionTemplate::Command(command) => Action::Command {
            process: Process {
                argv: argv(renderer, &command.argv, names).await?,
                cwd: renderer
                    .optional_text(command.cwd.as_ref(), names)
                    .await?
                    .filter(|cwd| !cwd.is_empty()),
                env: pairs(renderer, &command.env, names).await?,
            },
            stdin: renderer.optional_text(command.stdin.as_ref(), names).await?,
            encoding: command.encoding.clone(),
            ok_exit_codes: command.ok_exit_codes.clone(),
            gives_details: command.result.is_some(),
        },
        ActionTemplate::Http(http) => Action::Http {
            method: http.method.clone(),
            url: renderer.sealed(&http.url, names).await?,
            query: pairs(renderer, &http.query, names).await?,
            headers: pairs(renderer, &http.headers, names).await?,
            json: match &http.json {
                Some(json) => Some(renderer.tree(json, names).await?),
                None => None,
            },
        },
        ActionTemplate::ReadFile { root, path, drops_markup } => {
            Action::Local(LocalAction::ReadFile {
                root: folder(renderer, root.as_ref()).await?,
                path: renderer.text(path, names).await?,
                drops_markup: *drops_markup,
            })
        }
        ActionTemplate::WriteFile { root, path, content } => {
            Action::Local(LocalAction::WriteFile {
                root: folder(renderer, root.as_ref()).await?,
                path: renderer.text(path, names).await?,
                content: renderer.text(content, names).await?,
            })
        }
        ActionTemplate::BuiltIn(tool) => {
            Action::Local(built_in::action(renderer, tool, args, timeout).await?)
        }
    })
}

pub(super) async fn connection(
    renderer: &mut Renderer<'_, '_>,
    name: &str,
    server: &McpServer,
) -> Result<Connection, Stop> {
    let names = &TemplateContext::default();
    let transport = match &server.transport {
        McpTransport::Stdio { argv: words, env } => Transport::Stdio(Process {
            argv: argv(renderer, words, names).await?,
            cwd: None,
            env: pairs(renderer, env, names).await?,
        }),
        McpTransport::Http { url, headers } => Transport::Http {
            url: renderer.sealed(url, names).await?,
            headers: pairs(renderer, headers, names).await?,
        },
    };
    Ok(Connection { server: name.to_owned(), transport, start_timeout: server.start_timeout })
}

pub(super) async fn folder(
    renderer: &mut Renderer<'_, '_>,
    root: Option<&Template>,
) -> Result<String, Stop> {
    let root = renderer.optional_text(root, &TemplateContext::default()).await?;
    Ok(root.filter(|root| !root.is_empty()).unwrap_or_else(|| ".".into()))
}

/// A list is spliced, and a null is left out.
pub(in crate::flow) async fn argv(
    renderer: &mut Renderer<'_, '_>,
    templates: &[Template],
    names: &TemplateContext,
) -> Result<Vec<String>, Stop> {
    let mut argv = Vec::new();
    for template in templates {
        let values = match renderer.value(template, names).await? {
            Value::Array(items) => items,
            single => vec![single],
        };
        argv.extend(values.iter().filter(|value| !value.is_null()).map(text_of));
    }
    Ok(argv)
}

/// A list repeats its name, and a null is left out.
async fn pairs(
    renderer: &mut Renderer<'_, '_>,
    trees: &IndexMap<String, Tree>,
    names: &TemplateContext,
) -> Result<Vec<(String, Sealed)>, Stop> {
    let mut pairs = Vec::new();
    for (name, tree) in trees {
        let values = renderer.tree(tree, names).await?.into_texts();
        pairs.extend(values.into_iter().map(|value| (name.clone(), value)));
    }
    Ok(pairs)
}
