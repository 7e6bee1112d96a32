//! One YAML file being read, and the files that it names.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::cursor::NodeCursor;
use super::loader::Loader;
use super::outline::Outline;
use super::scalars::text;
use super::sections::models::Models;
use super::{credentials, exposure, lints, overrides, sections, steering};
use crate::workflow::Workflow;
use crate::workflow::yaml::{self, Node, NodeKind, SourceFile};

const MAX_NESTING: usize = 16;
const MAX_WORKFLOWS: usize = 1000;

pub(super) struct YamlFile<'a> {
    pub loader: &'a Loader<'a>,
    pub source: Arc<SourceFile>,
    pub root: &'a Node,
    pub outline: Outline<'a>,
    /// The top-level names that its templates have read so far.
    pub names_read: RefCell<BTreeSet<String>>,
    folder: PathBuf,
    /// The same folder, from the folder of the workflow that was run.
    relative_folder: PathBuf,
    /// This file, after those that include it.
    chain: Vec<PathBuf>,
}

impl<'a> YamlFile<'a> {
    pub fn new(
        loader: &'a Loader<'a>,
        path: &Path,
        source: Arc<SourceFile>,
        root: &'a Node,
    ) -> Self {
        Self {
            loader,
            source,
            root,
            outline: Outline::of(root),
            names_read: RefCell::default(),
            folder: folder_of(path).to_owned(),
            relative_folder: PathBuf::new(),
            chain: vec![normalized(path)],
        }
    }

    /// This file's `${WORKFLOW_DIR}`, given that of the workflow that was run.
    pub fn folder_from(&self, top: &str) -> String {
        // `top` may come from the journal of another system, whose paths this one would respell.
        if self.relative_folder.as_os_str().is_empty() {
            return top.to_owned();
        }
        crate::text::names::with_slashes(&normalized(&Path::new(top).join(&self.relative_folder)))
    }

    /// The names under a top-level key, whether or not their entries are valid.
    pub fn declared(&self, section: &str) -> Vec<&str> {
        self.root.get(section).into_iter().flat_map(Node::entries).map(|(name, _)| name).collect()
    }
}

/// The workflow that includes another.
pub(super) struct Includer<'a> {
    file: &'a YamlFile<'a>,
    /// The included file's folder, as the includer wrote it.
    folder: &'a Path,
    models: &'a Models,
}

pub(super) fn read_workflow(
    loader: &Loader<'_>,
    path: &Path,
    source: &Arc<SourceFile>,
    includer: Option<Includer<'_>>,
) -> Option<Workflow> {
    let mut root = loader.ok_or_report(yaml::parse(source))?;
    if includer.is_none() {
        for setting in loader.sources.overrides {
            loader.ok_or_report(overrides::apply(&mut root, setting, source));
        }
        overrides::warn_of_idle(loader, &root, source);
    }
    if let NodeKind::Map(keys) = &mut root.kind {
        keys.retain(|key, _| !key.starts_with("x-"));
    }
    loader.used.borrow_mut().rules.learn(&root);
    loader.used.borrow_mut().steering_variables.extend(steering::variables_in(&root));
    credentials::seal(loader, source, &mut root);

    let mut file = YamlFile::new(loader, path, source.clone(), &root);
    if let Some(includer) = &includer {
        file.relative_folder = includer.file.relative_folder.join(includer.folder);
        file.chain = [&includer.file.chain[..], &file.chain].concat();
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let (root, inherited) = (NodeCursor::root(&file), includer.map(|includer| includer.models));
    let mut workflow = sections::workflow::read(root, &name, inherited)?;
    if inherited.is_none() {
        exposure::mark(loader, &mut workflow, &BTreeMap::new());
    }
    super::cycles::report(root, &workflow);
    if loader.lints {
        lints::run(root, &workflow);
    }
    Some(workflow)
}

/// The workflow that a node names. It has `models` unless it declares its own.
pub(super) fn include(at: NodeCursor<'_>, models: &Models) -> Option<Workflow> {
    let (file, written) = (at.file, written_path(at)?);
    let path = file.folder.join(&written);
    if file.chain.contains(&normalized(&path)) {
        let chain = [&file.chain[..], &[normalized(&path)]].concat();
        let chain: Vec<_> = chain.iter().map(|path| path.display().to_string()).collect();
        return at.refuse(
            format!("this workflow includes itself: {}", chain.join(" → ")),
            "use a `loop` to repeat work",
        );
    }
    if file.chain.len() > MAX_NESTING {
        return at
            .refuse("workflows are nested deeper than the limit of 16", "include fewer levels");
    }
    if file.loader.count_included() > MAX_WORKFLOWS {
        return at.refuse("over the limit of 1,000 included workflows", "include fewer");
    }
    let includer = Includer { file, folder: folder_of(&written), models };
    read_workflow(file.loader, &path, &open(at)?, Some(includer))
}

/// The file that a node names, relative to the file that it is in.
pub(super) fn open(at: NodeCursor<'_>) -> Option<Arc<SourceFile>> {
    match at.file.loader.open(&path_of(at)?) {
        Ok(source) => Some(source),
        Err(why) => at.refuse(why, "the path is relative to the file that names it"),
    }
}

pub(super) fn path_of(at: NodeCursor<'_>) -> Option<PathBuf> {
    Some(at.file.folder.join(written_path(at)?))
}

/// A leading `~` is this machine's home folder, also in a replay, which reads today's files.
fn written_path(at: NodeCursor<'_>) -> Option<PathBuf> {
    let path = PathBuf::from(text(at)?);
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => Some(home.join(rest)),
        (Ok(_), None) => at.refuse("there is no home folder for `~`", "write the whole path"),
        (Err(_), _) => Some(path),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Without `.`, and without a `..` that follows a name.
fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => {
                normal.pop();
            }
            part => normal.push(part),
        }
    }
    normal
}
