//! The tools that come with runner: what a model is told of them, and what a call of one does.

use serde_json::{Value, json};

use super::parts::{argv, folder};
use super::terms::Terms;
use crate::flow::run::Renderer;
use crate::host::{
    Action, Fetch, Job, LocalAction, Script, Serving, Stop, TableFiles, ToolOutput, WriteGuard,
};
use crate::template::TemplateContext;
use crate::text::csv::TableSettings;
use crate::text::json::{count, text_of};
use crate::text::{cut_middle, diff, names};
use crate::workflow::{BuiltInTool, FileOperation, MemoryOperation, Prompt, Template, Tool};

/// So much of the task is looked through for the names of cells.
const LONGEST_QUESTION: usize = 2000;
/// So many of its root's files are named in the description of a shell.
const MOST_FILES: usize = 30;

pub(super) async fn action(
    renderer: &mut Renderer<'_, '_>,
    tool: &BuiltInTool,
    args: &Value,
    terms: &Terms<'_>,
) -> Result<Action, Stop> {
    let arg = |name: &str| text_of(&args[name]);
    let from_line = count(&args["from_line"]).and_then(|line| line.try_into().ok());
    let from_line = from_line.unwrap_or(1).max(1);
    Ok(Action::Local(match tool {
        BuiltInTool::Shell(shell) => {
            return Ok(Action::Shell(Script {
                script: arg("script"),
                root: folder(renderer, shell.root.as_ref()).await?,
                write: shell.write,
                network: shell.network,
                sandbox: shell.sandbox,
                skills: terms.skills.clone(),
                is_step: terms.serving == Serving::Whole,
            }));
        }
        BuiltInTool::Fetch { hosts } => {
            let mut hosts = match hosts[..] {
                [] => vec!["*".into()],
                _ => argv(renderer, hosts, &TemplateContext::default()).await?,
            };
            hosts.retain(|host| !host.is_empty());
            return Ok(Action::Fetch(Fetch {
                url: arg("url"),
                from_line,
                hosts,
                serving: terms.serving,
            }));
        }
        BuiltInTool::Memory { name, file, operation } => {
            let file = memory_file(renderer, name, file.as_ref()).await?;
            match operation {
                MemoryOperation::Remember => LocalAction::Remember { file, text: arg("text") },
                MemoryOperation::Recall => LocalAction::Recall { file, query: arg("query") },
                MemoryOperation::Forget => LocalAction::Forget { file, text: arg("text") },
            }
        }
        BuiltInTool::Skills { folders } => LocalAction::ReadSkill {
            folders: folders.clone(),
            name: arg("name"),
            file: arg("file"),
            from_line,
        },
        BuiltInTool::Search { root, top, embedder } => LocalAction::Search {
            root: folder(renderer, root.as_ref()).await?,
            query: arg("query"),
            top: *top,
            embedder: embedder.clone(),
        },
        BuiltInTool::Sql { files, settings } => {
            let tables = table_files(renderer, files, settings).await?;
            LocalAction::Query { tables, query: arg("query"), time: terms.timeout }
        }
        BuiltInTool::Files { root, operation, keeps_markup, protect } => {
            let (root, path, keeps_markup) =
                (folder(renderer, root.as_ref()).await?, arg("path"), *keeps_markup);
            let protect = argv(renderer, protect, &TemplateContext::default()).await?;
            let (serving, guard) = (terms.serving, WriteGuard { protect, ..terms.guard.clone() });
            match operation {
                FileOperation::List => LocalAction::ListFiles { root, path, serving },
                FileOperation::Grep => LocalAction::GrepFiles {
                    root,
                    path,
                    pattern: arg("pattern"),
                    keeps_markup,
                    serving,
                },
                FileOperation::Read => {
                    LocalAction::ReadLines { root, path, from_line, keeps_markup, serving }
                }
                FileOperation::Edit => {
                    LocalAction::EditFile { root, path, old: arg("old"), new: arg("new"), guard }
                }
                FileOperation::Write => {
                    LocalAction::WriteFile { root, path, content: arg("content"), guard }
                }
                FileOperation::Locate => {
                    LocalAction::Locate { root, trace: arg("trace"), protect: guard.protect }
                }
                FileOperation::Revert => LocalAction::Revert { root },
            }
        }
    }))
}

