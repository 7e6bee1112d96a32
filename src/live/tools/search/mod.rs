//! The `search` tool: the passages of a folder that best match a query, by words and by meaning.

mod index;
pub(super) mod meaning;
mod ranking;
mod refresh;
mod vectors;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::files::{Root, abridged};
use crate::host::ToolOutput;
use index::Index;
use ranking::Query;

/// An index that has just been brought up to date.
struct Current {
    index: Index,
    notes: Vec<String>,
}

pub(super) fn search(
    root: &Root,
    query: &str,
    top: usize,
    cancel: &CancellationToken,
) -> Result<ToolOutput, String> {
    let query = Query::of(query)?;
    Current::consult(root, cancel, |current| current.best(&query, top))
}

impl Current {
    /// An index that turns out to be damaged is built again.
    fn consult<T>(
        root: &Root,
        cancel: &CancellationToken,
        work: impl Fn(Self) -> rusqlite::Result<T>,
    ) -> Result<T, String> {
        let mut notes = Vec::new();
        let files = root.walk(".", &mut notes)?;
        let attempt = || {
            let mut notes = notes.clone();
            let mut index = Index::open(&root.path, &mut notes)?;
            index.refresh(root, &files, cancel)?;
            notes.extend(index.problems()?);
            let notes = abridged(notes);
            if index.is_empty()? {
                return Ok(Err(notes));
            }
            work(Self { index, notes }).map(Ok)
        };
        let consulted = attempt().or_else(|error| {
            if !Index::is_damage(&error) {
                return Err(error);
            }
            Index::discard(&root.path);
            attempt()
        });
        consulted.map_err(failed)?.map_err(|notes| {
            let why = match &notes[..] {
                [] => "hidden files and those in .gitignore are left out".to_owned(),
                notes => notes.join("; "),
            };
            format!("`{}` has no text to search: {why}", root.path.display())
        })
    }

    fn best(self, query: &Query, top: usize) -> rusqlite::Result<ToolOutput> {
        let shown = |id| {
            let found = self.index.passage(id)?;
            let mut passage = json!({"file": found.file});
            for (key, value) in found.place.as_object().into_iter().flatten() {
                passage[key] = value.clone();
            }
            passage["text"] = found.text.into();
            Ok(passage)
        };
        let passages: rusqlite::Result<Value> =
            query.best(&self.index, top)?.into_iter().map(shown).collect();
        Ok(ToolOutput { data: Some(passages?), notes: self.notes, ..ToolOutput::default() })
    }
}

fn failed(error: rusqlite::Error) -> String {
    format!("the search index in {} failed: {error}", index::FOLDER)
}
