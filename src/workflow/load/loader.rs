//! What one load shares between its files: the way to read them, and what has been found so far.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use super::{Sources, Used};
use crate::text::decode;
use crate::workflow::yaml::{Diagnostic, SourceFile};

const MAX_FILE: u64 = 4 << 20;
const MAX_SHOWN: usize = 30;

pub(super) struct Loader<'a> {
    pub sources: Sources<'a>,
    pub used: RefCell<Used>,
    mistakes: RefCell<Vec<Diagnostic>>,
    models_read: Cell<usize>,
    workflows_included: Cell<usize>,
}

impl<'a> Loader<'a> {
    pub fn new(sources: Sources<'a>) -> Self {
        let (used, mistakes, models_read, workflows_included) = Default::default();
        Self { sources, used, mistakes, models_read, workflows_included }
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

    pub fn built_in(&self, name: &str) -> Arc<SourceFile> {
        let text = self.sources.built_in.get(name).cloned().unwrap_or_default();
        Arc::new(SourceFile { name: format!("built-in {name}"), text })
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

    pub fn ok_or_report<T>(&self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|mistake| self.report(mistake)).ok()
    }

    /// Takes out the mistakes that another machine might not have.
    pub fn take_warnings(&self) -> Vec<String> {
        let (warnings, mistakes): (Vec<_>, _) =
            self.mistakes.take().into_iter().partition(|found| found.depends_on_machine);
        self.mistakes.replace(mistakes);
        let warnings: IndexSet<_> = (warnings.iter().take(MAX_SHOWN))
            .map(|found| found.to_string().replacen("error: ", "", 1))
            .collect();
        warnings.into_iter().collect()
    }

    /// What was read, unless any mistake was reported.
    pub fn verdict<T>(&self, read: Option<T>) -> Result<T, String> {
        let mistakes = self.mistakes.take();
        if mistakes.is_empty()
            && let Some(read) = read
        {
            return Ok(read);
        }
        let mut shown: IndexSet<_> =
            mistakes.iter().take(MAX_SHOWN).map(ToString::to_string).collect();
        if mistakes.len() > MAX_SHOWN {
            shown.insert(format!("… and {} more", mistakes.len() - MAX_SHOWN));
        }
        Err(Vec::from_iter(shown).join("\n\n"))
    }
}
