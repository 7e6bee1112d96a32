//! A text file, and a place in one.

use std::sync::Arc;

use super::parse::locate;

#[derive(Debug)]
pub(crate) struct SourceFile {
    /// The path as it is shown to the user.
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug)]
pub(crate) enum Spot {
    /// The nth node of a YAML file. Its line is only worked out if there is something to report.
    Node(usize),
    Byte(usize),
    /// A `--set` argument, by its key.
    Override(Arc<str>),
}

#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub source: Arc<SourceFile>,
    pub spot: Spot,
}

impl Place {
    pub fn start_of(source: &Arc<SourceFile>) -> Self {
        Self { source: source.clone(), spot: Spot::Byte(0) }
    }

    pub fn offset(&self) -> usize {
        match self.spot {
            Spot::Node(ordinal) => locate(&self.source.text, ordinal),
            Spot::Byte(offset) => offset,
            Spot::Override(_) => 0,
        }
    }
}

impl SourceFile {
    /// A file that is part of the program. A checkout may have changed its line ends.
    pub fn built_in(name: &str, text: &str) -> Arc<Self> {
        Arc::new(Self { name: format!("built-in {name}"), text: text.replace("\r\n", "\n") })
    }

    /// The byte at a line and a column, both counted from 1, the column in characters.
    pub fn offset_of(text: &str, line: usize, column: usize) -> usize {
        let start: usize =
            text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let before = text[start..].chars().take(column.saturating_sub(1));
        start + before.map(char::len_utf8).sum::<usize>()
    }
}
