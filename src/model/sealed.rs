//! Text that refers to secrets without holding them.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::text::json::text_of;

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

/// A JSON value whose strings may refer to secrets.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SealedJson {
    Plain(Value),
    Text(Sealed),
    List(Vec<SealedJson>),
    Map(Vec<(String, SealedJson)>),
}

impl SealedJson {
    pub fn open<E>(self, open: &impl Fn(&Sealed) -> Result<String, E>) -> Result<Value, E> {
        match self {
            Self::Plain(value) => Ok(value),
            Self::Text(sealed) => open(&sealed).map(Value::from),
            Self::List(items) => items.into_iter().map(|item| item.open(open)).collect(),
            Self::Map(fields) => {
                fields.into_iter().map(|(name, field)| Ok((name, field.open(open)?))).collect()
            }
        }
    }

    pub fn sealed_texts(&self) -> Vec<Sealed> {
        match self {
            Self::Plain(_) => Vec::new(),
            Self::Text(sealed) => vec![sealed.clone()],
            Self::List(items) => items.iter().flat_map(Self::sealed_texts).collect(),
            Self::Map(fields) => {
                fields.iter().flat_map(|(_, field)| field.sealed_texts()).collect()
            }
        }
    }

    /// The value with each secret as `${NAME}`.
    pub fn into_shown(self) -> Value {
        let Ok(value) = self.open(&|sealed| Ok::<_, std::convert::Infallible>(sealed.to_string()));
        value
    }

    /// One text for a value, one for each item of a list, and none for null.
    pub fn into_texts(self) -> Vec<Sealed> {
        match self {
            Self::Text(sealed) => vec![sealed],
            Self::List(items) => items.into_iter().flat_map(Self::into_texts).collect(),
            Self::Plain(Value::Null) => Vec::new(),
            Self::Plain(Value::Array(items)) => {
                items.into_iter().flat_map(|item| Self::Plain(item).into_texts()).collect()
            }
            other => vec![Sealed(vec![Piece::Text(text_of(&other.into_shown()))])],
        }
    }
}
