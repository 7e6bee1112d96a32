//! The encodings in which a program may read and write, by the names that people know.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use oem_cp::code_table::{DECODING_TABLE_CP_MAP, ENCODING_TABLE_CP_MAP};

#[derive(Clone, Copy, Debug)]
pub(crate) enum TextEncoding {
    Standard(&'static Encoding),
    /// A code page of the Windows console, such as 437, which the Encoding Standard leaves out.
    Console(u16),
}

impl Default for TextEncoding {
    fn default() -> Self {
        Self::Standard(UTF_8)
    }
}

impl TextEncoding {
    /// From a label such as `shift_jis`, or a code page such as `cp932` or `932`.
    pub fn named(name: &str) -> Option<Self> {
        let Ok(page) = name.to_ascii_lowercase().trim_start_matches("cp").parse() else {
            return Encoding::for_label_no_replacement(name.as_bytes()).map(Self::Standard);
        };
        let console = DECODING_TABLE_CP_MAP.contains_key(&page).then_some(Self::Console(page));
        codepage::to_encoding_no_replacement(page).map(Self::Standard).or(console)
    }

    /// `None` if this encoding lacks one of the characters.
    pub fn encode(self, text: &str) -> Option<Cow<'_, [u8]>> {
        match self {
            // The standard writes UTF-8 for these, which such a program could not read.
            Self::Standard(encoding) if encoding == encoding_rs::UTF_16LE => {
                Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
            }
            Self::Standard(encoding) if encoding == encoding_rs::UTF_16BE => {
                Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
            }
            Self::Standard(encoding) => {
                let (bytes, _, has_errors) = encoding.encode(text);
                (!has_errors).then_some(bytes)
            }
            Self::Console(page) => {
                oem_cp::encode_string_checked(text, ENCODING_TABLE_CP_MAP.get(&page)?)
                    .map(Cow::from)
            }
        }
    }

    pub fn decoder(self) -> TextDecoder {
        match self {
            Self::Standard(encoding) => TextDecoder::Standard(encoding.new_decoder()),
            Self::Console(page) => TextDecoder::Console(page),
        }
    }
}

pub(crate) enum TextDecoder {
    Standard(encoding_rs::Decoder),
    Console(u16),
}

impl TextDecoder {
    /// Adds the next bytes to `text`, and gives whether all were valid. No bytes mark the end.
    pub fn decode(&mut self, bytes: &[u8], text: &mut String) -> bool {
        match self {
            Self::Standard(decoder) => {
                text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
                !decoder.decode_to_string(bytes, text, bytes.is_empty()).2
            }
            Self::Console(page) => {
                let table = DECODING_TABLE_CP_MAP.get(page);
                let decoded = table.and_then(|table| table.decode_string_checked(bytes));
                decoded.map(|decoded| text.push_str(&decoded)).is_some()
            }
        }
    }
}
