//! An office file or a book is a zip archive of XML. Its readers pass over some things that change
//! what a person sees, such as a raised figure, so those are first written into its text.

mod looks;
mod part;

use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::damaged;
use super::shifts::{LOWERED, RAISED};
use crate::live::documents::{MAX_FILE, Request};
use part::Amender;

/// Stands at the start of each slide.
pub(super) const NEW_SLIDE: char = '\u{fdd3}';

static SHIFTED_HTML: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</?su([pb])(?:\s[^>]*[^/>])?>").expect("the pattern is valid"));

#[derive(Default)]
pub(super) struct Package {
    /// The archive, no longer compressed.
    pub bytes: Vec<u8>,
    /// Its headers, footers and comments.
    pub margins: Vec<String>,
    pub gaps: Vec<String>,
    pub has_merged_cells: bool,
}

impl Package {
    /// What is no archive stays as it is.
    pub fn as_seen(bytes: Vec<u8>, request: Request) -> Result<Self, String> {
        if !bytes.starts_with(b"PK") {
            return Ok(Self { bytes, has_merged_cells: true, ..Self::default() });
        }
        let mut parts = unpacked(&bytes)?;
        drop(bytes);
        // Styles must be known before the text that uses them.
        parts.sort_by_key(|(name, _)| (name != "mimetype", !name.ends_with("styles.xml")));
        let mut amender = Amender::new(request);
        let (mut archive, mut has_merged_cells) = (ZipWriter::new(Cursor::new(Vec::new())), false);
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for (name, content) in parts {
            let text = str::from_utf8(&content).unwrap_or_default();
            has_merged_cells |= text.contains("mergeCell ");
            let amended = match name.rsplit('.').next() {
                Some("xhtml" | "html" | "htm") => with_shifts_marked(text),
                Some("xml") => amender.amended(&name, text),
                _ => None,
            };
            archive.start_file(name, stored).map_err(damaged)?;
            archive
                .write_all(amended.as_ref().map_or(&content[..], String::as_bytes))
                .map_err(damaged)?;
        }
        let gaps = (amender.hidden_rows > 0)
            .then(|| format!("has hidden rows ({}), which were left out", amender.hidden_rows));
        Ok(Self {
            bytes: archive.finish().map_err(damaged)?.into_inner(),
            margins: IndexSet::<String>::from_iter(amender.margins).into_iter().collect(),
            gaps: Vec::from_iter(gaps),
            has_merged_cells,
        })
    }
}

/// The sizes that an archive declares may be false, so what comes out is counted too.
fn unpacked(bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>, String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut parts, mut room) = (Vec::new(), MAX_FILE);
    for position in 0..archive.len() {
        let (part, mut content) = (archive.by_index(position).map_err(damaged)?, Vec::new());
        let name = part.name().map_err(damaged)?.into_owned();
        room -= match part.size() {
            declared if declared >= room => room,
            // Pictures and films are not read.
            _ if name.contains("/media/") || name.starts_with("Pictures/") => 0,
            _ => part.take(room).read_to_end(&mut content).map_err(damaged)? as u64,
        };
        if room == 0 {
            return Err(format!("it unpacks to more than the limit of {} MiB", MAX_FILE >> 20));
        }
        parts.push((name, content));
    }
    Ok(parts)
}

fn with_shifts_marked(page: &str) -> Option<String> {
    let mark =
        |found: &regex::Captures<'_>| String::from(if &found[1] == "p" { RAISED } else { LOWERED });
    SHIFTED_HTML.is_match(page).then(|| SHIFTED_HTML.replace_all(page, mark).into_owned())
}
