//! A PDF's text, page by page. `hayro` says what is drawn where, and the rest of this folder reads
//! that as a person does.

mod canvas;
mod columns;
mod prose;
mod rows;
mod spans;
mod table;

use std::collections::BTreeMap;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use super::shifts::with_shifts;
use super::{Document, ENCRYPTED, Place, damaged};
use crate::text::cut_middle;
use canvas::Canvas;

/// A scanner's stamp or a page's footer has fewer letters than this.
const FEW_LETTERS: usize = 150;

/// What is missing from a page's text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    Everything,
    Scan,
    Glyphs,
}

pub(super) fn read(bytes: Vec<u8>) -> Result<Document, String> {
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => ENCRYPTED.into(),
        LoadPdfError::Invalid => damaged(error),
    })?;
    let cache = InterpreterCache::new();
    let (mut parts, mut losses) = (Vec::new(), BTreeMap::<Loss, Vec<String>>::new());
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        let canvas = Canvas::of(page, &cache);
        if let Some(loss) = Loss::of(&canvas) {
            losses.entry(loss).or_default().push(number.to_string());
        }
        if canvas.unknown_letters * 2 < canvas.letters.len() {
            let text = columns::in_reading_order(&spans::Page::of(canvas));
            parts.extend((!text.is_empty()).then(|| (Place::Page(number), with_shifts(&text))));
        }
    }
    if parts.is_empty() {
        return Err(match losses.contains_key(&Loss::Glyphs) {
            true => "its fonts do not say which letters they draw; run OCR on it first".into(),
            false => "it has no text; if it is a scan, run OCR on it first".into(),
        });
    }
    let gaps = losses.iter().map(|(loss, pages)| loss.on(&cut_middle(&pages.join(", "), 200)));
    Ok(Document { parts, gaps: gaps.collect() })
}

impl Loss {
    fn of(canvas: &Canvas) -> Option<Self> {
        let letters = canvas.letters.len();
        if letters == 0 {
            canvas.has_artwork().then_some(Self::Everything)
        } else if canvas.unknown_letters * 20 > letters {
            Some(Self::Glyphs)
        } else {
            (letters < FEW_LETTERS && canvas.is_mostly_artwork()).then_some(Self::Scan)
        }
    }

    fn on(self, pages: &str) -> String {
        match self {
            Self::Everything => format!("has no text to read on page {pages}"),
            Self::Scan => format!(
                "is a picture with little text on page {pages}; if that is a scan, run OCR on it first"
            ),
            Self::Glyphs => format!(
                "has a font on page {pages} that does not say which letters it draws; run OCR on it first"
            ),
        }
    }
}
