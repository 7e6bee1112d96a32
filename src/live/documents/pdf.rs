//! A PDF's text, page by page.

use pdf_oxide::document::PdfDocument;

use super::{Document, Place, damaged};
use crate::text::cut_middle;

pub(super) fn read(bytes: Vec<u8>) -> Result<Document, String> {
    let pdf = PdfDocument::from_bytes(bytes).map_err(damaged)?;
    if !pdf.is_authenticated() {
        return Err("it is encrypted; save a copy without its password".into());
    }
    let (mut parts, mut blank) = (Vec::new(), Vec::new());
    for page in 1..=pdf.page_count().map_err(damaged)? {
        match pdf.extract_text(page - 1) {
            Ok(text) if !text.trim().is_empty() => parts.push((Place::Page(page), text)),
            Ok(_) | Err(_) => blank.push(page.to_string()),
        }
    }
    if parts.is_empty() {
        return Err("it has no text; if it is a scan, run OCR on it first".into());
    }
    let gap = (!blank.is_empty())
        .then(|| format!("has no text to read on page {}", cut_middle(&blank.join(", "), 200)));
    Ok(Document { parts, gap })
}
