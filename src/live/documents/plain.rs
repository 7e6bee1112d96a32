//! Plain text, in whatever encoding it was saved.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::Document;

const NO_TEXT: &str = "it is neither text nor a kind of document that runner reads";
/// The encoding is told from so many bytes, from the first that is not ASCII.
const SAMPLE: usize = 64 << 10;
/// Fewer bytes outside ASCII than this fit many encodings.
const TELLING_BYTES: usize = 5;

pub(super) fn read(bytes: &[u8]) -> Result<Document, String> {
    match crate::text::decode(bytes) {
        Ok(text) if text.contains('\0') => Err(NO_TEXT.into()),
        Ok(text) => Ok(Document::of_text(text)),
        Err(why) if is_mostly_utf8(bytes) => Err(why.into()),
        Err(_) => in_legacy_encoding(bytes).ok_or_else(|| NO_TEXT.into()),
    }
}

fn in_legacy_encoding(bytes: &[u8]) -> Option<Document> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let end = encoding_rs::Encoding::ascii_valid_up_to(bytes) + SAMPLE;
    detector.feed(&bytes[..end.min(bytes.len())], end >= bytes.len());
    let (text, encoding, has_errors) = detector.guess(None, Utf8Detection::Deny).decode(bytes);
    let is_binary = text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace());
    let is_sure = bytes.iter().filter(|byte| !byte.is_ascii()).nth(TELLING_BYTES - 1).is_some();
    let doubt = format!(
        "is not UTF-8, and was taken for {} on few signs; save it as UTF-8",
        encoding.name()
    );
    let gaps = Vec::from_iter((!is_sure).then_some(doubt));
    (!has_errors && !is_binary)
        .then(|| Document { gaps, ..Document::of_text(text.replace("\r\n", "\n")) })
}

/// Any other encoding would garble such a file, for the sake of a few damaged bytes.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (sound, damaged) = bytes.utf8_chunks().fold((0, 0), |(sound, damaged), chunk| {
        let letters = chunk.valid().chars().filter(|letter| !letter.is_ascii()).count();
        (sound + letters, damaged + usize::from(!chunk.invalid().is_empty()))
    });
    sound > 2 * damaged
}
