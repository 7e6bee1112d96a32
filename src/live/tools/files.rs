//! The `read_file` and `write_file` tools, held inside their root.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};

use super::capture::{CHUNK, Capture};
use crate::live::expand_home;
use crate::live::protected::{Access, Protected};

pub(super) async fn read(
    root: &str,
    path: &str,
    limit: usize,
    protected: &Protected,
) -> Result<Capture, String> {
    within(root, path, Access::Read, protected, move |folder, path| {
        let (mut file, mut capture, mut chunk) =
            (folder.open(path)?, Capture::new(limit), vec![0; CHUNK]);
        loop {
            let length = file.read(&mut chunk)?;
            capture.push(&chunk[..length]);
            if length == 0 {
                return Ok(capture);
            }
        }
    })
    .await
}

pub(super) async fn write(
    root: &str,
    path: &str,
    content: String,
    protected: &Protected,
) -> Result<(), String> {
    std::fs::create_dir_all(expand_home(root)?)
        .map_err(|error| format!("cannot make the folder `{root}`: {error}"))?;
    within(root, path, Access::Write, protected, move |folder, path| {
        if let Some(parent) = path.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            // Asked first, because making a folder hides why a link that leads outside is refused.
            match folder.metadata(parent) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    folder.create_dir_all(parent)?
                }
                Err(error) => return Err(error),
                Ok(_) => {}
            }
        }
        replace(folder, path, &content)
    })
    .await
}

/// Writes beside the file and then takes its place, so that a failure leaves the old content.
fn replace(folder: &Dir, path: &Path, content: &str) -> io::Result<()> {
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

async fn within<T: Send + 'static>(
    root: &str,
    path: &str,
    access: Access,
    protected: &Protected,
    work: impl FnOnce(&Dir, &Path) -> io::Result<T> + Send + 'static,
) -> Result<T, String> {
    let verb = if access == Access::Read { "read" } else { "write" };
    let root_path = expand_home(root)?;
    let folder = Dir::open_ambient_dir(&root_path, ambient_authority())
        .map_err(|error| format!("cannot open the folder `{root}`: {error}"))?;
    let inner = relative(&root_path, &expand_home(path)?);
    let protected = protected.clone();
    let done = tokio::task::spawn_blocking(move || {
        // Opening a pipe or a device could wait for ever.
        if folder.metadata(&inner).is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a file"));
        }
        if let Some(why) = protected.objection(&root_path.join(&inner), access) {
            return Err(io::Error::other(format!("{why}, and no tool may {verb} it")));
        }
        work(&folder, &inner)
    });
    done.await.map_err(io::Error::other).flatten().map_err(|error| {
        let has_escaped =
            error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none();
        let why = if has_escaped {
            format!("it leads outside `{root}`; give a path inside it")
        } else {
            error.to_string()
        };
        format!("cannot {verb} `{path}`: {why}")
    })
}

/// An absolute path is as good as a relative one, if it starts at the root.
fn relative(root: &Path, path: &Path) -> PathBuf {
    let spellings = [std::path::absolute(root), root.canonicalize()];
    spellings
        .iter()
        .flatten()
        .find_map(|root| path.strip_prefix(root).ok())
        .unwrap_or(path)
        .to_owned()
}
