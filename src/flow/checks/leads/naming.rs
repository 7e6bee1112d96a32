//! What the names of tools, parameters and things say of them.

use serde_json::Value;

use crate::model::ToolSpec;
use crate::text::names;
use crate::text::values::{Form, sole_value};
use crate::text::words::{COMMON, KEYS, READING_VERBS};

/// Whether `first` says that it gives something that `later` needs, and does not need that itself.
pub(in crate::flow::checks) fn gives_argument(first: &ToolSpec, later: &ToolSpec) -> bool {
    let given = names::words(&format!("{} {}", first.name, first.description));
    let taken: Vec<_> = required(first).flat_map(telling_words).collect();
    required(later)
        .flat_map(telling_words)
        .any(|word| given.contains(&word) && !taken.contains(&word))
}

/// Whether `text` stands for one thing in the world: an id, or a name.
pub(in crate::flow::checks) fn is_key(text: &str) -> bool {
    let is_capitalised = |word: Option<&str>| {
        word.is_some_and(|word| word.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase()))
    };
    match sole_value(text) {
        Some(value) => value.form() == Form::Id,
        None => {
            let words = || text.split_whitespace();
            let is_short =
                words().count() <= 4 && text.chars().count() <= 40 && !text.ends_with(['.', '。']);
            is_short && is_capitalised(words().next()) && is_capitalised(words().next_back())
        }
    }
}

pub(super) fn required(spec: &ToolSpec) -> impl Iterator<Item = &str> {
    spec.parameters["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The words of a name that say which thing it is about.
pub(super) fn telling_words(name: &str) -> Vec<String> {
    let mut words = names::words(name);
    words.retain(|word| {
        ![KEYS, READING_VERBS, COMMON].iter().any(|idle| idle.contains(&word.as_str()))
    });
    words
}
