//! The text of a file: PDF, docx, xlsx, HTML or plain.

mod apart;
mod office;
mod pdf;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use html2text::render::TrivialDecorator;
use serde::{Deserialize, Serialize};

use crate::text::decode;
pub(crate) use apart::act_as_reader;
use apart::faulty;
pub(super) use apart::on_thread;
pub(super) use office::Sheet;

pub(super) const MAX_FILE: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Format {
    Pdf,
    Docx,
    Xlsx,
    Html,
    Plain,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Document {
    pub(super) parts: Vec<(Place, String)>,
    /// What could not be read of it.
    pub gap: Option<String>,
}

/// Where in its file a text is.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    /// For all but plain text, a line of the text that runner makes of the file.
    Line(usize),
    Page(usize),
    Sheet(String),
}

/// What a parser makes of a file.
#[derive(Serialize, Deserialize)]
enum Parsed {
    Text(Document),
    Workbook(Vec<Sheet>),
}

impl Format {
    /// `keeps_markup` is for a reader to whom HTML is source code.
    pub fn of(path: &Path, keeps_markup: bool) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("pdf") => Self::Pdf,
            Some("docx") => Self::Docx,
            Some("xlsx" | "xlsm") => Self::Xlsx,
            Some("html" | "htm") if !keeps_markup => Self::Html,
            _ => Self::Plain,
        }
    }
}

impl Document {
    /// An error of the kind `InvalidData` is the file's own fault. Any other may pass.
    pub fn read(file: File, format: Format) -> io::Result<Self> {
        let bytes = bytes_of(file)?;
        let parsed = match format {
            Format::Plain => parse(format, bytes).map_err(faulty)?,
            _ => apart::in_own_process(format, bytes)?,
        };
        Ok(match parsed {
            Parsed::Text(document) => document,
            Parsed::Workbook(sheets) => office::as_document(sheets),
        })
    }

    fn of_text(text: String) -> Self {
        Self { parts: vec![(Place::Line(1), text)], gap: None }
    }

    pub fn text(&self) -> String {
        let labelled = |(place, text): &(Place, String)| match place {
            Place::Line(_) => text.clone(),
            Place::Page(page) => format!("[page {page}]\n{}\n", text.trim_end()),
            Place::Sheet(name) => format!("[sheet {name}]\n{text}"),
        };
        self.parts.iter().map(labelled).collect::<Vec<_>>().join("\n")
    }
}

/// The sheets of an xlsx file that are not empty.
pub(super) fn sheets(bytes: Vec<u8>) -> io::Result<Vec<Sheet>> {
    match apart::in_own_process(Format::Xlsx, bytes)? {
        Parsed::Workbook(sheets) => Ok(sheets),
        Parsed::Text(_) => Err(faulty("it is no workbook".into())),
    }
}

fn parse(format: Format, bytes: Vec<u8>) -> Result<Parsed, String> {
    Ok(match format {
        Format::Plain => Parsed::Text(Document::of_text(plain(&bytes)?)),
        Format::Html => Parsed::Text(Document::of_text(html(&plain(&bytes)?)?)),
        Format::Pdf => Parsed::Text(pdf::read(bytes)?),
        Format::Docx => Parsed::Text(office::docx(bytes)?),
        Format::Xlsx => Parsed::Workbook(office::sheets(bytes)?),
    })
}

pub(super) fn bytes_of(file: File) -> io::Result<Vec<u8>> {
    if file.metadata().is_ok_and(|found| found.len() > MAX_FILE) {
        return Err(faulty(format!("it is over the limit of {} MiB", MAX_FILE >> 20)));
    }
    let mut bytes = Vec::new();
    file.take(MAX_FILE).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn plain(bytes: &[u8]) -> Result<String, String> {
    match decode(bytes) {
        Ok(text) if !text.contains('\0') => Ok(text),
        Err(why) if !bytes.contains(&0) => Err(why.into()),
        _ => Err("it is not text, PDF, docx or xlsx".into()),
    }
}

fn html(source: &str) -> Result<String, String> {
    /// Wide enough that no paragraph is wrapped.
    const WIDTH: usize = 10_000;
    let config = html2text::config::with_decorator(TrivialDecorator::new());
    (config.raw_mode(true).allow_width_overflow().string_from_read(source.as_bytes(), WIDTH))
        .map_err(damaged)
}

pub(super) fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is damaged: {error}")
}
