//! Writing a render's text, up to a limit.

use std::io;

use minijinja::{Error, Value};

use super::error::invalid;

pub(super) const MAX_RENDER: usize = 32 << 20;

#[derive(Default)]
pub(super) struct BoundedText(Vec<u8>);

impl BoundedText {
    pub fn into_string(self) -> String {
        String::from_utf8_lossy(&self.0).into_owned()
    }
}

impl io::Write for BoundedText {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_RENDER {
            return Err(io::Error::other("the result is over the limit of 32 MiB"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A list that holds one value many times is small, and its JSON may have no end.
pub(super) fn json(value: &Value) -> Result<String, Error> {
    let mut text = BoundedText::default();
    serde_json::to_writer(&mut text, value).map_err(invalid)?;
    Ok(text.into_string())
}

pub(super) fn pretty_json(value: &Value) -> Result<String, Error> {
    let mut text = BoundedText::default();
    serde_json::to_writer_pretty(&mut text, value).map_err(invalid)?;
    Ok(text.into_string())
}
