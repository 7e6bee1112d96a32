//! What a message holds, in parts. Text alone is stored, and shown to templates, as a string.

use std::borrow::Cow;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::Picture;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ContentPart {
    Text(String),
    Picture(Picture),
}

impl ContentPart {
    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Shared, since every request copies its whole conversation.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MessageContent(Arc<Vec<ContentPart>>);

impl MessageContent {
    pub fn parts(&self) -> &[ContentPart] {
        &self.0
    }

    /// The text, if there is nothing else.
    pub fn only_text(&self) -> Option<&str> {
        match self.parts() {
            [ContentPart::Text(text)] => Some(text),
            _ => None,
        }
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self.only_text() {
            Some(text) => text.into(),
            None => self.0.iter().filter_map(ContentPart::text).collect(),
        }
    }

    pub fn picture_count(&self) -> usize {
        self.0.iter().filter(|part| matches!(part, ContentPart::Picture(_))).count()
    }

    pub(super) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        Arc::make_mut(&mut self.0).iter_mut().filter_map(|part| match part {
            ContentPart::Text(text) => Some(text),
            ContentPart::Picture(_) => None,
        })
    }

    pub(super) fn is_blank(&self) -> bool {
        self.only_text().is_some_and(|text| text.trim().is_empty())
    }

    /// Adds `other`, as a new paragraph where text meets text.
    pub(super) fn append(&mut self, other: Self) {
        let parts = Arc::make_mut(&mut self.0);
        for part in Arc::unwrap_or_clone(other.0) {
            match (parts.last_mut(), part) {
                (_, ContentPart::Text(text)) if text.is_empty() => {}
                (Some(ContentPart::Text(last)), ContentPart::Text(text)) => {
                    last.push_str("\n\n");
                    last.push_str(&text);
                }
                (_, part) => parts.push(part),
            }
        }
    }
}

impl From<String> for MessageContent {
    fn from(text: String) -> Self {
        Self(Arc::new(vec![ContentPart::Text(text)]))
    }
}

impl FromIterator<Picture> for MessageContent {
    fn from_iter<I: IntoIterator<Item = Picture>>(pictures: I) -> Self {
        Self(Arc::new(pictures.into_iter().map(ContentPart::Picture).collect()))
    }
}

impl Serialize for MessageContent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.only_text() {
            Some(text) => text.serialize(serializer),
            None => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for MessageContent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let content = match Value::deserialize(deserializer)? {
            parts @ Value::Array(_) => Arc::deserialize(parts).map(Self),
            text => String::deserialize(text).map(Self::from),
        };
        content.map_err(D::Error::custom)
    }
}
