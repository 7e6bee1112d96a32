//! A program that counts in UTF-16 may cut a text in the middle of an emoji, and write the half
//! that is left as an escape. Strict parsers then refuse the whole of its JSON.

use std::borrow::Cow;

use super::hex;

const ESCAPE: usize = r"\uD83D".len();

/// `json` with each escape of half a character replaced by that of U+FFFD.
pub(crate) fn without_half_characters(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| hex(json.get(at..)?.strip_prefix(r"\u")?, 4);
    let (mut mended, mut at) = (Cow::Borrowed(json), 0);
    while let Some(offset) = json[at..].find('\\') {
        at += offset;
        at += match (unit_at(at), unit_at(at + ESCAPE)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => 2 * ESCAPE,
            (Some(0xD800..0xE000), _) => {
                mended.to_mut().replace_range(at..at + ESCAPE, r"\uFFFD");
                ESCAPE
            }
            _ if json[at..].starts_with(r"\\") => 2,
            _ => 1,
        };
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_half_is_replaced() {
        let json = r#""\ud83d \ude00 \ud83d\ud83d\ude00 \\ud83d 東\ud83d""#;
        let read: String = serde_json::from_str(&without_half_characters(json)).unwrap();
        assert_eq!(read, "\u{fffd} \u{fffd} \u{fffd}😀 \\ud83d 東\u{fffd}");
    }
}
