//! A PDF's text, page by page.

use pdf_oxide::document::PdfDocument;
use pdf_oxide::extractors::SpanMergingConfig;
use pdf_oxide::layout::{TextChar, TextSpan};

use super::{Document, Place, damaged};
use crate::text::cut_middle;
use crate::text::terms::is_unspaced;

pub(super) fn read(bytes: Vec<u8>) -> Result<Document, String> {
    let pdf = PdfDocument::from_bytes(bytes).map_err(damaged)?;
    if !pdf.is_authenticated() {
        return Err("it is encrypted; save a copy without its password".into());
    }
    let (mut parts, mut blank) = (Vec::new(), Vec::new());
    for page in 1..=pdf.page_count().map_err(damaged)? {
        match text_of(&pdf, page - 1) {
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

/// In the order in which it is drawn, which is nearly always that in which it was written. The
/// library's own order swaps lines, runs their numbers together, and reads vertical text backwards.
fn text_of(pdf: &PdfDocument, page: usize) -> pdf_oxide::Result<String> {
    let mut spans = spans_of(pdf, page)?;
    spans.sort_by_key(|span| span.sequence);
    remove_undrawn_points(pdf, page, &mut spans)?;
    let mut text = spans.first().map(|span| span.text.clone()).unwrap_or_default();
    for (before, span) in spans.iter().zip(spans.iter().skip(1)) {
        text.extend([between(before, span), &span.text]);
    }
    for field in pdf.get_annotations(page).unwrap_or_default() {
        if let Some(value) = field.field_value.filter(|value| !value.trim().is_empty()) {
            text += &format!("\n{}: {value}", field.field_name.unwrap_or_default());
        }
    }
    Ok(text)
}

/// The library joins whatever stands side by side. On a page of vertical text, that is one letter
/// from each column.
fn spans_of(pdf: &PdfDocument, page: usize) -> pdf_oxide::Result<Vec<TextSpan>> {
    let joined = pdf.extract_spans(page)?;
    if !joined.iter().any(|span| span.text.contains(is_unspaced)) {
        return Ok(joined);
    }
    let never_joining = SpanMergingConfig {
        severe_overlap_threshold_pt: f32::INFINITY,
        merge_tm_tj_runs: false,
        ..SpanMergingConfig::default()
    };
    let mut apart = pdf.extract_spans_with_config(page, never_joining)?;
    apart.sort_by_key(|span| span.sequence);
    let steps_down = apart.windows(2).filter(|pair| is_below(&pair[0], &pair[1])).count();
    Ok(if steps_down * 2 > apart.len() { apart } else { joined })
}

/// Whether `span` is the next letter of vertical text.
fn is_below(before: &TextSpan, span: &TextSpan) -> bool {
    let size = before.font_size.max(span.font_size).max(1.0);
    let (drop, step) = ((before.bbox.y - span.bbox.y) / size, (span.bbox.x - before.bbox.x) / size);
    before.text.trim().chars().count() == 1 && (0.3..2.0).contains(&drop) && step.abs() < 0.1
}

/// The library makes a decimal of two whole numbers that stand close, as they do in a narrow table.
fn remove_undrawn_points(
    pdf: &PdfDocument,
    page: usize,
    spans: &mut [TextSpan],
) -> pdf_oxide::Result<()> {
    // Reading the glyphs parses the page again.
    if !spans.iter().any(is_upright_decimal) {
        return Ok(());
    }
    let mut marks = pdf.extract_chars(page)?;
    marks.retain(|glyph| !glyph.char.is_ascii_digit() && !glyph.char.is_whitespace());
    for span in spans.iter_mut().filter(|span| is_upright_decimal(span)) {
        if !marks.iter().any(|mark| is_inside(mark, span)) {
            span.text = span.text.replacen('.', " ", 1);
        }
    }
    Ok(())
}

fn is_upright_decimal(span: &TextSpan) -> bool {
    let rest = span.text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let is_decimal = rest.len() < span.text.len() && rest.starts_with('.');
    is_decimal && span.rotation_degrees == 0.0 && span.page_rotation_applied == 0
}

fn is_inside(glyph: &TextChar, span: &TextSpan) -> bool {
    (glyph.bbox.y - span.bbox.y).abs() < span.font_size
        && (0.0..=span.bbox.width).contains(&(glyph.bbox.x - span.bbox.x))
}

fn between(before: &TextSpan, span: &TextSpan) -> &'static str {
    let (last, next) = (&before.bbox, &span.bbox);
    let in_letters = |distance: f32| distance / before.font_size.max(span.font_size).max(1.0);
    let (drop, step) = (in_letters(last.y - next.y), in_letters(next.x - last.x));
    let meet_in =
        |kind: fn(char) -> bool| before.text.ends_with(kind) && span.text.starts_with(kind);
    let is_spaced = before.text.ends_with(' ') || span.text.starts_with(' ');
    let gap = in_letters(next.x - last.x - last.width);
    match drop.abs() {
        // Vertical text, set letter by letter.
        ..2.0 if meet_in(is_unspaced) && step.abs() < 0.1 && before.text.chars().count() == 1 => "",
        2.0.. => "\n\n",
        0.6.. => "\n",
        _ if step < -0.5 => "\n",
        // A footnote's small number must not join the number before it.
        _ if meet_in(char::is_numeric) && before.font_size != span.font_size => " ",
        rise if !is_spaced && (rise > 0.2 || gap > 0.12) => " ",
        _ => "",
    }
}
