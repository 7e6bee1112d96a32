//! Plain text: decoding it, shortening it, and encoding it for a URL.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ring::digest::{SHA256, digest};

pub(crate) const CUT_MARK: &str = "\n[…]\n";

/// The text of a file, however an editor saved it.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (_, _, true) => Err("it is not UTF-8 text; save it as UTF-8"),
        (text, _, false) if text.contains('\r') => Ok(text.replace("\r\n", "\n")),
        (text, _, false) => Ok(text.into_owned()),
    }
}

/// `text` in about `bytes`, keeping its head and tail around a mark.
pub(crate) fn cut_middle(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.to_owned() } else { join_ends(text, text, bytes) }
}

/// The start of `head` and the end of `tail` around a mark, in about `bytes`.
pub(crate) fn join_ends(head: &str, tail: &str, bytes: usize) -> String {
    let half = bytes.saturating_sub(CUT_MARK.len()) / 2;
    let tail = &tail[tail.ceil_char_boundary(tail.len().saturating_sub(half))..];
    [&head[..head.floor_char_boundary(half)], CUT_MARK, tail].concat()
}

/// A short name for `text` that is the same in every release: its 64-bit FNV-1a hash.
pub(crate) fn fingerprint(text: &str) -> String {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, mix))
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    digest(&SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `text` as one component of a URL: only RFC 3986's unreserved characters stay.
pub(crate) fn percent_encoded(text: &str) -> String {
    const ENCODED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, ENCODED).to_string()
}

/// `number` to the 15 digits that a spreadsheet shows, so that 0.1 + 0.2 is 0.3.
pub(crate) fn without_float_noise(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}
