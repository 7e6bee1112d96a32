//! The terms on which a tool that touches the outside is called. They follow from who calls it.

use std::path::PathBuf;
use std::time::Duration;

use super::Caller;
use crate::flow::run::{Run, Scope};
use crate::host::{Extent, FileView, Replaces, Serving, WriteGuard};
use crate::text::command_line::may_be_option_after;
use crate::workflow::{ActionTemplate, Exposure, Speaker, Template, Tool};

pub(super) struct Terms<'t> {
    pub timeout: Option<Duration>,
    pub serving: Serving,
    pub guard: WriteGuard,
    /// The folders of the calling agent's skills.
    pub skills: Vec<PathBuf>,
    exposure: &'t Exposure,
}

impl<'t> Terms<'t> {
    pub fn of(
        run: &Run<'_>,
        scope: &Scope<'_>,
        caller: Caller<'_>,
        tool: &'t Tool,
        action: &ActionTemplate,
    ) -> Self {
        let (serving, exposure) = if caller.is_step() {
            (Serving::Whole, &tool.exposure_to_steps)
        } else {
            (Serving::Portion, &tool.exposure_to_agents)
        };
        let replaces = match exposure.path {
            _ if scope.is_in_doubt => Replaces::NoFile,
            true => Replaces::OnlyRead,
            false => Replaces::AnyFile,
        };
        let readings =
            if action.changes_files() { run.readings.of(caller.agent()) } else { Vec::new() };
        let guard =
            WriteGuard { replaces, readings, protect: Vec::new(), is_by_model: !caller.is_step() };
        let agent = scope.workflow.agents.get(caller.agent()).and_then(Speaker::local);
        let skills = agent.map(|agent| agent.skills.clone()).unwrap_or_default();
        Self { timeout: tool.timeout, serving, guard, skills, exposure }
    }

    /// Whether `word` would be an option that the author did not write. It comes after `before`,
    /// from the template at `position` in `argv`.
    pub fn is_stray_option(
        &self,
        position: usize,
        template: &Template,
        before: &[String],
        word: &str,
    ) -> bool {
        let source = template.source();
        let is_mark = |c: char| c.is_whitespace() || "'\"{}%[](),~".contains(c);
        let mut written = source.split(is_mark).filter(|text| !text.trim_matches('-').is_empty());
        // A value may be joined to its flag, as in `'--name=' ~ args.name`.
        let is_written =
            written.any(|flag| flag == word || (flag.ends_with('=') && word.starts_with(flag)));
        word.starts_with('-')
            && self.exposure.words.contains(&position)
            && !source.starts_with('-')
            && !is_written
            && may_be_option_after(before)
    }

    pub fn has_models_query(&self) -> bool {
        self.exposure.query
    }

    /// Keeps track of what the caller knows of a file that it has read or changed.
    pub fn note_view(&self, run: &mut Run<'_>, caller: Caller<'_>, view: FileView, shown: &str) {
        let is_change = matches!(view.extent, Extent::Written | Extent::Edited { .. });
        if is_change && !self.exposure.path {
            run.readings.forget(caller.agent(), &view.file);
        } else {
            run.readings.note(caller.agent(), view, shown);
        }
    }
}
