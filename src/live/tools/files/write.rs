//! The one way in which a file is changed: in turn, within its guard, and so that it can be undone.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, is_separator};

use super::edit::edited;
use super::{Root, guard, view};
use crate::host::{Extent, ToolOutput, WriteGuard};
use crate::live::documents::bytes_of;
use crate::live::draft::DraftFile;
use crate::live::paths::from_here;
use crate::live::protected::Access;
use crate::live::tools::stamp;
use crate::live::undo::WriteLock;
use crate::live::{Protected, Undo, Undone, Vault, expand_home};

/// One call that changes the file `path` in the folder `root`.
pub(in crate::live::tools) struct FileChange<'c> {
    pub root: &'c str,
    pub path: &'c str,
    pub guard: &'c WriteGuard,
    pub protected: &'c Protected,
    pub undo: &'c Undo,
    pub vault: &'c Vault,
}

/// A file as it is before the change.
struct OldFile {
    bytes: Vec<u8>,
    metadata: Metadata,
}

/// Puts back each file in `root` that this run has changed, unless somebody else has since.
pub(in crate::live::tools) fn revert(root: &Root, undo: &Undo) -> Result<ToolOutput, String> {
    let files = undo.revert(&root.path).map_err(|error| error.to_string())?;
    let lines: String = files.iter().map(|(file, undone)| Undone::words(file, undone)).collect();
    let text = if files.is_empty() { "nothing was changed" } else { lines.trim_end() }.to_owned();
    if files.iter().any(|(_, undone)| matches!(undone, Ok(Undone::Left) | Err(_))) {
        return Err(text);
    }
    Ok(ToolOutput { text, ..ToolOutput::default() })
}

impl FileChange<'_> {
    pub fn write(&self, content: &str) -> Result<ToolOutput, String> {
        let mut lock = self.wait_for_turn()?;
        self.make_root().map_err(|why| format!("cannot make the folder `{}`: {why}", self.root))?;
        let root = Root::open(self.root, self.protected)?;
        root.on_file(self.path, Access::Write, |inner| {
            let (old, file) = (self.open(&root, inner)?, view::file(&root, inner));
            let old_bytes = old.as_ref().map(|old| &old.bytes[..]);
            if old_bytes != Some(content.as_bytes()) {
                guard::may_replace(self.guard, &file, old_bytes.unwrap_or_default(), self.vault)?;
                self.replace(&mut lock, &root, inner, old.as_ref(), content)?;
            }
            Ok(ToolOutput {
                text: format!("wrote {} bytes to {}", content.len(), self.path),
                view: Some(view::of(file, content.as_bytes(), Extent::Written, self.vault)),
                ..ToolOutput::default()
            })
        })
    }

    pub fn edit(&self, from: &str, to: &str) -> Result<ToolOutput, String> {
        let mut lock = self.wait_for_turn()?;
        let root = Root::open(self.root, self.protected)?;
        root.on_file(self.path, Access::Write, |inner| {
            let old = self
                .open(&root, inner)?
                .ok_or_else(|| io::Error::other("there is no such file"))?;
            let text =
                str::from_utf8(&old.bytes).map_err(|_| io::Error::other("it is not UTF-8 text"))?;
            let (content, line) = edited(text, from, to).map_err(io::Error::other)?;
            self.replace(&mut lock, &root, inner, Some(&old), &content)?;
            let extent = Extent::Edited { from: view::version(&old.bytes, self.vault) };
            let file = view::file(&root, inner);
            Ok(ToolOutput {
                text: format!("edited {} at line {line}", self.path),
                view: Some(view::of(file, content.as_bytes(), extent, self.vault)),
                ..ToolOutput::default()
            })
        })
    }

    fn wait_for_turn(&self) -> Result<WriteLock, String> {
        WriteLock::wait().map_err(|why| format!("cannot write `{}`: {why}", self.path))
    }

    fn make_root(&self) -> io::Result<()> {
        let root = expand_home(self.root).map_err(io::Error::other)?;
        self.undo.note_folders(&root)?;
        fs::create_dir_all(root)
    }

    /// `None` if there is no file yet.
    fn open(&self, root: &Root, inner: &Path) -> io::Result<Option<OldFile>> {
        let file = match root.file(inner) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        guard::may_change(self.guard, root, inner)?;
        let refuse = |why| Err(io::Error::other(why));
        let Some(file) = file else {
            return match root.folder.symlink_metadata(inner) {
                Ok(_) => refuse("it is a link to nothing"),
                Err(_) if self.path.ends_with(is_separator) => refuse("it is not a file"),
                Err(_) => Ok(None),
            };
        };
        let metadata = file.metadata()?;
        if metadata.permissions().readonly() {
            return refuse("it is read-only");
        }
        Ok(Some(OldFile { bytes: bytes_of(file)?, metadata }))
    }

    fn replace(
        &self,
        lock: &mut WriteLock,
        root: &Root,
        inner: &Path,
        old: Option<&OldFile>,
        content: &str,
    ) -> io::Result<()> {
        let (old_bytes, like) = old.map(|old| (&old.bytes[..], &old.metadata)).unzip();
        guard::may_write(self.guard, old_bytes.unwrap_or_default(), content, self.vault)?;
        let target = match (old, inner.parent()) {
            (Some(_), _) => root.folder.canonicalize(inner)?,
            (None, Some(folder)) if !folder.as_os_str().is_empty() => {
                self.undo.note_folders(&root.path.join(folder))?;
                root.folder.create_dir_all(folder)?;
                inner.to_owned()
            }
            (None, _) => inner.to_owned(),
        };
        let (draft, place) =
            (DraftFile::within(&root.folder, &target)?, from_here(&root.path.join(&target)));
        lock.note_draft(&place, &draft)?;
        draft.write(content.as_bytes(), like)?;
        self.undo.note_change(&place, old_bytes, content.as_bytes())?;
        // An editor, or a run in another folder, does not wait for the lock.
        if place.symlink_metadata().ok().as_ref().map(stamp) != like.map(stamp) {
            return Err(io::Error::other("another program changed it meanwhile; read it again"));
        }
        draft.take_place()
    }
}
