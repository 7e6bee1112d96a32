//! The files that a file tool leaves alone, wherever its root is.

use std::path::{Path, PathBuf};

use same_file::{Handle, is_same_file};
use walkdir::DirEntry;

use super::paths::followed;
use super::secret_files;

/// The folders in `.runner` that hold what runs have read.
const OWN_FOLDERS: [&str; 5] = ["index", "memory", "tables", "runs", "undo"];

#[derive(Clone)]
pub(crate) struct Protected {
    /// The workflow, and every file that it names.
    pub sources: Vec<PathBuf>,
    /// The folders of its agents' skills, which can be read and not changed.
    pub skills: Vec<PathBuf>,
    pub is_journal: fn(&Path) -> bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    /// Reading where a model looks around for itself. It sees no file that it could not write.
    Browse,
    Write,
}

impl Default for Protected {
    fn default() -> Self {
        Self { sources: Vec::new(), skills: Vec::new(), is_journal: |_| false }
    }
}

impl Protected {
    /// Why `path` is out of reach, if it is. It is judged by its name and by where it leads.
    pub(super) fn objection(&self, path: &Path, access: Access) -> Option<&'static str> {
        let target = followed(path);
        // Comparing opens both files, and a pipe would never open.
        let is_same = |other: &Path| {
            target.is_file() && other.is_file() && is_same_file(&target, other).unwrap_or(false)
        };
        let (names, written) = (names_in(&target), names_in(path));
        let is_in_git = names.iter().chain(&written).any(|name| name == ".git");
        let is_own = |pair: &[String]| pair[0] == ".runner" && OWN_FOLDERS.contains(&&*pair[1]);
        if secret_files::is_named_as_one(&names)
            || secret_files::is_named_as_one(&written)
            || is_same(Path::new(".env"))
            || secret_files::holds_private_key(&target)
        {
            Some("it holds secrets")
        } else if is_in_git && !(access == Access::Read && is_harmless_in_git(&names)) {
            Some("it belongs to git")
        } else if names.windows(2).any(is_own) {
            Some("it is runner's own")
        } else if access == Access::Read {
            None
        } else if self.sources.iter().any(|source| is_same(source)) {
            Some("it is part of the workflow")
        } else if access == Access::Write
            && self.skills.iter().any(|folder| target.starts_with(followed(folder)))
        {
            Some("it is part of a skill")
        } else if self.is_or_replaces_journal(&target) {
            Some("it is a journal")
        } else if access == Access::Browse && names.iter().any(|name| name == ".runner") {
            Some("it is runner's own")
        } else {
            None
        }
    }

    /// The same judgement for each entry of a walk that follows no link, apart from git's files.
    /// It resolves no path, so it is quick enough for a whole project.
    pub(super) fn quick_test(&self) -> impl Fn(&DirEntry) -> bool {
        let sources: Vec<_> = self.sources.iter().map(|source| followed(source)).collect();
        let dotenv = Path::new(".env").is_file().then(|| Handle::from_path(".env").ok()).flatten();
        move |entry| {
            let (path, is_file) = (entry.path(), entry.file_type().is_file());
            let (names, ending) = (names_in(path), path.extension().unwrap_or_default());
            // A folder may be called `.env` and be Python's, so it is judged by any file in it.
            let names = if entry.file_type().is_dir() {
                [names, vec![String::new()]].concat()
            } else {
                names
            };
            let is_dotenv = || dotenv.is_some() && Handle::from_path(path).ok() == dotenv;
            secret_files::is_named_as_one(&names)
                || entry.file_name() == ".runner"
                || sources.iter().any(|source| source == path)
                || (is_file && (secret_files::holds_private_key(path) || is_dotenv()))
                || (is_file
                    && (ending == "jsonl" || ending == "partial")
                    && (self.is_journal)(path))
        }
    }

    /// `resume NAME` takes `NAME.partial` for the later run.
    fn is_or_replaces_journal(&self, path: &Path) -> bool {
        let is_partial = path.extension().is_some_and(|extension| extension == "partial");
        (self.is_journal)(path) || (is_partial && (self.is_journal)(&path.with_extension("")))
    }
}

/// What a hook reads: the branch and the message. The rest may name a remote with its token.
fn is_harmless_in_git(names: &[String]) -> bool {
    let is_harmless = |name: &String| name == "head" || name.ends_with("msg");
    names.last().is_some_and(is_harmless) && !names.iter().any(|name| name == "logs")
}

/// In lower case, since some file systems ignore it.
fn names_in(path: &Path) -> Vec<String> {
    path.iter().map(|name| name.to_string_lossy().to_lowercase()).collect()
}
