//! A number such as `3.10`, which prints as `3.1`, in a place where it keeps its type.

use serde_json::Value;

use super::cursor::NodeCursor;
use crate::workflow::yaml::Diagnostic;

/// Refuses each such number that `schema` makes text of, and warns of each that it leaves open.
pub(super) fn check_spelling(at: NodeCursor<'_>, schema: &Value) {
    for item in at.node.items() {
        check_spelling(at.to(item), &schema["items"]);
    }
    for (key, member) in at.node.entries() {
        check_spelling(at.to(member), &schema["properties"][key]);
    }
    let Some(written) = at.node.unusual_spelling() else { return };
    let value = at.node.to_json();
    let message = format!("`{written}` is read as the number {value}");
    let quote = format!("write \"{written}\" to keep its digits");
    match schema["type"].as_str() {
        Some("number" | "integer") => {}
        Some("string") => at.report(format!("{message}, and text is needed here"), quote),
        _ => {
            let help = format!("{quote}, or {value} if the number is meant");
            at.file.loader.warn(Diagnostic::new(at.place(), message, help).underline(written));
        }
    }
}
