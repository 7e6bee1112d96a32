//! What of a result is a source. An argument never is, even when the result repeats it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{FoundIn, Offered, ToolUse};
use crate::flow::run::{ResultForm, Sources};
use crate::template::Excerpt;
use crate::text::json::{self, count, leaves, text_of};
use crate::workflow::{BuiltInTool, FileOperation};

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
    let (text, form) = text_and_form(tool, used);
    sources.add_result(used.tool.clone(), used.args.clone(), text, repeated);
    sources.note_form_since(before, form);
    if tool.built_in().is_some_and(|tool| {
        matches!(tool, BuiltInTool::Sql { .. } | BuiltInTool::Shell(_)) || !tool.only_reads()
    }) {
        sources.note_composed_since(before);
    }
}

fn text_and_form(tool: &Offered<'_>, used: &ToolUse) -> (String, ResultForm) {
    let text = used.text();
    // A note in brackets says where to read on, or how a script failed.
    let has_note = text.ends_with(']') && json::data(&text).is_err();
    let is_whole = count(&used.args["from_line"]) <= Some(1) && !has_note;
    match (tool.built_in(), &used.result) {
        (Some(BuiltInTool::Search { .. }), Ok(found)) => {
            let passages = found.value.as_array().into_iter().flatten();
            let fields = passages.filter_map(Value::as_object).flatten();
            (
                Vec::from_iter(fields.map(passage_field)).join(ResultForm::BREAK),
                ResultForm::Excerpts,
            )
        }
        (Some(BuiltInTool::Files { operation: FileOperation::Read, .. }), _) => {
            (text, if is_whole { ResultForm::Whole } else { ResultForm::Portion })
        }
        (Some(BuiltInTool::Shell(_)), _) if is_whole => (text, ResultForm::Whole),
        _ => (text, ResultForm::Unknown),
    }
}

/// The number of a line or a page is written as an id, so that it bears out no count.
fn passage_field((name, value): (&String, &Value)) -> String {
    if value.is_number() { format!("{}-{value}", name.to_uppercase()) } else { text_of(value) }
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
