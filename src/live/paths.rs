//! Where a path really leads.

use std::path::{Component, Path, PathBuf};

/// Where `path` leads through every link, whether or not its end exists.
pub(super) fn followed(path: &Path) -> PathBuf {
    if let Ok(target) = path.canonicalize() {
        return target;
    }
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

/// The same, from the current folder if it lies there. That stays right when the folder is moved.
pub(super) fn from_here(path: &Path) -> PathBuf {
    let target = followed(path);
    target.strip_prefix(followed(Path::new("."))).unwrap_or(&target).to_owned()
}
