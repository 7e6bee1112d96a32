//! Texts, slides, workbooks and books, which `anydoc` reads into one model.

mod blocks;

use std::sync::LazyLock;

use anydoc::model::{Block, inlines_to_plain_text};
use anydoc::{ConvertError, Format};
use regex::bytes::{Captures, Regex};

use super::grid;
use super::package::{NEW_SLIDE, Package};
use super::shifts::{LOWERED, RAISED, with_shifts};
use super::{COMPOUND_FILE, Document, ENCRYPTED, Place, Request, damaged, workbook};
use crate::live::documents::Sheet;
use blocks::Writer;

static SHIFTED_RTF: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(\\(super|sub)(?:\s*\\[a-z]+-?\d*)*\s)([^\\{}]+)")
        .expect("the pattern is valid")
});

pub(super) fn read(bytes: Vec<u8>) -> Result<Document, String> {
    let Package { mut bytes, margins, gaps, .. } =
        Package::as_seen(bytes, Request::Text(super::Format::Office))?;
    let format =
        Format::from_bytes(&bytes).ok_or_else(|| match bytes.starts_with(&COMPOUND_FILE) {
            true => ENCRYPTED.into(),
            false => damaged("it is not of the kind that its name says"),
        })?;
    if format == Format::Rtf {
        bytes = with_shifts_marked(&bytes);
    }
    let is_workbook = matches!(format, Format::Excel | Format::Ods);
    let parts = match anydoc::to_document(&bytes, format) {
        Ok(read) if is_workbook => sheets(&read, bytes),
        Ok(read) => slides_or_text(&with_shifts(&Writer::whole(&read)), &margins),
        Err(ConvertError::ResourceLimit { .. }) if is_workbook => return unformatted(bytes, gaps),
        Err(ConvertError::Encrypted) => return Err(ENCRYPTED.into()),
        Err(error) => return Err(damaged(error)),
    };
    let has_words =
        |(_, text): &(Place, String)| !text.replace(blocks::PICTURE, "").trim().is_empty();
    if !parts.iter().any(has_words) {
        return Err("it has no text".into());
    }
    Ok(Document { parts, gaps })
}

fn with_shifts_marked(rtf: &[u8]) -> Vec<u8> {
    let marked = |found: &Captures<'_>| {
        let mark = if &found[2] == b"super" { RAISED } else { LOWERED };
        let mark = format!(r"{{\uc0\u{} }}", u32::from(mark) as i16);
        [&found[1], mark.as_bytes(), &found[3], mark.as_bytes()].concat()
    };
    SHIFTED_RTF.replace_all(rtf, marked).into_owned()
}

fn slides_or_text(text: &str, margins: &[String]) -> Vec<(Place, String)> {
    if !text.contains(NEW_SLIDE) {
        let margins: String = margins.iter().map(|margin| format!("\n{margin}\n")).collect();
        return vec![(Place::Line(1), format!("{text}\n{margins}"))];
    }
    // The mark may have been made a heading.
    let slides = text.split(NEW_SLIDE).skip(1).map(|it| it.trim_end_matches(['#', ' ']).trim());
    let numbered = (1..).zip(slides).filter(|(_, slide)| !slide.is_empty());
    numbered.map(|(number, slide)| (Place::Slide(number), slide.to_owned())).collect()
}

/// Each sheet's name is a heading, unless it is the only one.
fn sheets(read: &anydoc::model::Document, bytes: Vec<u8>) -> Vec<(Place, String)> {
    let mut name = match read.blocks.first() {
        Some(Block::Table(_)) => workbook::first_name(bytes).unwrap_or_default(),
        _ => String::new(),
    };
    let (writer, mut parts) = (Writer::of(read), Vec::new());
    for block in &read.blocks {
        match block {
            Block::Heading { content, .. } => name = inlines_to_plain_text(content),
            _ => parts.push((Place::Sheet(name.clone()), with_shifts(&writer.block(block)))),
        }
    }
    parts
}

/// For a workbook that is too large to be held with its formats.
fn unformatted(bytes: Vec<u8>, mut gaps: Vec<String>) -> Result<Document, String> {
    gaps.push("is so large that its numbers were read without their formats, so 5% is 0.05".into());
    let part = |sheet: Sheet| {
        let rows = sheet.rows().map(|(_, cells)| cells.into_iter().map(Into::into).collect());
        let text = grid::table(rows.collect());
        (Place::Sheet(sheet.name), text)
    };
    Ok(Document {
        parts: workbook::read(bytes, false)?.sheets.into_iter().map(part).collect(),
        gaps,
    })
}
