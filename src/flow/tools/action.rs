//! From a tool that touches the outside to the action that says exactly what will happen.

use serde_json::Value;

use super::parts::{argv, folder, pairs};
use super::terms::Terms;
use super::{Cause, ToolFailure, built_in};
use crate::flow::run::Renderer;
use crate::host::{Action, Connection, LocalAction, Process, Stop, Transport};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::workflow::{ActionTemplate, McpServer, McpTransport, Template};

pub(super) async fn action(
    renderer: &mut Renderer<'_, '_>,
    declared: &ActionTemplate,
    args: &Value,
    terms: &Terms<'_>,
) -> Result<Result<Action, ToolFailure>, Stop> {
    let names = &TemplateContext::of("args", args);
    Ok(Ok(match declared {
        ActionTemplate::Command(command) => Action::Command {
            process: Process {
                argv: match command_line(renderer, &command.argv, names, terms).await? {
                    Ok(words) => words,
                    Err(refusal) => return Ok(Err(refusal)),
                },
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
                guard: terms.guard.clone(),
            })
        }
        ActionTemplate::BuiltIn(tool) => built_in::action(renderer, tool, args, terms).await?,
    }))
}

/// Gives the refusal, if somebody else's text would be an option.
async fn command_line(
    renderer: &mut Renderer<'_, '_>,
    templates: &[Template],
    names: &TemplateContext,
    terms: &Terms<'_>,
) -> Result<Result<Vec<String>, ToolFailure>, Stop> {
    let mut words = Vec::new();
    for (position, template) in templates.iter().enumerate() {
        for word in argv(renderer, std::slice::from_ref(template), names).await? {
            if terms.is_stray_option(position, template, &words, &word) {
                let value = &cut_middle(&word, 200);
                return ToolFailure::of(renderer, Cause::LikeAnOption { value }).await.map(Err);
            }
            words.push(word);
        }
    }
    Ok(Ok(words))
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
