//! The parts of a result that an answer can be said to rest on, each with its place.

use serde_json::Value;

use super::{FoundIn, Offered, ToolUse};
use crate::flow::run::Quotable;
use crate::text::json::{count, text_of};
use crate::workflow::{BuiltInTool, FileOperation};

pub(super) fn parts_of(tool: &Offered<'_>, used: &ToolUse) -> Vec<Quotable> {
    let Some(found) =
        used.result.as_ref().ok().filter(|found| !matches!(found.from, FoundIn::Answer(_)))
    else {
        return Vec::new();
    };
    match tool.built_in() {
        Some(BuiltInTool::Search { .. }) => {
            found.value.as_array().into_iter().flatten().map(passage).collect()
        }
        Some(BuiltInTool::Files { operation: FileOperation::Read, .. }) => {
            let (place, line) =
                (text_of(&used.args["path"]), count(&used.args["from_line"]).max(Some(1)));
            vec![Quotable { place, line, text: used.text() }]
        }
        Some(BuiltInTool::Files { operation: FileOperation::Grep, .. }) => {
            used.text().lines().filter_map(matching_line).collect()
        }
        Some(BuiltInTool::Fetch { .. }) => {
            vec![Quotable { place: text_of(&used.args["url"]), line: None, text: used.text() }]
        }
        Some(_) | None => {
            let args = used.written_args();
            let has_args = args.as_object().is_some_and(|args| !args.is_empty());
            let place = if has_args { format!("{} {args}", used.tool) } else { used.tool.clone() };
            vec![Quotable { place, line: None, text: used.text() }]
        }
    }
}

fn passage(passage: &Value) -> Quotable {
    let mut place = text_of(&passage["file"]);
    for part in ["page", "slide", "sheet"] {
        place.extend(passage.get(part).map(|which| format!(", {part} {}", text_of(which))));
    }
    Quotable { place, line: count(&passage["line"]), text: text_of(&passage["text"]) }
}

/// From `FILE:LINE: TEXT`.
fn matching_line(line: &str) -> Option<Quotable> {
    line.match_indices(": ").find_map(|(at, gap)| {
        let (file, number) = line[..at].rsplit_once(':')?;
        let text = line[at + gap.len()..].to_owned();
        Some(Quotable { place: file.to_owned(), line: Some(number.parse().ok()?), text })
    })
}
