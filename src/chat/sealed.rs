//! Text that refers to secrets without holding them.

use std::fmt;

use serde::Serialize;

/// The references are typed, so `${NAME}` in data stays text and never becomes a secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Sealed(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Piece {
    Text(String),
    Secret(String),
}

impl Sealed {
    /// The whole text, or the name of a secret that `lookup` does not have.
    pub fn open<'a>(&self, lookup: impl Fn(&str) -> Option<&'a str>) -> Result<String, &str> {
        (self.0.iter())
            .map(|piece| match piece {
                Piece::Text(text) => Ok(text.clone()),
                Piece::Secret(name) => lookup(name).map(str::to_owned).ok_or(name.as_str()),
            })
            .collect()
    }
}

impl fmt::Display for Sealed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => f.write_str(text),
            Piece::Secret(name) => write!(f, "${{{name}}}"),
        })
    }
}
