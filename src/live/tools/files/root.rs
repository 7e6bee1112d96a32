//! The folder that a tool is held in.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use ignore::WalkBuilder;

use crate::live::expand_home;
use crate::live::protected::{Access, Protected};

pub(in crate::live::tools) struct Root {
    /// Refuses any path that leads outside, through a link too.
    pub folder: Dir,
    pub path: PathBuf,
    written: String,
    protected: Protected,
}

/// A file that a walk has come upon.
pub(in crate::live::tools) struct ListedFile {
    /// From the root, with `/`.
    pub name: String,
    pub entry: ignore::DirEntry,
}

impl Root {
    pub fn open(written: &str, protected: &Protected) -> Result<Self, String> {
        let path = expand_home(written)?;
        let folder = Dir::open_ambient_dir(&path, ambient_authority())
            .map_err(|error| format!("cannot open the folder `{written}`: {error}"))?;
        Ok(Self { folder, path, written: written.to_owned(), protected: protected.clone() })
    }

    /// Does `work` on the file at `path`, if a tool may touch that.
    pub fn on_file<T>(
        &self,
        path: &str,
        access: Access,
        work: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<T, String> {
        let inner = self.relative(path)?;
        let verb = if access == Access::Write { "write" } else { "read" };
        let refusal = match self.protected.objection(&self.path.join(&inner), access) {
            // Opening a pipe or a device could wait for ever.
            _ if self.folder.metadata(&inner).is_ok_and(|found| !found.is_file()) => {
                Some("it is not a file".to_owned())
            }
            objection => objection.map(|why| format!("{why}, and no tool may {verb} it")),
        };
        let done = match refusal {
            Some(why) => Err(why),
            None => work(&inner).map_err(|error| self.explain(&error)),
        };
        done.map_err(|why| format!("cannot {verb} `{path}`: {why}"))
    }

    pub fn file(&self, inner: &Path) -> io::Result<File> {
        Ok(self.folder.open(inner)?.into_std())
    }

    /// The files at or under `path` in order, without links, hidden files and what `.gitignore`
    /// lists. A folder that cannot be read is noted.
    pub fn walk(&self, path: &str, notes: &mut Vec<String>) -> Result<Vec<ListedFile>, String> {
        let start = (self.folder.canonicalize(Path::new(".").join(self.relative(path)?)))
            .map_err(|error| format!("cannot open `{path}`: {}", self.explain(&error)))?;
        let mut walk = WalkBuilder::new(self.path.join(start));
        // What a repository above leaves out is often just the private folder that is meant.
        walk.parents(false).require_git(false).git_global(false);
        let mut files = Vec::new();
        for entry in walk.sort_by_file_name(Ord::cmp).build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    let inner = entry.path().strip_prefix(&self.path).unwrap_or(entry.path());
                    let parts = inner.iter().filter(|part| *part != ".");
                    let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
                    files.push(ListedFile { name: parts.join("/"), entry });
                }
                Ok(_) => {}
                Err(error) => notes.push(format!("left out {error}")),
            }
        }
        Ok(files)
    }

    /// Whether the file is a secret, or one of runner's own.
    pub fn withholds(&self, file: &ListedFile) -> bool {
        self.protected.objection(file.entry.path(), Access::Browse).is_some()
    }

    /// An absolute path is as good as a relative one, if it starts at the root.
    fn relative(&self, path: &str) -> Result<PathBuf, String> {
        let path = expand_home(path)?;
        let spellings = [std::path::absolute(&self.path), self.path.canonicalize()];
        let inner = spellings.iter().flatten().find_map(|root| path.strip_prefix(root).ok());
        Ok(inner.unwrap_or(&path).to_owned())
    }

    fn explain(&self, error: &io::Error) -> String {
        if error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none() {
            format!("it leads outside `{}`; give a path inside it", self.written)
        } else {
            error.to_string()
        }
    }
}
