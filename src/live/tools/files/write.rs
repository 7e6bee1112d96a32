//! Writing a file so that a failure leaves the old content.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use cap_std::fs::{Dir, OpenOptions};

use super::Root;
use crate::live::expand_home;
use crate::live::protected::Access;

pub(in crate::live::tools) fn make_root(root: &str) -> Result<(), String> {
    std::fs::create_dir_all(expand_home(root)?)
        .map_err(|error| format!("cannot make the folder `{root}`: {error}"))
}

pub(in crate::live::tools) fn write(
    root: &Root,
    path: &str,
    content: &str,
) -> Result<String, String> {
    let folder = &root.folder;
    root.on_file(path, Access::Write, |inner| {
        if let Some(parent) = inner.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            // Asked first, because making a folder hides why a link that leads outside is refused.
            match folder.metadata(parent) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    folder.create_dir_all(parent)?
                }
                Err(error) => return Err(error),
                Ok(_) => {}
            }
        }
        replace(folder, inner, content)
    })?;
    Ok(format!("wrote {} bytes to {path}", content.len()))
}

/// Writes beside the file and then takes its place, so that a failure leaves the old content.
pub(super) fn replace(folder: &Dir, path: &Path, content: &str) -> io::Result<()> {
    let (target, permissions) = match folder.metadata(path) {
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(old) => (folder.canonicalize(path)?, Some(old.permissions())),
        Err(error) if error.kind() == ErrorKind::NotFound => (path.to_owned(), None),
        Err(error) => return Err(error),
    };
    let draft = target.with_file_name(format!(".runner-{:08x}.tmp", rand::random::<u32>()));
    let mut file = folder.open_with(&draft, OpenOptions::new().write(true).create_new(true))?;
    let written = permissions
        .map_or(Ok(()), |permissions| file.set_permissions(permissions))
        .and_then(|()| file.write_all(content.as_bytes()))
        .and_then(|()| file.sync_data())
        .and_then(|()| folder.rename(&draft, folder, &target));
    written.inspect_err(|_| drop(folder.remove_file(&draft)))
}
