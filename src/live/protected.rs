//! The files that a file tool leaves alone, wherever its root is.

use std::path::{Component, Path, PathBuf};

use same_file::is_same_file;

/// `.env.example` and the like hold no values.
const SAMPLES: [&str; 4] = ["dist", "example", "sample", "template"];

#[derive(Clone)]
pub(crate) struct Protected {
    /// The workflow, and every file that it names.
    pub sources: Vec<PathBuf>,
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
        Self { sources: Vec::new(), is_journal: |_| false }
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
        let names = names_in(&target);
        let is_dotenv = |names: &[String]| names.last().is_some_and(|name| is_dotenv(name));
        if is_dotenv(&names) || is_dotenv(&names_in(path)) || is_same(Path::new(".env")) {
            Some("it holds secrets")
        } else if access == Access::Read {
            None
        } else if names.iter().chain(&names_in(path)).any(|name| name == ".git") {
            Some("it belongs to git")
        } else if self.sources.iter().any(|source| is_same(source)) {
            Some("it is part of the workflow")
        } else if names.windows(2).any(|pair| pair == [".runner", "runs"])
            || self.is_or_replaces_journal(&target)
        {
            Some("it is a journal")
        } else if names.windows(2).any(|pair| pair == [".runner", "index"])
            || (access == Access::Browse && names.iter().any(|name| name == ".runner"))
        {
            Some("it is runner's own")
        } else {
            None
        }
    }

    /// `resume NAME` takes `NAME.partial` for the later run.
    fn is_or_replaces_journal(&self, path: &Path) -> bool {
        let is_partial = path.extension().is_some_and(|extension| extension == "partial");
        (self.is_journal)(path) || (is_partial && (self.is_journal)(&path.with_extension("")))
    }
}

fn is_dotenv(name: &str) -> bool {
    name == ".env" || name.strip_prefix(".env.").is_some_and(|kind| !SAMPLES.contains(&kind))
}

/// In lower case, since some file systems ignore it.
fn names_in(path: &Path) -> Vec<String> {
    path.iter().map(|name| name.to_string_lossy().to_lowercase()).collect()
}

/// Where `path` leads through every link, whether or not its end exists.
fn followed(path: &Path) -> PathBuf {
    let mut reached = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if part == Component::ParentDir {
            reached.pop();
        } else {
            reached.push(part);
            reached = reached.canonicalize().unwrap_or(reached);
        }
    }
    reached
}
