//! The `read_file` and `write_file` tools, held inside their root.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use super::capture::{CHUNK, Capture};
use crate::live::expand_home;

pub(super) async fn read(root: &str, path: &str, limit: usize) -> Result<Capture, String> {
    within(root, path, "read", move |folder, path| {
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

pub(super) async fn write(root: &str, path: &str, content: String) -> Result<(), String> {
    std::fs::create_dir_all(expand_home(root)?)
        .map_err(|error| format!("cannot make the folder `{root}`: {error}"))?;
    within(root, path, "write", move |folder, path| {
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
        folder.write(path, content)
    })
    .await
}

async fn within<T: Send + 'static>(
    root: &str,
    path: &str,
    verb: &str,
    work: impl FnOnce(&Dir, &Path) -> io::Result<T> + Send + 'static,
) -> Result<T, String> {
    let root_path = expand_home(root)?;
    let folder = Dir::open_ambient_dir(&root_path, ambient_authority())
        .map_err(|error| format!("cannot open the folder `{root}`: {error}"))?;
    let inner = relative(&root_path, &expand_home(path)?);
    let done = tokio::task::spawn_blocking(move || {
        // Opening a pipe or a device could wait for ever.
        if folder.metadata(&inner).is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a file"));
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
