//! Texts that are calls, and texts that only look like one.

use serde_json::json;

use super::*;

fn is_call(text: &str) -> bool {
    let parameters = json!({"properties": {"item": {"type": "string"}}});
    is_in(
        text,
        &[ToolSpec::new("stock", None, Some(&parameters)), ToolSpec::new("today", None, None)],
    )
}

#[test]
fn a_call_is_noticed_in_any_markup() {
    for text in [
        "<|tool_call>call:stock{item:<|\"|>nails<|\"|>}<tool_call|>",
        "call:stock{item:nails}",
        "<｜tool▁call▁begin｜>stock<｜tool▁sep｜>{\"item\": \"nails\"}<｜tool▁call▁end｜>",
        "One moment. <x:tool_call>\n<invoke name=\"stock\"></invoke></x:tool_call>\nWe have 4.",
        "<tool_call>today</tool_call>",
        "<tool_call>{\"name\": \"unknown\", \"arguments\": {",
        "[stock(item=\"wood screws\"), today()]",
        "`stock(item='nails')`",
        "Let me see.\n\nstock(item=\"nails\")",
        "確認します。\nstock({\"item\": \"釘\"})",
        "```tool_code\nprint(default_api.stock(item=\"nails\"))\n```",
        "Let me see:\n```json\n{\n  \"tool\": \"stock\",\n  \"input\": {\"item\": \"nails\"}\n}\n```",
        "Let me see {\"name\": \"stock\", \"arguments\": {\"item\": \"6\" nails\"}}",
        "{\"arguments\": {\"item\": \"nails\"}, \"tool_name\": \"stock\"}",
        "{\"name\": \"stock\", \"arguments\": {\"item\": \"nails\"}}\nI will tell you soon.",
        "{\"stock\": {\"item\": \"nails\"}}",
        "Thought: I need to look.\nAction: stock\nAction Input: nails",
        ">>>stock\n{\"item\": \"nails\"}",
        "<stock>\n<item>nails</item>\n</stock>",
        "<today/>",
        "[Calling tool: stock with {\"item\": \"nails\"}]",
        "function stock\n```json\n{\"item\": \"nails\"}\n```",
        "Let me see.\n```xml\n<run name=\"stock\">\n<arg name=\"item\">nails</arg>\n</run>\n```",
        "stock<arg_key>item</arg_key><arg_value>nails</arg_value>",
        "<|use|>stock<|with|>{\"item\": \"nails\"}<|done|>",
        "⟦stock item=nails⟧",
    ] {
        assert!(is_call(text), "{text}");
    }
}

#[test]
fn an_answer_that_names_or_shows_a_call_is_none() {
    for text in [
        "stock",
        "We have nails in stock (four boxes)",
        "stock(item) gives the count (as a number)",
        "stock(\"nails\") = 4",
        "There are 4.\nTool: stock",
        "I ran `stock(item=\"nails\")`",
        "You can write stock(item=\"nails\")",
        "Write <tool_call>{\"name\": \"stock\", \"arguments\": {}}</tool_call> to call it.",
        "<tool_call> is the tag that opens a call.",
        "A call ends with </tool_call>",
        "Like so:\n```\n<tool_call>stock</tool_call>\n```\nThe server reads that.",
        "Like so:\n```\nstock(item=\"a\")\n```\nIt gives:\n```\n[4]\n```",
        "Here:\n```python\ndef stock(item):\n    return count(item)\n```",
        "{\"stock\": {\"item\": \"nails\", \"count\": 4}}",
        "{\"count\": 4, \"tool\": \"stock\"}",
        "{\"note\": \"<tool_call>{}</tool_call>\"}",
        r#"{"note": "\frac <|python_tag|>{}"}"#,
        "I have these:\n- stock(item)\n- today()",
        "The tool stock gave {\"item\": \"nails\", \"count\": 4}",
        "**Stock**\nitem: nails\ncount: 4",
        "See [stock](https://example.com/stock)",
    ] {
        assert!(!is_call(text), "{text}");
    }
}
