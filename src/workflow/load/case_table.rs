//! A CSV file of cases, as the tree that the same cases would have in YAML.

use indexmap::IndexMap;

use super::loader::Loader;
use crate::text::csv;
use crate::workflow::yaml::{Node, NodeKind, SourceFile, Spot};

const OWN_COLUMNS: [&str; 4] = ["name", "task", "replies", "expect"];

/// Any other column is an input. An empty cell gives nothing.
pub(super) fn parse(loader: &Loader<'_>, source: &SourceFile) -> Result<Node, String> {
    let (options, mut notes) = (csv::Options { skip: Some(0), ..Default::default() }, Vec::new());
    let in_file = |message| format!("{}: {message}", source.name);
    let records = csv::parse(&source.text, options, &mut notes).map_err(in_file)?;
    if records.is_empty() {
        return Err(in_file("there is no case; write a row for each, below the header".into()));
    }
    for note in notes {
        loader.warn(in_file(note));
    }
    let mut reached = source.text.find('\n').unwrap_or(0);
    let mut case = |record: IndexMap<String, String>| {
        let (mut keys, mut inputs) = (IndexMap::new(), IndexMap::new());
        for (column, cell) in record.into_iter().filter(|(_, cell)| !cell.is_empty()) {
            // The file doubles a cell's quotes, so only its start can be looked for.
            let start = cell.split('"').next().unwrap_or_default();
            reached += source.text[reached..].find(start).unwrap_or(0);
            let spot = Spot::Byte(reached);
            let node = (spot.clone(), Node { spot, kind: NodeKind::Text(cell) });
            match OWN_COLUMNS.iter().find(|own| own.eq_ignore_ascii_case(&column)) {
                Some(own) => keys.insert((*own).to_owned(), node),
                None => inputs.insert(column.trim_start_matches("inputs.").to_owned(), node),
            };
        }
        let map =
            |entries| Node { spot: Spot::Byte(reached), kind: NodeKind::Map(Box::new(entries)) };
        keys.insert("inputs".into(), (Spot::Byte(reached), map(inputs)));
        map(keys)
    };
    let cases = records.into_iter().map(&mut case).collect();
    Ok(Node { spot: Spot::Byte(0), kind: NodeKind::List(cases) })
}
