//! The parts of a result that an answer can be said to rest on, each with its place.

use serde_json::Value;

use super::{FoundIn, Offered, ToolUse};
use crate::flow::run::Quotable;
use crate::text::json::{count, text_of};
use crate::workflow::{BuiltInTool, FileOperation};

pub(super) fn parts_of(tool: &Offered<'_>, used: &ToolUse) -> Vec<Quotable> {
    if !used.result.as_ref().is_ok_and(|found| !matches!(found.from, FoundIn::Answer(_))) {
        return Vec::new();
    }
    match tool.built_in() {
        Some(BuiltInTool::Search { .. }) => passages_of(used).collect(),
        Some(BuiltInTool::Files { operation: FileOperation::Read, .. }) => {
            let (place, line) =
                (text_of(&used.args["path"]), count(&used.args["from_line"]).max(Some(1)));
            vec![Quotable { place, line, text: used.text(), is_document: true }]
        }
        Some(BuiltInTool::Files { operation: FileOperation::Grep, .. }) => {
            used.text().lines().filter_map(matching_line).collect()
        }
        Some(BuiltInTool::Fetch { .. }) => {
            let place = text_of(&used.args["url"]);
            vec![Quotable { place, line: None, text: used.text(), is_document: true }]
        }
        Some(_) | None => {
            let args = used.written_args();
            let has_args = args.as_object().is_some_and(|args| !args.is_empty());
            let place = if has_args { format!("{} {args}", used.tool) } else { used.tool.clone() };
            vec![Quotable { place, text: used.text(), ..Quotable::default() }]
        }
    }
}

/// What a search found, the best first.
pub(in crate::flow) fn passages_of(search: &ToolUse) -> impl Iterator<Item = Quotable> {
    search.result.iter().filter_map(|found| found.value.as_array()).flatten().map(passage)
}

fn passage(passage: &Value) -> Quotable {
    let mut place = text_of(&passage["file"]);
    for part in ["page", "slide", "sheet"] {
        place.extend(passage.get(part).map(|which| format!(", {part} {}", text_of(which))));
    }
    Quotable {
        place,
        line: count(&passage["line"]),
        text: text_of(&passage["text"]),
        is_document: true,
    }
}

/// From `FILE:LINE: TEXT`.
fn matching_line(line: &str) -> Option<Quotable> {
    line.match_indices(": ").find_map(|(at, gap)| {
        let (file, number) = line[..at].rsplit_once(':')?;
        let text = line[at + gap.len()..].to_owned();
        Some(Quotable {
            place: file.to_owned(),
            line: Some(number.parse().ok()?),
            text,
            is_document: false,
        })
    })
}
