//! The tools that read and write files, each held inside its root.

mod browse;
mod edit;
mod guard;
mod locate;
mod root;
mod view;
mod write;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::capture::{CHUNK, Capture};
use crate::host::{Extent, ToolOutput};
use crate::live::documents::{Document, Format};
use crate::live::protected::Access;
use crate::live::{Vault, expand_home, pictures};
pub(super) use browse::{grep, list, portion, read_lines};
pub(super) use locate::locate;
pub(super) use root::{ListedFile, Root};
pub(super) use write::{FileChange, revert};

/// So many files are named in one note.
const MOST_NAMED: usize = 10;

/// A whole file, with what could not be read of it.
pub(super) fn read(
    root: &Root,
    path: &str,
    format: Format,
    limit: usize,
    vault: &Vault,
) -> Result<ToolOutput, String> {
    root.on_file(path, Access::Read, |inner| {
        // Most files are UTF-8, which is read at any length without being held.
        let streamed = match format {
            Format::Plain => captured(root.file(inner)?, limit)?.output(vault).ok(),
            _ => None,
        };
        let output = match streamed {
            Some(output) => output,
            None => {
                let document = document(root, inner, format)?;
                let output = captured(document.text().as_bytes(), limit)?.lossy(vault);
                ToolOutput { notes: document.warnings(path).collect(), ..output }
            }
        };
        let is_whole = format == Format::Plain && !output.was_cut;
        let extent = if is_whole { Extent::Whole } else { Extent::Excerpt };
        let view = Some(view::of(view::file(root, inner), output.text.as_bytes(), extent, vault));
        Ok(ToolOutput { text: output.text.replace("\r\n", "\n"), view, ..output })
    })
}

pub(super) fn picture(root: &Root, path: &str, is_wanted: bool) -> Result<ToolOutput, String> {
    root.on_file(path, Access::Read, |inner| {
        let file = root.file(inner)?;
        let read = if is_wanted { pictures::read(file) } else { Err(pictures::UNSEEN.into()) };
        read.map(pictures::as_result).map_err(io::Error::other)
    })
}

/// The person or the author names this file, so it has no root.
pub(super) fn attach(written: &str) -> Result<ToolOutput, String> {
    let path = expand_home(written)?;
    let read = match path.metadata() {
        // Opening a pipe or a device could wait for ever.
        Ok(found) if !found.is_file() => Err("it is not a file".into()),
        _ => File::open(path).map_err(|error| error.to_string()).and_then(pictures::read),
    };
    read.map(pictures::as_result).map_err(|why| format!("cannot read `{written}`: {why}"))
}

pub(super) fn document(root: &Root, inner: &Path, format: Format) -> io::Result<Document> {
    Document::read(root.file(inner)?, format)
}

/// The first of many notes, and the number of the others.
pub(super) fn abridged(mut notes: Vec<String>) -> Vec<String> {
    if let more @ 2.. = notes.len().saturating_sub(MOST_NAMED) {
        notes.truncate(MOST_NAMED);
        notes.push(format!("{more} more files could not be read, or not in full"));
    }
    notes
}

fn captured(mut source: impl Read, limit: usize) -> io::Result<Capture> {
    let (mut capture, mut chunk) = (Capture::new(limit), vec![0; CHUNK]);
    loop {
        let length = source.read(&mut chunk)?;
        capture.push(&chunk[..length]);
        if length == 0 {
            return Ok(capture);
        }
    }
}