/// The file of the memory that is called `name`.
pub(in crate::flow) async fn memory_file(
    renderer: &mut Renderer<'_, '_>,
    name: &str,
    file: Option<&Template>,
) -> Result<String, Stop> {
    let file = renderer.optional_text(file, &TemplateContext::default()).await?;
    let own =
        || format!(".runner/memory/{}-{name}.md", names::acceptable(&renderer.scope.workflow.name));
    Ok(file.filter(|file| !file.is_empty()).unwrap_or_else(own))
}

/// This reads what the model is shown: the tables of an `sql`, the files of a `shell`, or the skills.
pub(super) async fn describe(
    renderer: &mut Renderer<'_, '_>,
    key: &str,
    declared: &Tool,
    tool: &BuiltInTool,
) -> Result<String, Stop> {
    // A tool that its author did not describe is described by its name.
    let own = Some(&declared.spec.description).filter(|text| **text != declared.spec.name);
    let mut names = TemplateContext::of("kind", tool.kind()).with("description", own);
    for name in ["tables", "files", "shell", "skills"] {
        names.set(name, ());
    }
    match tool {
        BuiltInTool::Sql { files, settings } => {
            let action = LocalAction::DescribeTables {
                tables: table_files(renderer, files, settings).await?,
                question: cut_middle(&renderer.scope.task, LONGEST_QUESTION),
            };
            names.set("tables", look(renderer, key, "tables", action).await?.data);
        }
        BuiltInTool::Shell(shell) => {
            let root = folder(renderer, shell.root.as_ref()).await?;
            let action =
                LocalAction::ListFiles { root, path: ".".into(), serving: Serving::Portion };
            let listed = look(renderer, key, "files", action).await?.text;
            let files = first_of(listed.lines().collect());
            renderer.sources.add_given(files.join("\n"));
            names.set("files", files);
            names.set("shell", json!({"write": shell.write, "network": shell.network}));
        }
        BuiltInTool::Skills { folders } => {
            let action = LocalAction::ListSkills { folders: folders.clone() };
            let skills = look(renderer, key, "list", action).await?.data.unwrap_or_default();
            renderer.sources.add_given(text_of(&skills));
            names.set("skills", skills);
        }
        _ => {}
    }
    renderer.prompt(Prompt::ToolDescription, &names).await
}

/// Those nearest the top of their folder.
fn first_of(mut files: Vec<&str>) -> Vec<&str> {
    files.sort_by_key(|file| file.matches('/').count());
    if files.len() > MOST_FILES {
        files.splice(MOST_FILES.., ["…"]);
    }
    files
}

/// A reading without which the tool `key` cannot be offered.
async fn look(
    renderer: &mut Renderer<'_, '_>,
    key: &str,
    purpose: &str,
    action: LocalAction,
) -> Result<ToolOutput, Stop> {
    let job = Job { stops_run: !renderer.scope.may_fail, ..aside(renderer, key, purpose, action) };
    let output = renderer.effects.run_job(job).await?;
    let mut output: ToolOutput = output.map_err(|error| Stop::tool_failed(key, &error.message))?;
    for note in output.notes.drain(..) {
        renderer.findings.warn(renderer.effects, note);
    }
    Ok(output)
}

/// For an approval: what a write would change, if the file is there.
pub(super) async fn preview(
    renderer: &mut Renderer<'_, '_>,
    key: &str,
    action: &LocalAction,
) -> Result<Option<String>, Stop> {
    let LocalAction::WriteFile { root, path, content, .. } = action else { return Ok(None) };
    let read =
        LocalAction::ReadFile { root: root.clone(), path: path.clone(), drops_markup: false };
    let job = aside(renderer, key, "before", read);
    let old: Option<ToolOutput> = renderer.effects.run_job(job).await?.ok();
    let (path, root) = (Value::from(path.as_str()), Value::from(root.as_str()));
    Ok(old.map(|old| format!("overwrite {path} in {root}:\n{}", diff(&old.text, content))))
}

/// A reading that runner does for itself, on behalf of the tool `key`.
fn aside(renderer: &Renderer<'_, '_>, key: &str, purpose: &str, action: LocalAction) -> Job {
    let limit = renderer.scope.workflow.limits.max_tool_output;
    Job::aside(format!("{key}.{purpose}"), action, limit)
}

async fn table_files(
    renderer: &mut Renderer<'_, '_>,
    files: &[Template],
    settings: &TableSettings,
) -> Result<TableFiles, Stop> {
    let files = argv(renderer, files, &TemplateContext::default()).await?;
    Ok(TableFiles { files, settings: settings.clone() })
}
