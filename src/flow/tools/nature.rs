//! What a call of a tool may do, as far as its declaration tells.

use super::offer::{Offered, ToolOrigin};
use crate::text::names;
use crate::text::words::{ACTING_VERBS, FREE_TEXT, READING_VERBS};
use crate::workflow::{ActionTemplate, BuiltInTool, Tool, ToolKind};

impl<'a> Offered<'a> {
    fn declared(&self) -> Option<&'a Tool> {
        if let ToolOrigin::Declared(tool) = self.origin { Some(tool) } else { None }
    }

    pub fn built_in(&self) -> Option<&'a BuiltInTool> {
        self.declared()?.kind.built_in()
    }

    /// `None` if the author has left it to the default.
    pub fn given(&self) -> Option<&'a [String]> {
        self.declared()?.given.as_deref()
    }

    pub fn needs_approval(&self) -> bool {
        match &self.origin {
            ToolOrigin::Declared(tool) => tool.needs_approval,
            ToolOrigin::Mcp { server, tool, .. } => server.needs_approval(tool),
            ToolOrigin::Agent(_) => false,
        }
    }

    /// What its author or its server says of it.
    fn read_only(&self) -> Option<bool> {
        match &self.origin {
            ToolOrigin::Declared(tool) => tool.read_only,
            ToolOrigin::Mcp { read_only, .. } => *read_only,
            ToolOrigin::Agent(_) => None,
        }
    }

    /// Whether a call is known to change nothing and to trouble nobody.
    pub fn only_reads(&self) -> bool {
        let by_kind = |tool: &Tool| match &tool.kind {
            ToolKind::Ask { .. } | ToolKind::Workflow(_) => false,
            kind => !kind.may_act(),
        };
        self.read_only().unwrap_or_else(|| self.declared().is_some_and(by_kind))
    }

    /// Whether acting is what it is for. A command may act, but `get_order` is not for that.
    pub fn is_for_acting(&self) -> bool {
        if let Some(read_only) = self.read_only() {
            return !read_only;
        } else if let Some(built_in) = self.built_in() {
            // Its description is no guide: those of `sql` and `shell` start with "Runs".
            return !built_in.only_reads();
        }
        let by_kind = self.declared().is_some_and(|tool| match &tool.kind {
            ToolKind::Ask { .. } => true,
            ToolKind::Action(action) => match &**action {
                ActionTemplate::Http(http) => matches!(&*http.method, "PUT" | "PATCH" | "DELETE"),
                other => other.changes_files(),
            },
            ToolKind::Template(_) | ToolKind::Lookup(_) | ToolKind::Workflow(_) => false,
        });
        let is_among = |verbs: &[&str], word: &String| verbs.contains(&word.as_str());
        let (name, description) =
            (names::words(&self.spec.name), names::words(&self.spec.description));
        let mut words = name.iter().chain(description.first());
        let verb = words.find(|word| is_among(READING_VERBS, word) || is_among(ACTING_VERBS, word));
        by_kind || verb.is_some_and(|verb| is_among(ACTING_VERBS, verb))
    }

    /// Whether it looks a thing up by a key, and not by words that the model must choose.
    pub fn takes_leads(&self) -> bool {
        let parameters = self.spec.parameters["properties"].as_object().into_iter().flatten();
        let mut words = parameters.flat_map(|(name, _)| names::words(name));
        !words.any(|word| FREE_TEXT.contains(&word.as_str()))
            && !self.is_for_acting()
            && self.built_in().is_none()
            && !matches!(self.origin, ToolOrigin::Agent(_))
    }

    /// Whether a second call with the same arguments is worth sparing.
    pub fn reaches_outside(&self) -> bool {
        match self.declared().map(|tool| &tool.kind) {
            // What it reads may have been edited since.
            _ if self.built_in().is_some_and(BuiltInTool::only_reads) => false,
            Some(ToolKind::Template(_) | ToolKind::Lookup(_)) => false,
            Some(ToolKind::Ask { .. } | ToolKind::Workflow(_) | ToolKind::Action(_)) | None => true,
        }
    }

    /// Whether its result is a template of the author's.
    pub(super) fn renders_its_result(&self) -> bool {
        matches!(
            self.declared().map(|tool| &tool.kind),
            Some(ToolKind::Template(_) | ToolKind::Lookup(_))
        )
    }

    /// Whether all that it gives is read from files, or says which file was written.
    pub(super) fn works_on_files(&self) -> bool {
        let Some(ToolKind::Action(action)) = self.declared().map(|tool| &tool.kind) else {
            return false;
        };
        !matches!(
            **action,
            ActionTemplate::Command(_)
                | ActionTemplate::Http(_)
                | ActionTemplate::BuiltIn(
                    BuiltInTool::Sql { .. } | BuiltInTool::Shell(_) | BuiltInTool::Fetch { .. }
                )
        )
    }
}
