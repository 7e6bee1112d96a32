//! The inputs on a command line, and the slips that people make in giving them.

use std::path::Path;

use serde_json::Value;

use super::files;
use crate::host::Stop;
use crate::live::expand_home;
use crate::workflow::{Tool, ToolKind, Workflow};

/// Reads `NAME=VALUE`, `NAME=@FILE` and `NAME=@-` for one workflow.
pub(super) struct InputReader<'a> {
    pub workflow: &'a Workflow,
    pub workflow_path: &'a Path,
    /// Standard input, if it was read for an input.
    pub stdin: Option<&'a str>,
}

/// Whether `input` asks for standard input.
pub(crate) fn is_from_stdin(input: &str) -> bool {
    input.split_once('=').is_some_and(|(_, value)| value == "@-")
}

/// The file of `NAME=@FILE`. A pipe is none, since it cannot be read again.
pub(super) fn file_of(input: &str) -> Option<&str> {
    let file = input.split_once('=')?.1.strip_prefix('@')?;
    (file != "-" && !file.starts_with("/dev/") && names_a_file(file)).then_some(file)
}

impl InputReader<'_> {
    pub fn read<'i>(
        &self,
        input: &'i str,
        notices: &mut Vec<String>,
    ) -> Result<(&'i str, Value), Stop> {
        let invalid = |why: &str| Stop::Invalid(format!("--input {input}: {why}"));
        let (name, written) = input
            .split_once('=')
            .ok_or_else(|| invalid("write --input name=value, or name=@file"))?;
        let text = match written.strip_prefix('@') {
            Some("-") => self
                .stdin
                .ok_or_else(|| {
                    invalid("standard input is in use here; give a file, as name=@file")
                })?
                .to_owned(),
            Some(file) => {
                files::read_document(&expand_home(file).map_err(Stop::Invalid)?, notices)?
            }
            None => written.to_owned(),
        };
        let parsed = self.workflow.inputs.parse(name, &text);
        let cure = format!("to give the file's text, write --input {name}=@{written}");
        match parsed {
            Err(why) if names_a_file(written) => Err(Stop::Invalid(format!("{why}\n{cure}"))),
            Err(why) => Err(Stop::Invalid(why)),
            Ok(Value::String(_)) if names_a_file(written) && self.wants_content(name) => {
                Err(Stop::Invalid(format!(
                    "the input `{name}` is only the name of a file; {cure}\n\
                     if the name is meant, pipe it to --input {name}=@-"
                )))
            }
            Ok(value) => Ok((name, value)),
        }
    }

    /// Refuses a task that nothing reads, or that only names a file which nothing could open.
    pub fn check_task(&self, task: &str) -> Result<(), Stop> {
        let file = task.strip_prefix('@').unwrap_or(task);
        if !self.workflow.uses_task() {
            Err(Stop::Invalid(
                "no step of this workflow reads the task that was given; leave it out, give it as \
                 an input, or use `{{ task }}` in a step"
                    .into(),
            ))
        } else if names_a_file(file) && !self.can_open_files() {
            Err(Stop::Invalid(format!(
                "the task is only the name of a file; to give the file's text, write --task - < {file}\n\
                 if the name is meant, pipe it to --task -"
            )))
        } else {
            Ok(())
        }
    }

    /// Whether the input is plainly meant to hold a file's text, and not its name.
    fn wants_content(&self, name: &str) -> bool {
        let source = files::read_text(self.workflow_path).unwrap_or_default();
        let source: String = source.split_whitespace().collect();
        let is_parsed = source.contains(&format!("inputs.{name}|from_"));
        let schema = self.workflow.inputs.schemas().get(name);
        let description =
            schema.and_then(|schema| schema.json["description"].as_str()).unwrap_or("");
        let label = format!("{name} {description}").to_lowercase();
        let is_called_a_path =
            ["path", "filename", "file_name", "file name"].iter().any(|word| label.contains(word));
        is_parsed || description.contains("=@") || !(is_called_a_path || self.can_open_files())
    }

    fn can_open_files(&self) -> bool {
        let opens_files = |tool: &Tool| match &tool.kind {
            ToolKind::Action(action) => action.reaches_local_files(),
            ToolKind::Workflow(_) => true,
            ToolKind::Template(_) | ToolKind::Lookup(_) | ToolKind::Ask { .. } => false,
        };
        self.workflow.attaches_pictures()
            || !self.workflow.mcp_servers.is_empty()
            || self.workflow.tools.values().any(opens_files)
    }
}

fn names_a_file(text: &str) -> bool {
    expand_home(text).is_ok_and(|path| path.is_file())
}
