//! The text of a file: PDF, docx, xlsx, HTML or plain.

mod office;
mod pdf;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use html2text::render::TrivialDecorator;
use serde::Serialize;

use crate::text::decode;
pub(super) use office::{Sheet, sheets};

pub(super) const MAX_FILE: u64 = 256 << 20;
const PARSING_TIME: Duration = Duration::from_secs(30);
const PARSER_THREAD: &str = "document parser";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Pdf,
    Docx,
    Xlsx,
    Html,
    Plain,
}

#[derive(Default)]
pub(crate) struct Document {
    pub(super) parts: Vec<(Place, String)>,
    /// What could not be read of it.
    pub gap: Option<String>,
}

/// Where in its file a text is.
#[derive(Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    /// For all but plain text, a line of the text that runner makes of the file.
    Line(usize),
    Page(usize),
    Sheet(String),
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
    pub fn read(file: File, format: Format) -> Result<Self, String> {
        let bytes = bytes_of(file)?;
        match format {
            Format::Plain => Ok(Self::of_text(plain(&bytes)?)),
            Format::Html => apart(move || html(&plain(&bytes)?).map(Self::of_text)),
            Format::Pdf => apart(move || pdf::read(bytes)),
            Format::Docx => apart(move || office::docx(bytes)),
            Format::Xlsx => apart(move || office::xlsx(bytes)),
        }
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

pub(super) fn bytes_of(file: File) -> Result<Vec<u8>, String> {
    if file.metadata().is_ok_and(|found| found.len() > MAX_FILE) {
        return Err(format!("it is over the limit of {} MiB", MAX_FILE >> 20));
    }
    let mut bytes = Vec::new();
    file.take(MAX_FILE).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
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

/// Runs a parser on a thread of its own, so that a panic or an endless loop costs one file only.
/// A thread cannot be stopped, so one that is overdue is left behind.
pub(super) fn apart<T: Send + 'static>(
    parse: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().name() != Some(PARSER_THREAD) {
                report(info);
            }
        }));
    });
    let (sender, receiver) = mpsc::channel();
    // Parsers recurse as deeply as a file nests.
    let builder = thread::Builder::new().name(PARSER_THREAD.into()).stack_size(256 << 20);
    builder.spawn(move || _ = sender.send(parse())).map_err(|error| error.to_string())?;
    receiver.recv_timeout(PARSING_TIME).unwrap_or_else(|error| match error {
        RecvTimeoutError::Timeout => Err(format!("it could not be read within {PARSING_TIME:?}")),
        RecvTimeoutError::Disconnected => Err(damaged("its reader failed")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parser_that_panics_fails_its_file() {
        let parsed: Result<(), _> = apart(|| panic!("index out of bounds"));
        assert_eq!(parsed.unwrap_err(), "it is damaged: its reader failed");
    }
}
