//! The tools that come with runner: what a model is told of them, and what a call of one does.

use serde_json::Value;

use super::parts::{argv, folder};
use super::terms::Terms;
use crate::flow::run::Renderer;
use crate::host::{Job, LocalAction, Stop, TableFiles, ToolOutput, WriteGuard, diff};
use crate::template::TemplateContext;
use crate::text::csv::TableSettings;
use crate::text::cut_middle;
use crate::text::json::{count, text_of};
use crate::workflow::{BuiltInTool, FileOperation, Prompt, Template, Tool};

/// So much of the task is looked through for the names of cells.
const LONGEST_QUESTION: usize = 2000;

pub(super) async fn action(
    renderer: &mut Renderer<'_, '_>,
    tool: &BuiltInTool,
    args: &Value,
    terms: &Terms<'_>,
) -> Result<LocalAction, Stop> {
    let arg = |name: &str| text_of(&args[name]);
    Ok(match tool {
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
                    let from_line = count(&args["from_line"]).and_then(|line| line.try_into().ok());
                    LocalAction::ReadLines {
                        root,
                        path,
                        from_line: from_line.unwrap_or(1).max(1),
                        keeps_markup,
                        serving,
                    }
                }
                FileOperation::Edit => {
                    LocalAction::EditFile { root, path, old: arg("old"), new: arg("new"), guard }
                }
                FileOperation::Write => {
                    LocalAction::WriteFile { root, path, content: arg("content"), guard }
                }
            }
        }
    })
}

/// For `sql` this reads the files, to show their tables.
pub(super) async fn describe(
    renderer: &mut Renderer<'_, '_>,
    key: &str,
    declared: &Tool,
    tool: &BuiltInTool,
) -> Result<String, Stop> {
    let mut tables = None;
    if let BuiltInTool::Sql { files, settings } = tool {
        let action = LocalAction::DescribeTables {
            tables: table_files(renderer, files, settings).await?,
            question: cut_middle(&renderer.scope.task, LONGEST_QUESTION),
        };
        let job =
            Job { stops_run: !renderer.scope.may_fail, ..aside(renderer, key, "tables", action) };
        let output: ToolOutput = renderer
            .effects
            .run_job(job)
            .await?
            .map_err(|error| Stop::tool_failed(key, &error.message))?;
        for note in output.notes {
            renderer.findings.warn(renderer.effects, note);
        }
        tables = output.data;
    }
    // A tool that its author did not describe is described by its name.
    let own = Some(&declared.spec.description).filter(|text| **text != declared.spec.name);
    let names =
        TemplateContext::of("kind", tool.kind()).with("description", own).with("tables", tables);
    renderer.prompt(Prompt::ToolDescription, &names).await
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
