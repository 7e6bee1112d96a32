//! Tool calls that a server failed to parse and left in the text, in the commonest markups. A call
//! in any other is noticed by `stray_call`, and asked for again.

use serde_json::{Map, Value};

use crate::text::json;

const OPENERS: [&str; 9] = [
    "<tool_call>",
    "<tool_calls>",
    "<function_call>",
    "<|tool_call|>",
    "<|tool_call_start|>",
    "<|python_tag|>",
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
    "<function=",
];
const CLOSERS: [&str; 6] = [
    "</tool_call>",
    "</tool_calls>",
    "</function_call>",
    "<|tool_call_end|>",
    "[END_TOOL_REQUEST]",
    "</function>",
];

/// A tool's name and its arguments, as written.
pub(super) type NameAndArguments = (String, Value);

/// The calls that `text` consists of. Any prose around them makes it `None`.
pub(super) fn parse(text: &str) -> Option<Vec<NameAndArguments>> {
    let mut calls = Vec::new();
    let mut rest = json::unfenced(text);
    while !rest.is_empty() {
        rest = if let Some(after) = rest.strip_prefix("<function=") {
            let (name, after) = after.split_once('>')?;
            let (body, after) = after.split_once("</function>")?;
            calls.push((name.to_owned(), json::whole(body).or_else(|| tagged_arguments(body))?));
            after
        } else if let Some(after) =
            OPENERS.iter().chain(&CLOSERS).find_map(|m| rest.strip_prefix(m))
        {
            after
        } else if let Some((value, after)) = json::leading(rest) {
            match value {
                Value::Array(items) => {
                    calls.extend(items.iter().map(json_call).collect::<Option<Vec<_>>>()?);
                }
                single => calls.push(json_call(&single)?),
            }
            after
        } else {
            let (name, after) =
                rest.split_once("[ARGS]").filter(|(name, _)| !name.contains(' '))?;
            let (arguments, after) = json::leading(after)?;
            calls.push((name.to_owned(), arguments));
            after
        }
        .trim_start();
    }
    (!calls.is_empty()).then_some(calls)
}

fn json_call(value: &Value) -> Option<NameAndArguments> {
    let call = value.get("function").filter(|inner| inner.is_object()).unwrap_or(value);
    let (names, arguments) = (["name", "tool", "function"], ["arguments", "parameters", "args"]);
    let known = |key: &str| [&names[..], &arguments, &["type", "id"]].concat().contains(&key);
    let name = names.iter().find_map(|key| call[key].as_str())?;
    let mut given = arguments.iter().filter_map(|key| call.get(key));
    let first = given.next().cloned().unwrap_or_default();
    let is_all = given.next().is_none() && call.as_object()?.keys().all(|key| known(key));
    is_all.then(|| (name.to_owned(), first))
}

/// Qwen's `<parameter=city>Tokyo</parameter>`.
fn tagged_arguments(body: &str) -> Option<Value> {
    let mut arguments = Map::new();
    let mut rest = body.trim();
    while !rest.is_empty() {
        let (name, after) = rest.strip_prefix("<parameter=")?.split_once('>')?;
        let (value, after) = after.split_once("</parameter>")?;
        // One line break on each side is layout. Any other space belongs to the value.
        let value = match value.strip_prefix("\r\n") {
            Some(value) => value.strip_suffix("\r\n").unwrap_or(value),
            None => {
                let value = value.strip_prefix('\n').unwrap_or(value);
                value.strip_suffix('\n').unwrap_or(value)
            }
        };
        let is_repeated = arguments.insert(name.to_owned(), value.into()).is_some();
        if is_repeated || value.contains("<parameter=") {
            return None;
        }
        rest = after.trim_start();
    }
    Some(arguments.into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_family_of_markup_gives_the_call() {
        for text in [
            "<tool_call>\n{\"name\": \"w\", \"arguments\": {\"city\": \"東京\"}}\n</tool_call>",
            "<|tool_call|>[{\"name\": \"w\", \"arguments\": {\"city\": \"東京\"}}]",
            "[TOOL_REQUEST]{\"name\": \"w\", \"arguments\": {\"city\": \"東京\"}}[END_TOOL_REQUEST]",
            "[TOOL_CALLS]w[ARGS]{\"city\": \"東京\"}",
            "<|python_tag|>{\"name\": \"w\", \"parameters\": {\"city\": \"東京\"}}",
            "<function=w>{\"city\": \"東京\"}</function>",
            "<tool_call><function=w>\n<parameter=city>\n東京\n</parameter>\n</function></tool_call>",
            "```json\n{\"name\": \"w\", \"arguments\": {\"city\": \"東京\"}}\n```",
        ] {
            assert_eq!(parse(text), Some(vec![("w".into(), json!({"city": "東京"}))]), "{text}");
        }
    }

    #[test]
    fn a_call_quoted_in_prose_is_not_a_call() {
        let quoted =
            "Write <tool_call>{\"name\": \"w\", \"arguments\": {}}</tool_call> to call it.";
        assert_eq!(parse(quoted), None);
        assert_eq!(parse(r#"{"name": "w", "age": 3}"#), None);
    }
}
