//! Chat-template markup that leaks into a reply's text: reasoning blocks and Harmony channels.

const THINKING: [(&str, &str); 7] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
];
const MAX_THINKING_BLOCKS: usize = 16;
const HARMONY_ENDS: [&str; 4] = ["<|end|>", "<|call|>", "<|return|>", "<|start|>"];
const HARMONY_HEADS: [&str; 3] = ["<|channel|>", "<|constrain|>", "<|message|>"];
const END_TOKENS: [&str; 6] =
    ["<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<|endoftext|>", "<|end_of_text|>", "<end_of_turn>"];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Parts {
    pub text: String,
    pub thinking: String,
    /// Harmony messages addressed to a tool: its name and the arguments.
    pub calls: Vec<(String, String)>,
}

pub(super) fn separate(content: &str) -> Parts {
    let (mut parts, mut rest) = (Parts::default(), content.trim());
    for _ in 0..MAX_THINKING_BLOCKS {
        let (thinking, after) = split_thinking(rest);
        parts.thinking.push_str(thinking.trim());
        if after.len() == rest.len() {
            break;
        }
        rest = after.trim_start();
    }
    if rest.contains("<|message|>") || rest.starts_with("<|channel|>") {
        read_channels(rest, &mut parts);
    } else {
        parts.text = rest.to_owned();
    }
    for marker in HARMONY_ENDS.iter().chain(&HARMONY_HEADS) {
        parts.text = parts.text.replace(marker, "");
    }
    let text = END_TOKENS.iter().fold(&*parts.text, |text, end| text.trim().trim_end_matches(end));
    parts.text = text.trim().to_owned();
    parts
}

fn split_thinking(text: &str) -> (&str, &str) {
    for (open, close) in THINKING {
        if text.get(..open.len()).is_some_and(|start| start.eq_ignore_ascii_case(open)) {
            let inside = &text[open.len()..];
            let end = inside.to_ascii_lowercase().find(&close.to_ascii_lowercase());
            return end.map_or((inside, ""), |end| (&inside[..end], &inside[end + close.len()..]));
        }
    }
    // Some templates write the opening tag themselves, so that only the closing one arrives.
    let is_mention = |before: &str, after: &str| {
        before.contains("<think>")
            || before.ends_with(['`', '"', '\'', '「'])
            || (before.ends_with(' ') && !after.starts_with('\n'))
    };
    let split = text.split_once("</think>");
    split.filter(|(before, after)| !is_mention(before, after)).unwrap_or(("", text))
}

fn read_channels(text: &str, parts: &mut Parts) {
    let mut other = String::new();
    // A message whose own header the server has already taken off.
    let (opening, mut rest) = text
        .split_once("<|end|>")
        .filter(|(opening, _)| !opening.contains("<|"))
        .unwrap_or(("", text));
    while let Some((header, after)) = rest.split_once("<|message|>") {
        let ends = HARMONY_ENDS.iter().chain(&["<|channel|>"]);
        let (body, next) =
            after.split_at(ends.filter_map(|end| after.find(end)).min().unwrap_or(after.len()));
        if let Some((_, recipient)) = header.split_once("to=") {
            let name = recipient.split([' ', '<']).next().unwrap_or_default();
            parts.calls.push((name.to_owned(), body.to_owned()));
        } else if header.contains("analysis") {
            parts.thinking.push_str(body);
        } else if header.contains("final") {
            parts.text.push_str(body);
        } else {
            other.push_str(body);
        }
        rest = next;
    }
    if parts.text.is_empty() {
        parts.text = if opening.trim().is_empty() || !parts.calls.is_empty() {
            other
        } else {
            opening.to_owned()
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_answer_is_text() {
        for (content, text) in [
            ("<think>hm</think>\n\nFour.", "Four."),
            ("<Think>never closed", ""),
            ("[THINK]hm[/THINK]Four.", "Four."),
            ("hm\n</think>\nFour.<|im_end|>", "Four."),
            ("Close it with `</think>`.", "Close it with `</think>`."),
            ("Use <think>this</think> tag.", "Use <think>this</think> tag."),
            ("<|channel|>final <|constrain|>JSON<|message|>{\"a\":4}", "{\"a\":4}"),
            (
                "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final\
                 <|message|>Four.<|return|>",
                "Four.",
            ),
            ("<|channel|>analysis<|message|>hm", ""),
        ] {
            assert_eq!(separate(content).text, text, "{content}");
        }
    }
}
