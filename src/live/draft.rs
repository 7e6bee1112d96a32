//! Writing a file beside its place and then moving it there, so that a failure or a kill leaves
//! either the old content or the new.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};

const PREFIX: &str = ".runner-";
const SUFFIX: &str = ".tmp";

/// It is removed when it is dropped, unless it has taken its place.
pub(super) struct DraftFile {
    folder: Dir,
    target: OsString,
    name: String,
}

/// Replaces the file at `path`, which keeps its permissions and its owner.
pub(crate) fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = DraftFile::beside(&path.canonicalize()?)?;
    draft.write(content, Some(&path.metadata()?))?;
    draft.take_place()
}

impl DraftFile {
    pub fn beside(path: &Path) -> io::Result<Self> {
        Self::within(&Dir::open_ambient_dir(folder_of(path), ambient_authority())?, name_of(path)?)
    }

    /// For a `path` that must not lead out of `root`.
    pub fn within(root: &Dir, path: &Path) -> io::Result<Self> {
        Ok(Self {
            folder: root.open_dir(folder_of(path))?,
            target: name_of(path)?.into(),
            name: format!("{PREFIX}{:08x}{SUFFIX}", rand::random::<u32>()),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_at(path: &Path) -> bool {
        let name = path.file_name().and_then(OsStr::to_str);
        name.is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))
    }

    /// It gets the permissions and the owner of `like`.
    pub fn write(&self, content: &[u8], like: Option<&Metadata>) -> io::Result<()> {
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        let mut file = self.folder.open_with(&self.name, &options)?.into_std();
        if let Some(like) = like {
            give_owner(&file, like);
            file.set_permissions(like.permissions())?;
        }
        file.write_all(content)?;
        file.sync_data()
    }

    pub fn take_place(self) -> io::Result<()> {
        self.folder.rename(&self.name, &self.folder, &self.target)
    }
}

impl Drop for DraftFile {
    fn drop(&mut self) {
        let _ = self.folder.remove_file(&self.name);
    }
}

/// Only root may give a file away. Anybody else can still keep its group.
#[cfg(unix)]
fn give_owner(file: &File, like: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(like.uid()), Some(like.gid()))
        .or_else(|_| fchown(file, None, Some(like.gid())));
}

#[cfg(not(unix))]
fn give_owner(_: &File, _: &Metadata) {}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn name_of(path: &Path) -> io::Result<&Path> {
    path.file_name().map(Path::new).ok_or_else(|| io::Error::other("it names no file"))
}
