//! What a run has read of its files, and what it may therefore write.

use serde::{Deserialize, Serialize};

/// The file that a call read or changed, as it then was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileView {
    /// A fingerprint of its path, however that was spelt.
    pub file: String,
    /// A fingerprint of its text.
    pub version: String,
    pub extent: Extent,
}

/// How much of a file the caller has seen.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Extent {
    Whole,
    /// Counted from 1.
    Lines {
        first: usize,
        last: usize,
        total: usize,
    },
    /// A cut text, or the text that runner makes of a document.
    Excerpt,
    /// The caller wrote all of it.
    Written,
    /// The caller changed one place in the version `from`.
    Edited {
        from: String,
    },
}

/// What one reader knows of one file.
#[derive(Clone, Debug)]
pub(crate) struct KnownFile {
    pub file: String,
    pub version: String,
    /// From the first, with no gap.
    pub lines: usize,
    pub is_whole: bool,
}

/// The terms of a write or an edit. The flow sets them, and `live` holds the file against them.
#[derive(Clone, Debug, Default)]
pub(crate) struct WriteGuard {
    pub replaces: Replaces,
    pub readings: Vec<KnownFile>,
    /// Patterns as in a `.gitignore`, of files that cannot be changed.
    pub protect: Vec<String>,
    /// A model's text may repeat the mark of a cut, in place of what was cut.
    pub is_by_model: bool,
}

/// Which of the files that are already there may be replaced. One that was read only in part, or
/// that has changed since it was read, never may.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Replaces {
    /// The author chose the path.
    #[default]
    AnyFile,
    /// A model chose the path.
    OnlyRead,
    /// The text comes from an incomplete answer.
    NoFile,
}
