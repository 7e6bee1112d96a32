//! What one load shares between its files: the way to read them, and what has been found so far.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use super::{SkillFiles, Sources, Used};
use crate::text::decode;
use crate::workflow::yaml::{Diagnostic, SourceFile};

const MAX_FILE: u64 = 4 << 20;
const MAX_SHOWN: usize = 30;

pub(super) struct Loader<'a> {
    pub sources: Sources<'a>,
    pub used: RefCell<Used>,
    /// Whether the workflow is only being checked, and is also searched for what looks unintended.
    pub lints: bool,
    /// Set while it is only being checked.
    pub skill_files: Option<SkillFiles>,
    mistakes: RefCell<Vec<Diagnostic>>,
    /// Those that a template has shown in its own place.
    shown_mistakes: RefCell<Vec<String>>,
    warnings: RefCell<Vec<String>>,
    models_read: Cell<usize>,
    workflows_included: Cell<usize>,
}

impl<'a> Loader<'a> {
    pub fn new(sources: Sources<'a>) -> Self {
        let (used, mistakes, shown_mistakes, warnings, models_read, workflows_included) =
            Default::default();
        Self {
            sources,
            used,
            lints: false,
            skill_files: None,
            mistakes,
            shown_mistakes,
            warnings,
            models_read,
            workflows_included,
        }
    }

    pub fn open(&self, path: &Path) -> Result<Arc<SourceFile>, String> {
        let name = path.display().to_string();
        let cannot = |why: &dyn std::fmt::Display| format!("cannot read {name}: {why}");
        let bytes = (self.sources.read)(path, MAX_FILE + 1).map_err(|error| cannot(&error))?;
        if bytes.len() as u64 > MAX_FILE {
            return Err(cannot(&"it is over the limit of 4 MiB"));
        }
        let text = decode(&bytes).map_err(|why| cannot(&why))?;
        Ok(Arc::new(SourceFile { name, text }))
    }

    pub fn next_model_number(&self) -> usize {
        self.models_read.replace(self.models_read.get() + 1)
    }

    /// Counts one more included workflow, and gives how many there now are.
    pub fn count_included(&self) -> usize {
        self.workflows_included.set(self.workflows_included.get() + 1);
        self.workflows_included.get()
    }

    pub fn report(&self, mistake: Diagnostic) {
        self.mistakes.borrow_mut().push(mistake);
    }

    pub fn report_shown(&self, report: String) {
        self.shown_mistakes.borrow_mut().push(report);
    }

    /// Notes something that does not keep the workflow from running.
    pub fn warn(&self, report: impl ToString) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < MAX_SHOWN {
            warnings.push(report.to_string().replacen("error: ", "", 1));
        }
    }

    pub fn ok_or_report<T>(&self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|mistake| self.report(mistake)).ok()
    }

    /// Makes warnings of the mistakes that another machine might not have. The other warnings are
    /// dropped if real mistakes remain, since they may only follow from those.
    pub fn excuse_this_machine(&self) {
        let (excused, mistakes): (Vec<_>, Vec<_>) =
            self.mistakes.take().into_iter().partition(|found| found.depends_on_machine);
        if !mistakes.is_empty() {
            self.warnings.take();
        }
        self.mistakes.replace(mistakes);
        for mistake in excused {
            self.warn(mistake);
        }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        Vec::from_iter(IndexSet::<String>::from_iter(self.warnings.take()))
    }

    /// What was read, unless any mistake was reported.
    pub fn verdict<T>(&self, read: Option<T>) -> Result<T, String> {
        let (mistakes, others) = (self.mistakes.take(), self.shown_mistakes.take());
        if mistakes.is_empty()
            && others.is_empty()
            && let Some(read) = read
        {
            return Ok(read);
        }
        let mut shown: IndexSet<_> =
            mistakes.iter().take(MAX_SHOWN).map(ToString::to_string).chain(others).collect();
        if mistakes.len() > MAX_SHOWN {
            shown.insert(format!("… and {} more", mistakes.len() - MAX_SHOWN));
        }
        Err(Vec::from_iter(shown).join("\n\n"))
    }
}
