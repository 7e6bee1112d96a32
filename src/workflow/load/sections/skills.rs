//! An agent's `skills`, and the tool by which it loads them.

use std::path::PathBuf;
use std::sync::Arc;

use crate::model::ToolSpec;
use crate::text::skill::{SkillMistake, head_of};
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::file;
use crate::workflow::yaml::{Diagnostic, Place, SourceFile, Spot};
use crate::workflow::{ActionTemplate, Agent, BuiltInTool, Schema, Tool, ToolKind};

/// Only `check` reads the skills here. A run reads them as an effect, so its replay needs none.
pub(super) fn folder(at: NodeCursor<'_>) -> Option<PathBuf> {
    let (folder, loader) = (file::path_of(at)?, at.file.loader);
    let Some(skill_files) = loader.skill_files else { return Some(folder) };
    let help = "the path is relative to the file that names it";
    for path in skill_files(&folder).map_or_else(|why| at.refuse(why, help), Some)? {
        match loader.open(&path) {
            Ok(source) => _ = loader.ok_or_report(check(source)),
            Err(why) => at.report(why, "mend the file, or remove the skill"),
        }
    }
    Some(folder)
}

fn check(source: Arc<SourceFile>) -> Result<(), Diagnostic> {
    let Err(SkillMistake { line, message, help }) = head_of(&source.text) else { return Ok(()) };
    let spot = Spot::Byte(SourceFile::offset_of(&source.text, line, 1));
    Err(Diagnostic::new(Place { source, spot }, message, help))
}

/// No declared tool can have this key.
pub(super) fn tool_key(agent: &str) -> String {
    format!("skills:{}", agent.replace('.', "_"))
}

pub(super) fn tool_of(agent: &Agent) -> Option<(String, Tool)> {
    let has_skills = !agent.skills.is_empty();
    let tool = has_skills.then(|| BuiltInTool::Skills { folders: agent.skills.clone() })?;
    let parameters = tool.parameters();
    let tool = Tool {
        spec: ToolSpec::new("load_skill", None, Some(&parameters)),
        parameters: Schema::compile(parameters).ok(),
        given: None,
        read_only: None,
        timeout: None,
        needs_approval: false,
        kind: ToolKind::Action(Box::new(ActionTemplate::BuiltIn(tool))),
        exposure_to_agents: Default::default(),
        exposure_to_steps: Default::default(),
    };
    Some((tool_key(&agent.name), tool))
}
