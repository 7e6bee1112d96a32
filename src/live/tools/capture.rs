//! Output of any length as bounded text: its head and its tail.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::host::ToolOutput;
use crate::live::Vault;
use crate::text::{TextDecoder, TextEncoding, cut_middle, join_ends};

/// Kept beyond the limit, so that a secret at a cut is still whole when it is masked.
const MARGIN: usize = 8192;
pub(super) const CHUNK: usize = 64 << 10;
/// How much of stderr or of an error's body is shown.
pub(super) const DIAGNOSIS: usize = 2000;

pub(super) struct Capture {
    decoder: TextDecoder,
    folds_crlf: bool,
    limit: usize,
    head: String,
    tail: String,
    has_gap: bool,
    has_errors: bool,
}

impl Capture {
    pub fn new(limit: usize) -> Self {
        Self::decoding(TextEncoding::default(), limit)
    }

    pub fn decoding(encoding: TextEncoding, limit: usize) -> Self {
        let (head, tail) = Default::default();
        Self {
            decoder: encoding.decoder(),
            folds_crlf: false,
            limit,
            head,
            tail,
            has_gap: false,
            has_errors: false,
        }
    }

    pub fn folding_crlf(self) -> Self {
        Self { folds_crlf: true, ..self }
    }

    /// No bytes mark the end, as they do for a reader.
    pub fn push(&mut self, bytes: &[u8]) {
        let kept = self.limit.saturating_add(MARGIN);
        let end = if self.head.len() < kept { &mut self.head } else { &mut self.tail };
        self.has_errors |= !self.decoder.decode(bytes, end);
        if self.tail.len() / 2 > kept {
            self.tail.drain(..self.tail.floor_char_boundary(self.tail.len() - kept));
            self.has_gap = true;
        }
    }

    pub async fn read(&mut self, mut source: impl AsyncRead + Unpin) -> io::Result<()> {
        let mut chunk = vec![0; CHUNK];
        loop {
            let length = source.read(&mut chunk).await?;
            self.push(&chunk[..length]);
            if length == 0 {
                return Ok(());
            }
        }
    }

    pub fn output(&self, vault: &Vault) -> Result<ToolOutput, String> {
        if self.has_errors {
            Err("its output is not UTF-8 text".into())
        } else {
            Ok(self.lossy(vault))
        }
    }

    /// The text, to follow a message; nothing if there is none.
    pub fn quoted(&self, vault: &Vault, label: &str) -> String {
        match self.lossy(vault).text.trim() {
            "" => String::new(),
            text => format!("\n{label}: {text}"),
        }
    }

    pub fn lossy(&self, vault: &Vault) -> ToolOutput {
        let mask = |parts: &[&str]| {
            let text = vault.mask(parts.concat());
            if self.folds_crlf { vault.mask(text.replace("\r\n", "\n")) } else { text }
        };
        let (text, was_cut) = if self.has_gap {
            (join_ends(&mask(&[&self.head]), &mask(&[&self.tail]), self.limit), true)
        } else {
            let whole = mask(&[&self.head, &self.tail]);
            (cut_middle(&whole, self.limit), whole.len() > self.limit)
        };
        ToolOutput { text, was_cut, ..ToolOutput::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_splits_neither_a_character_nor_a_secret() {
        let mut vault = Vault::default();
        vault.hide("KEY", "sk-12345678");
        let text = format!("頭 sk-12345678{}sk-12345678 尾", "あ".repeat(50_000));
        let mut capture = Capture::new(27);
        text.as_bytes().chunks(1000).chain([&[][..]]).for_each(|chunk| capture.push(chunk));
        assert_eq!(capture.output(&vault).unwrap().text, "頭 ${KEY}\n[…]\n${KEY} 尾");
    }
}
