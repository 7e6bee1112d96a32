//! A reader for each kind of file, each on a crate that parses it.

mod grid;
mod html;
mod mail;
mod office;
mod package;
mod pdf;
mod shifts;
mod symbols;
mod workbook;

use super::{Document, Format, Parsed, Place, Request, damaged, plain};

const ENCRYPTED: &str = "it is encrypted; save a copy without its password";
/// How the files of Office 97 start, and any Office file that is encrypted.
const COMPOUND_FILE: [u8; 4] = [0xd0, 0xcf, 0x11, 0xe0];

pub(super) fn parse(request: Request, bytes: Vec<u8>) -> Result<Parsed, String> {
    match request {
        Request::Text(format) => document(format, bytes, 0).map(Parsed::Text),
        Request::Cells { with_hidden } => workbook::read(bytes, with_hidden).map(Parsed::Cells),
    }
}

/// `depth` counts the messages that the file is attached to.
fn document(format: Format, bytes: Vec<u8>, depth: usize) -> Result<Document, String> {
    match format {
        Format::Plain => plain::read(&bytes),
        Format::Html => html::read(&bytes, html::markdown),
        Format::LinkedHtml => html::read(&bytes, html::markdown_with_links),
        Format::Pdf => pdf::read(bytes),
        Format::Office | Format::Workbook => office::read(bytes),
        Format::Email => mail::internet(&bytes, depth),
        Format::Outlook => mail::outlook(&bytes, depth),
    }
}
