//! From a workflow's files to a checked [`Workflow`]. Every mistake that can be known without a
//! model is found here, in one pass, and shown in place.
//!
//! A function that reads a node and returns `None` has reported why, so reading goes on and finds
//! the other mistakes too.

mod authorship;
mod case_table;
mod credentials;
mod cursor;
mod cycles;
mod exposure;
mod fields;
mod file;
mod keys;
mod lints;
mod loader;
mod numbers;
mod outline;
mod overrides;
mod scalars;
mod schemas;
mod secrets;
mod sections;
mod steering;
mod stray_keys;
mod substitute;
mod templates;
mod trees;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use cursor::NodeCursor;
use file::YamlFile;
pub(crate) use keys::json_schema;
use loader::Loader;
pub(crate) use secrets::SecretRules;
pub(crate) use variables::{Environment, parse_dotenv};

use super::{Case, Workflow, yaml};
use crate::text::json::text_of;

pub(crate) struct Sources<'a> {
    /// Reads at most this many bytes of a file.
    pub read: &'a dyn Fn(&Path, u64) -> io::Result<Vec<u8>>,
    pub environment: &'a Environment,
    pub overrides: &'a [String],
}

/// Finds each `SKILL.md` of a folder of skills.
type SkillFiles = fn(&Path) -> Result<Vec<PathBuf>, String>;

pub(crate) struct Loaded {
    pub workflow: Workflow,
    pub used: Used,
    /// Values that may not be read as they were meant, each shown in place.
    pub warnings: Vec<String>,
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
    /// The secrets that stand in for credentials that were written out. One that a journal
    /// redacted has no value.
    pub written_secrets: BTreeMap<String, Option<String>>,
    /// Each credential that a `--set` wrote out, after that setting's path.
    pub set_credentials: Vec<(String, String)>,
    /// The variables that decide what a tool or an MCP server does.
    pub steering_variables: BTreeSet<String>,
    /// The path of each `--set` that changes nothing, with the warning of it.
    pub idle_overrides: Vec<(String, String)>,
    pub rules: SecretRules,
}

/// The error is the whole report, ready to print.
pub(crate) fn load(path: &Path, sources: Sources<'_>) -> Result<Loaded, String> {
    let loader = Loader::new(sources);
    let workflow = file::read_workflow(&loader, path, &loader.open(path)?, None);
    Ok(Loaded {
        workflow: loader.verdict(workflow)?,
        used: loader.used.take(),
        warnings: loader.take_warnings(),
    })
}

/// A workflow of runner's own, which names no file and takes nothing from the environment.
pub(crate) fn load_text(yaml: &str) -> Result<Workflow, String> {
    let sources = Sources {
        read: &|_, _| Ok(yaml.into()),
        environment: &Environment::default(),
        overrides: &[],
    };
    load(Path::new("built-in.yaml"), sources).map(|loaded| loaded.workflow)
}

/// Gives the warnings and the mistakes. A variable that is not set is only a warning here, since
/// the machine that checks a workflow need not be the one that runs it.
pub(crate) fn check(
    path: &Path,
    sources: Sources<'_>,
    skill_files: SkillFiles,
) -> (Vec<String>, Result<(), String>) {
    let mut loader = Loader::new(sources);
    (loader.lints, loader.skill_files) = (true, Some(skill_files));
    let source = match loader.open(path) {
        Ok(source) => source,
        Err(why) => return (Vec::new(), Err(why)),
    };
    file::read_workflow(&loader, path, &source, None);
    loader.excuse_this_machine();
    (loader.take_warnings(), loader.verdict(Some(())))
}

/// Gives the cases and the warnings.
pub(crate) fn load_cases(
    path: &Path,
    sources: Sources<'_>,
) -> Result<(Vec<Case>, Vec<String>), String> {
    let loader = Loader::new(sources);
    let source = loader.open(path)?;
    let is_table = path
        .extension()
        .is_some_and(|ending| ["csv", "tsv"].iter().any(|own| ending.eq_ignore_ascii_case(own)));
    let root = if is_table {
        case_table::parse(&loader, &source)?
    } else {
        yaml::parse(&source).map_err(|mistake| mistake.to_string())?
    };
    let file = YamlFile::new(&loader, path, source, &root);
    let mut cases = loader.verdict(sections::cases::read(NodeCursor::root(&file)))?;
    if is_table {
        for case in &mut cases {
            let cells = std::mem::take(&mut case.inputs).into_iter();
            case.texts = cells.map(|(name, cell)| (name, text_of(&cell))).collect();
        }
    }
    Ok((cases, loader.take_warnings()))
}
