//! The one way from any file to its text: Markdown, with the place of each part.

mod apart;
mod plain;
#[cfg(feature = "documents")]
mod readers;
mod sheet;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) use apart::act_as_reader;
use apart::faulty;
pub(super) use apart::on_thread;
#[cfg(feature = "documents")]
use readers::parse;
pub(super) use sheet::{NO_RESULT, Sheet, Workbook};

pub(super) const MAX_FILE: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Format {
    Pdf,
    /// A text, slides or a book.
    Office,
    Workbook,
    Html,
    /// For a reader who can follow its links.
    LinkedHtml,
    Email,
    Outlook,
    Plain,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Document {
    pub(super) parts: Vec<(Place, String)>,
    /// What could not be read of it, each as words to follow its name.
    pub(super) gaps: Vec<String>,
}

/// Where in its file a text is.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    /// For all but plain text, a line of the text that runner makes of the file.
    Line(usize),
    Page(usize),
    Slide(usize),
    Sheet(String),
}

/// What a reader is to make of a file.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Request {
    Text(Format),
    Cells { with_hidden: bool },
}

#[derive(Serialize, Deserialize)]
enum Parsed {
    Text(Document),
    Cells(Workbook),
}

impl Format {
    /// `keeps_markup` is for a reader to whom HTML is source code.
    pub fn of(path: &Path, keeps_markup: bool) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("pdf") => Self::Pdf,
            Some("docx" | "docm" | "doc" | "odt" | "rtf" | "epub") => Self::Office,
            Some("pptx" | "pptm" | "ppsx" | "odp") => Self::Office,
            Some("xlsx" | "xlsm" | "xlsb" | "xls" | "ods") => Self::Workbook,
            Some("html" | "htm" | "xhtml") if !keeps_markup => Self::Html,
            Some("eml") => Self::Email,
            Some("msg") => Self::Outlook,
            _ => Self::Plain,
        }
    }
}

impl Document {
    /// An error of the kind `InvalidData` is the file's own fault. Any other may pass.
    pub fn read(file: File, format: Format) -> io::Result<Self> {
        Self::of_bytes(bytes_of(file)?, format)
    }

    pub fn of_bytes(bytes: Vec<u8>, format: Format) -> io::Result<Self> {
        if format == Format::Plain {
            return plain::read(&bytes).map_err(faulty);
        }
        match apart::in_own_process(Request::Text(format), bytes)? {
            Parsed::Text(document) => Ok(document),
            Parsed::Cells(_) => Err(io::Error::other("its reader gave no text")),
        }
    }

    fn of_text(text: String) -> Self {
        Self { parts: vec![(Place::Line(1), text)], gaps: Vec::new() }
    }

    pub fn text(&self) -> String {
        let labelled = |(place, text): &(Place, String)| match place {
            Place::Line(_) => text.clone(),
            Place::Page(page) => format!("[page {page}]\n{text}\n"),
            Place::Slide(slide) => format!("[slide {slide}]\n{text}\n"),
            Place::Sheet(name) => format!("[sheet {name}]\n{text}\n"),
        };
        self.parts.iter().map(labelled).collect::<Vec<_>>().join("\n")
    }

    /// The same without a copy, where it has no places.
    pub fn into_text(mut self) -> String {
        match &mut self.parts[..] {
            [(Place::Line(_), text)] => std::mem::take(text),
            _ => self.text(),
        }
    }

    /// A warning for each thing that could not be read of the file with this name.
    pub fn warnings(&self, name: &str) -> impl Iterator<Item = String> {
        self.gaps.iter().map(move |gap| format!("{name} {gap}"))
    }
}

impl Workbook {
    pub fn of_bytes(bytes: Vec<u8>, with_hidden: bool) -> io::Result<Self> {
        match apart::in_own_process(Request::Cells { with_hidden }, bytes)? {
            Parsed::Cells(workbook) => Ok(workbook),
            Parsed::Text(_) => Err(io::Error::other("its reader gave no cells")),
        }
    }
}

#[cfg(not(feature = "documents"))]
fn parse(_: Request, _: Vec<u8>) -> Result<Parsed, String> {
    Err("this runner was built without the cargo feature `documents`".into())
}

pub(super) fn bytes_of(file: File) -> io::Result<Vec<u8>> {
    let length = file.metadata().map_or(0, |found| found.len());
    if length > MAX_FILE {
        return Err(faulty(format!("it is over the limit of {} MiB", MAX_FILE >> 20)));
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    file.take(MAX_FILE).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is damaged: {error}")
}
