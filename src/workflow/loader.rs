//! Loading a workflow with the files that it names. Files are read through a callback.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::diagnostic::Diagnostic;
use super::flow::Outline;
use super::keys;
use super::reader::At;
use super::secrets::SecretRules;
use super::source::Source;
use super::variables::Environment;
use super::yaml::{self, Node};
use super::{Case, Models, Workflow, overrides};
use crate::text::decode;

const MAX_FILE: u64 = 4 << 20;
const MAX_NESTING: usize = 16;
const MAX_WORKFLOWS: usize = 1000;
const MAX_SHOWN: usize = 30;

pub(crate) struct Sources<'a> {
    /// Reads at most this many bytes of a file.
    pub read: &'a dyn Fn(&Path, u64) -> io::Result<Vec<u8>>,
    pub environment: &'a Environment,
    pub overrides: &'a [String],
    /// The built-in prompts and schemas by file name: this release's, or a journal's.
    pub built_in: &'a BTreeMap<String, String>,
}

pub(crate) struct Loaded {
    pub workflow: Workflow,
    pub used: Used,
}

/// What loading took from the environment.
#[derive(Default)]
pub(crate) struct Used {
    pub variables: BTreeMap<String, String>,
    /// Those of the variables that say which server and model to use.
    pub server_variables: BTreeSet<String>,
    /// The secrets that the workflow names and that are set.
    pub secrets: BTreeSet<String>,
    /// Keys written into the workflow itself.
    pub literal_keys: Vec<String>,
    pub rules: SecretRules,
}

/// The error is the whole report, ready to print.
pub(crate) fn load(path: &Path, sources: Sources<'_>) -> Result<Loaded, String> {
    let loader = Loader::new(sources);
    let workflow = loader.workflow(path, &loader.open(path)?, None);
    Ok(Loaded { workflow: loader.verdict(workflow)?, used: loader.used.take() })
}

/// Gives the warnings and the mistakes. A variable that is not set is only a warning here, since
/// the machine that checks a workflow need not be the one that runs it.
pub(crate) fn check(path: &Path, sources: Sources<'_>) -> (Vec<String>, Result<(), String>) {
    let loader = Loader::new(sources);
    if let Err(why) = loader.open(path).map(|source| loader.workflow(path, &source, None)) {
        return (Vec::new(), Err(why));
    }
    let (warnings, mistakes): (Vec<_>, _) =
        loader.mistakes.take().into_iter().partition(|found| found.depends_on_machine);
    loader.mistakes.replace(mistakes);
    let warnings: IndexSet<_> = warnings
        .iter()
        .take(MAX_SHOWN)
        .map(|found| found.to_string().replacen("error: ", "", 1))
        .collect();
    (warnings.into_iter().collect(), loader.verdict(Some(())))
}

pub(crate) fn load_cases(path: &Path, sources: Sources<'_>) -> Result<Vec<Case>, String> {
    let loader = Loader::new(sources);
    let source = loader.open(path)?;
    let root = yaml::parse(&source).map_err(|mistake| mistake.to_string())?;
    let (relative_folder, outline, chain) = Default::default();
    let folder = path.parent().unwrap_or(Path::new("")).to_owned();
    let file =
        File { loader: &loader, source, folder, relative_folder, root: &root, outline, chain };
    loader.verdict(Case::read_all(At { node: &root, file: &file }))
}

pub(super) struct Loader<'a> {
    pub sources: Sources<'a>,
    pub used: RefCell<Used>,
    mistakes: RefCell<Vec<Diagnostic>>,
    /// Set while `models` or a remote agent is being read.
    pub in_server: Cell<bool>,
    pub models_read: Cell<usize>,
    workflows_read: Cell<usize>,
}

/// One workflow file being read.
pub(super) struct File<'a> {
    pub loader: &'a Loader<'a>,
    pub source: Arc<Source>,
    pub folder: PathBuf,
    /// The same folder, from the folder of the workflow that was run.
    relative_folder: PathBuf,
    pub root: &'a Node,
    pub outline: Outline<'a>,
    /// This file, after those that include it.
    chain: Vec<PathBuf>,
}

impl<'a> Loader<'a> {
    fn new(sources: Sources<'a>) -> Self {
        let (used, mistakes, in_server, models_read, workflows_read) = Default::default();
        Self { sources, used, mistakes, in_server, models_read, workflows_read }
    }

