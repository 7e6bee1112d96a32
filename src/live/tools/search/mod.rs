//! The `search` tool: the passages of a folder that best match a query, by BM25.

mod index;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::files::{Root, abridged};
use crate::host::ToolOutput;
use crate::text::terms;
use index::Index;

/// A longer query would only be slower.
const MOST_TERMS: usize = 200;

pub(super) fn search(
    root: &Root,
    query: &str,
    top: usize,
    cancel: &CancellationToken,
) -> Result<ToolOutput, String> {
    let expression = expression(query).ok_or("the query has no words to search for")?;
    let mut notes = Vec::new();
    let files = root.walk(".", &mut notes)?;
    let consult = || {
        let mut notes = notes.clone();
        let mut index = Index::open(&root.path, &mut notes)?;
        index.refresh(root, &files, cancel)?;
        notes.extend(index.problems()?);
        Ok((index.best(&expression, top)?, index.is_empty()?, abridged(notes)))
    };
    let consulted = consult().or_else(|error| {
        if !Index::is_damage(&error) {
            return Err(error);
        }
        Index::discard(&root.path);
        consult()
    });
    let (best, is_empty, notes) = consulted
        .map_err(|error| format!("the search index in {} failed: {error}", index::FOLDER))?;
    if is_empty {
        let why = match &notes[..] {
            [] => "hidden files and those in .gitignore are left out".to_owned(),
            notes => notes.join("; "),
        };
        return Err(format!("`{}` has no text to search: {why}", root.path.display()));
    }
    let passage = |(file, place, text): (String, Value, String)| {
        let mut passage = json!({"file": file});
        for (key, value) in place.as_object().into_iter().flatten() {
            passage[key] = value.clone();
        }
        passage["text"] = text.into();
        passage
    };
    let passages = best.into_iter().map(passage);
    Ok(ToolOutput { data: Some(passages.collect()), notes, ..ToolOutput::default() })
}

/// Any of the query's terms, in the syntax of FTS5. A term holds only letters and digits.
fn expression(query: &str) -> Option<String> {
    let quoted = |term: &String| match term.parse() {
        Ok(character) if terms::is_unspaced(character) => format!("\"{term}\"*"),
        _ => format!("\"{term}\""),
    };
    let terms: Vec<_> = terms::keywords(query).iter().take(MOST_TERMS).map(quoted).collect();
    (!terms.is_empty()).then(|| terms.join(" OR "))
}
