//! A server that counts in UTF-16 may end one chunk with half of an emoji, and start the next with
//! the other half. Neither is valid JSON until the first half is moved to the second.

use crate::text::json::hex;

const ESCAPE: usize = r"\uD83D".len();

#[derive(Default)]
pub(super) struct SurrogateJoiner {
    first_half: String,
}

impl SurrogateJoiner {
    /// Takes the JSON of each chunk in turn.
    pub fn mend(&mut self, json: &str) -> String {
        // A chunk may hold the same text in two fields.
        let earlier = self.first_half.clone();
        let (mut mended, mut rest) = (String::new(), json);
        while let Some(at) = rest.find('\\') {
            mended.push_str(&rest[..at]);
            rest = &rest[at..];
            match rest.strip_prefix("\\u").and_then(|digits| hex(digits, 4)) {
                Some(0xD800..0xDC00) if rest[ESCAPE..].starts_with('"') => {
                    self.first_half = rest[..ESCAPE].to_owned();
                    rest = &rest[ESCAPE..];
                    continue;
                }
                Some(0xDC00..0xE000) if mended.ends_with('"') => mended.push_str(&earlier),
                _ => {}
            }
            let (escape, after) = rest.split_at(if rest.starts_with(r"\\") { 2 } else { 1 });
            mended.push_str(escape);
            rest = after;
        }
        mended + rest
    }
}