    /// What was read, unless any mistake was reported.
    fn verdict<T>(&self, read: Option<T>) -> Result<T, String> {
        let mistakes = self.mistakes.take();
        read.filter(|_| mistakes.is_empty()).ok_or_else(|| {
            let shown: IndexSet<_> =
                mistakes.iter().take(MAX_SHOWN).map(ToString::to_string).collect();
            let more = (mistakes.len() > MAX_SHOWN)
                .then(|| format!("… and {} more", mistakes.len() - MAX_SHOWN));
            shown.into_iter().chain(more).collect::<Vec<_>>().join("\n\n")
        })
    }

    pub fn report(&self, mistake: Diagnostic) {
        self.mistakes.borrow_mut().push(mistake);
    }

    pub fn open(&self, path: &Path) -> Result<Arc<Source>, String> {
        let name = path.display().to_string();
        let cannot = |why: &dyn std::fmt::Display| format!("cannot read {name}: {why}");
        let bytes = (self.sources.read)(path, MAX_FILE + 1).map_err(|error| cannot(&error))?;
        if bytes.len() as u64 > MAX_FILE {
            return Err(cannot(&"it is over the limit of 4 MiB"));
        }
        let text = decode(&bytes).map_err(|why| cannot(&why))?;
        Ok(Arc::new(Source { name, text }))
    }

    pub fn built_in(&self, name: &str) -> Arc<Source> {
        let text = self.sources.built_in.get(name).cloned().unwrap_or_default();
        Arc::new(Source { name: format!("built-in {name}"), text })
    }

    fn workflow(
        &self,
        path: &Path,
        source: &Arc<Source>,
        caller: Option<Caller<'_>>,
    ) -> Option<Workflow> {
        let mut root = yaml::parse(source).map_err(|mistake| self.report(mistake)).ok()?;
        for setting in self.sources.overrides.iter().filter(|_| caller.is_none()) {
            overrides::apply(&mut root, setting, source)
                .unwrap_or_else(|mistake| self.report(mistake));
        }
        if let yaml::Kind::Map(keys) = &mut root.kind {
            keys.retain(|key, _| !key.starts_with("x-"));
        }
        self.used.borrow_mut().rules.learn(&root);

        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let (mut chain, relative_folder, inherited) = match caller {
            Some(Caller { file, folder, models }) => {
                (file.chain.clone(), file.relative_folder.join(folder), Some(models))
            }
            None => Default::default(),
        };
        chain.push(normalized(path));
        let (source, outline) = (source.clone(), Outline::of(&root));
        let file =
            File { loader: self, source, folder, relative_folder, root: &root, outline, chain };
        let at = At { node: &root, file: &file };
        if let Some(secrets) =
            root.get("secrets").and_then(|node| at.to(node).section(&keys::SECRETS))
        {
            secrets.list("include", At::text);
            secrets.list("exclude", At::text);
        }
        Workflow::read(at, &path.file_stem().unwrap_or_default().to_string_lossy(), inherited)
    }
}

impl File<'_> {
    /// This file's `${WORKFLOW_DIR}`, given that of the workflow that was run.
    pub fn folder_from(&self, top: &str) -> String {
        normalized(&Path::new(top).join(&self.relative_folder)).display().to_string()
    }

    /// The names under a top-level key, whether or not their entries are valid.
    pub fn declared(&self, section: &str) -> Vec<&str> {
        self.root.get(section).into_iter().flat_map(Node::entries).map(|(name, _)| name).collect()
    }
}

/// The workflow that includes another.
struct Caller<'a> {
    file: &'a File<'a>,
    /// The included file's folder, as the caller wrote it.
    folder: &'a Path,
    models: &'a Models,
}

impl At<'_> {
    /// The workflow that this node names.
    pub(super) fn workflow(self, models: &Models) -> Option<Workflow> {
        let (file, loader, written) = (self.file, self.file.loader, PathBuf::from(self.text()?));
        let path = file.folder.join(&written);
        if file.chain.contains(&normalized(&path)) {
            let chain: Vec<_> = file
                .chain
                .iter()
                .chain([&normalized(&path)])
                .map(|path| path.display().to_string())
                .collect();
            return self.refuse(
                format!("this workflow includes itself: {}", chain.join(" → ")),
                "use a `loop` to repeat work",
            );
        } else if file.chain.len() > MAX_NESTING {
            return self.refuse(
                "workflows are nested deeper than the limit of 16",
                "include fewer levels",
            );
        } else if loader.workflows_read.replace(loader.workflows_read.get() + 1) >= MAX_WORKFLOWS {
            return self.refuse("over the limit of 1,000 included workflows", "include fewer");
        }
        let folder = written.parent().unwrap_or(Path::new(""));
        loader.workflow(&path, &self.open()?, Some(Caller { file, folder, models }))
    }
}

/// Without `.`, and without a `..` that follows a name.
fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            part => normal.push(part),
        }
    }
    normal
}
