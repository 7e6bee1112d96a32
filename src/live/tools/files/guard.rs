//! The objections to a change that would lose something.

use std::io;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::browse::READ_ON;
use super::{Root, view};
use crate::host::{Replaces, WriteGuard};
use crate::live::Vault;
use crate::live::paths::followed;
use crate::text::{CUT_MARK, decode};

pub(super) fn patterns(protect: &[String]) -> io::Result<Gitignore> {
    let mistaken =
        |error| io::Error::other(format!("a pattern under `protect` is mistaken: {error}"));
    let mut patterns = GitignoreBuilder::new(".");
    // Some file systems ignore case.
    patterns.case_insensitive(true).map_err(mistaken)?;
    for pattern in protect {
        let from_root = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
        patterns.add_line(None, from_root.unwrap_or(pattern)).map_err(mistaken)?;
    }
    patterns.build().map_err(mistaken)
}

/// Objects if `protect` covers the file, by its name or by where it leads.
pub(super) fn may_change(guard: &WriteGuard, root: &Root, inner: &Path) -> io::Result<()> {
    let (patterns, target) = (patterns(&guard.protect)?, followed(&root.path.join(inner)));
    let spellings = target.strip_prefix(followed(&root.path)).into_iter().chain([inner]);
    let mut spellings = spellings.filter(|path| !path.has_root());
    if spellings.any(|path| patterns.matched_path_or_any_parents(path, false).is_ignore()) {
        return refuse("it is protected, so it can be read and not changed; change another file");
    }
    Ok(())
}

/// Objects if the writer does not know all of `old`, which is to go.
pub(super) fn may_replace(
    guard: &WriteGuard,
    file: &str,
    old: &[u8],
    vault: &Vault,
) -> io::Result<()> {
    let readings: Vec<_> = guard.readings.iter().filter(|reading| reading.file == file).collect();
    if old.is_empty() || (readings.is_empty() && guard.replaces != Replaces::OnlyRead) {
        return Ok(());
    }
    if decode(old).is_err() {
        return refuse(
            "that file is not UTF-8 text, so it cannot be written as it was; use another name",
        );
    }
    let now = view::version(old, vault);
    if readings.iter().any(|reading| reading.is_whole && reading.version == now) {
        Ok(())
    } else if readings.is_empty() {
        refuse(
            "that file is already there, and has not been read; read it first, or use another name",
        )
    } else if readings.iter().all(|reading| reading.is_whole) {
        refuse("it has changed since it was read; read it again")
    } else {
        refuse("it was read only in part, so the rest would be lost; read all of it, or edit it")
    }
}

/// Objects if `new` is not the text that it stands for.
pub(super) fn may_write(
    guard: &WriteGuard,
    old: &[u8],
    new: &str,
    vault: &Vault,
) -> io::Result<()> {
    if guard.replaces == Replaces::NoFile && !old.is_empty() {
        return refuse("an incomplete answer does not replace what a file holds");
    }
    let old = decode(old).unwrap_or_default();
    if let Some(mask) = vault.mask_added(&old, new) {
        return refuse(&format!(
            "the text has {mask}, which only masks a secret; edit the file, and leave that line alone"
        ));
    }
    let is_added = |mark: &&str| new.matches(mark).count() > old.matches(mark).count();
    match [CUT_MARK, READ_ON].into_iter().find(is_added).filter(|_| guard.is_by_model) {
        Some(mark) => refuse(&format!(
            "the text has `{}`, where runner left something out; write only what was read whole",
            mark.trim()
        )),
        None => Ok(()),
    }
}

fn refuse(why: &str) -> io::Result<()> {
    Err(io::Error::other(why))
}
