//! Telling which file a call saw, and in which version, without telling what it holds.

use std::path::Path;

use super::Root;
use crate::host::{Extent, FileView};
use crate::live::Vault;
use crate::live::paths::from_here;
use crate::text::{decode, fingerprint, names};

pub(super) fn of(file: String, content: &[u8], extent: Extent, vault: &Vault) -> Box<FileView> {
    Box::new(FileView { file, version: version(content, vault), extent })
}

pub(super) fn file(root: &Root, inner: &Path) -> String {
    fingerprint(&names::with_slashes(&from_here(&root.path.join(inner))))
}

/// Of the text as a reader gets it. With secrets left in, a journal's reader could test guesses.
pub(super) fn version(content: &[u8], vault: &Vault) -> String {
    decode(content).map(|text| fingerprint(&vault.mask_quietly(&text))).unwrap_or_default()
}
