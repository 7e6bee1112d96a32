//! What of a result is a source. An argument never is, even when the result repeats it.

use std::sync::LazyLock;

use regex::Regex;

use super::{FoundIn, Offered, ToolUse};
use crate::flow::run::Sources;
use crate::template::Excerpt;
use crate::text::json::{leaves, text_of};
use crate::workflow::BuiltInTool;

/// `mark` is from before the call.
pub(super) fn note(sources: &mut Sources, mark: usize, tool: &Offered<'_>, used: &ToolUse) {
    let repeated = match &used.result {
        Ok(_) if tool.renders_its_result() => sources.take_back_since(mark),
        Ok(found) if found.from != FoundIn::Outside => return,
        Ok(found) if matches!(tool.built_in(), Some(BuiltInTool::Memory { .. })) => {
            return sources.add_memories(used.tool.clone(), leaves(&found.value).join("\n"));
        }
        Ok(_) if tool.works_on_files() => Excerpt::of(Vec::new()),
        // What a query compares with is in the table, if it comes back in a row.
        Ok(_) if matches!(tool.built_in(), Some(BuiltInTool::Sql { .. })) => {
            Excerpt::of(selected_in(&text_of(&used.args["query"])))
        }
        Ok(_) if matches!(tool.built_in(), Some(BuiltInTool::Fetch { .. })) => {
            Excerpt::of(leaves(&used.args["url"]))
        }
        Ok(_) => Excerpt::of(leaves(&used.args)),
        Err(_) => return,
    };
    let before = sources.mark();
    sources.add_result(used.tool.clone(), used.args.clone(), used.text(), repeated);
    if tool.built_in().is_some_and(|tool| {
        matches!(tool, BuiltInTool::Sql { .. } | BuiltInTool::Shell(_)) || !tool.only_reads()
    }) {
        sources.note_composed_since(before);
    }
}

/// What follows each SELECT, without the names of columns and the digits to round to.
fn selected_in(query: &str) -> Vec<String> {
    static LIST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)\b(?:SELECT|VALUES)\b(.*?)(?:\bFROM\b|\z)").expect("the pattern is valid")
    });
    static IDLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?i)`[^`]*`|"[^"]*"|,\s*\d\s*\)|count\(1\)|\bCASE\b.*?\bTHEN\s+1\b(?:\s+ELSE\s+0)?"#,
        )
        .expect("the pattern is valid")
    });
    LIST.captures_iter(query).map(|list| IDLE.replace_all(&list[1], " ").into_owned()).collect()
}
