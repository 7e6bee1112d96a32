//! Chat-template markup that leaks into a reply's text: reasoning blocks, Harmony channels and end
//! tokens. A marker that the text only talks about stays where it is.

use std::sync::LazyLock;

use regex::Regex;

use super::control::without_own_header;
use super::mention::{continues_sentence, ends_sentence, is_mention, is_quoted};
use crate::text::json;

const THINKING: [(&str, &str); 11] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("[think]", "[/think]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought", "<channel|>"),
    ("<|start_thinking|>", "<|end_thinking|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
];
/// Each look at a marker reads the text before it, so their number is bounded.
const MAX_MARKERS: usize = 256;
const MAX_THINKING_BLOCKS: usize = 16;
const END_TOKENS: [&str; 10] = [
    "<|end|>",
    "<|call|>",
    "<|return|>",
    "<|im_end|>",
    "<|eot_id|>",
    "<|eom_id|>",
    "<|endoftext|>",
    "<|end_of_text|>",
    "<end_of_turn>",
    "<turn|>",
];

/// The server may have taken the start of the first header off.
static HARMONY_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"^(?:assistant|analysis|commentary|final|to=)|<\|(?:start|channel|constrain)\|>";
    let field = r"[A-Za-z0-9_.:=/-]| to=| ?<\|(?:channel|constrain)\|> ?| (?:json|code)";
    Regex::new(&format!(r"(?:{start})(?:{field})* ?<\|message\|>|^<\|message\|>"))
        .expect("the pattern is valid")
});

#[derive(Debug, Default, PartialEq)]
pub(super) struct Separated {
    pub text: String,
    pub thinking: String,
    /// Harmony messages addressed to a tool: its name and the arguments.
    pub calls: Vec<(String, String)>,
}

pub(super) fn separate(content: &str) -> Separated {
    let (mut parts, mut rest) = (Separated::default(), without_own_header(content.trim()));
    for block in 0..MAX_THINKING_BLOCKS {
        let split = match opened_thinking(rest) {
            None if block == 0 => unopened_thinking(rest).or_else(|| unmarked_thinking(rest)),
            split => split,
        };
        let Some((thinking, after)) = split else { break };
        parts.thinking.push_str(thinking.trim());
        rest = after.trim_start();
    }
    read_channels(rest, &mut parts);
    parts
}

/// The reasoning block that `text` starts with, and what follows it.
fn opened_thinking(text: &str) -> Option<(&str, &str)> {
    let opens = |open: &str| text.get(..open.len()).is_some_and(|it| it.eq_ignore_ascii_case(open));
    let (open, close) = THINKING.into_iter().find(|(open, _)| opens(open))?;
    let inside = &text[open.len()..];
    let lowered = inside.to_ascii_lowercase();
    let splits = || {
        let ends = lowered.match_indices(close).take(MAX_MARKERS);
        ends.map(|(at, _)| (&inside[..at], &inside[at + close.len()..]))
    };
    let split = splits().find(|(before, after)| !is_quoted(before, after)).or(splits().next());
    let is_subject = match split {
        Some((before, after)) => {
            continues_sentence(after)
                && (is_quoted(before, after)
                    || (continues_sentence(inside) && !ends_sentence(before)))
        }
        None => continues_sentence(inside),
    };
    (!is_subject).then(|| split.unwrap_or((inside, "")))
}

/// Some templates write the opening tag themselves, so that only the closing one arrives.
fn unopened_thinking(text: &str) -> Option<(&str, &str)> {
    let lowered = text.to_ascii_lowercase();
    THINKING.into_iter().find_map(|(open, close)| {
        // JSON and calls hold the tag as data.
        if text.starts_with(['{', '[', '<', '"']) && !lowered.starts_with(close) {
            return None;
        }
        let ends = lowered.match_indices(close).take(MAX_MARKERS);
        let mut splits = ends.map(|(at, _)| (&text[..at], &text[at + close.len()..]));
        let (before, after) = splits.find(|(before, after)| !is_mention(before, after))?;
        let starts_answer = |c: char| c.is_uppercase() || "\r\n{[<".contains(c);
        let is_boundary = before.is_empty()
            || ends_sentence(before)
            || after.starts_with(starts_answer)
            || (before.ends_with('\n') && !continues_sentence(after));
        (is_boundary && !lowered[..before.len()].contains(open)).then_some((before, after))
    })
}

/// A server that drops control tokens leaves only the names of the channels. Where nothing marks
/// the end of the reasoning, all of the text is taken for it.
fn unmarked_thinking(text: &str) -> Option<(&str, &str)> {
    if let Some(inside) = text.strip_prefix("analysis") {
        return inside.split_once("assistantfinal").filter(|_| !inside.starts_with(' '));
    }
    let (label, inside) = text.split_once('\n')?;
    let is_sentence = |line: &str| line.split(' ').count() > 2 || ends_sentence(line);
    let first_line = inside.trim_start().lines().next()?;
    (label.trim_end() == "thought" && is_sentence(first_line)).then_some((inside, ""))
}

fn read_channels(text: &str, parts: &mut Separated) {
    let (opening, mut next) = split_at_header(text);
    let (opening, mut commentary) = (without_end_tokens(opening), String::new());
    let has_channels = next.is_some();
    while let Some((header, after)) = next {
        let (body, following) = split_at_header(after);
        let body = without_end_tokens(body);
        if let Some((_, recipient)) = header.split_once("to=") {
            let name = recipient.split([' ', '<']).next().unwrap_or_default();
            parts.calls.push((name.to_owned(), body.to_owned()));
        } else if header.contains("analysis") {
            parts.thinking.push_str(body);
        } else if header.contains("final") {
            push_paragraph(&mut parts.text, body);
        } else {
            push_paragraph(&mut commentary, body);
        }
        next = following;
    }
    let is_cut_header = ["<|channel|>", "<|start|>"].iter().any(|marker| {
        opening
            .strip_prefix(marker)
            .is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_lowercase()))
    });
    if parts.text.is_empty() && !is_cut_header {
        let is_answer = !has_channels || (!opening.is_empty() && parts.calls.is_empty());
        parts.text = if is_answer { opening.to_owned() } else { commentary };
    }
}

fn push_paragraph(text: &mut String, paragraph: &str) {
    if !text.is_empty() && !paragraph.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(paragraph);
}

/// The text up to the first Harmony header, then that header and what follows it.
fn split_at_header(text: &str) -> (&str, Option<(&str, &str)>) {
    if text.contains("<|message|>") {
        for header in HARMONY_HEADER.find_iter(text).take(MAX_MARKERS) {
            let (before, after) = (&text[..header.start()], &text[header.end()..]);
            if is_header(before, header.as_str(), after) {
                return (before, Some((header.as_str(), after)));
            }
        }
    }
    (text, None)
}

fn is_header(before: &str, header: &str, after: &str) -> bool {
    let opened = before.trim_start();
    let is_data = opened.starts_with(['{', '[', '"'])
        || opened.contains("<function=")
        || opened.starts_with("<tool_call>");
    match END_TOKENS.iter().find_map(|end| before.trim_end().strip_suffix(end)) {
        Some(body) if is_data => json::whole_literal(body).is_some(),
        // Reasoning may leave a code fence open, which then never closes.
        Some(_) => !is_quoted(before, after) || !after.contains('`'),
        None if header == "<|message|>" => !continues_sentence(after),
        None => !is_data && !is_mention(before, after),
    }
}

fn without_end_tokens(text: &str) -> &str {
    let text = text.trim();
    let mut before = text;
    while let Some(shorter) = END_TOKENS.iter().find_map(|end| before.trim_end().strip_suffix(end))
    {
        before = shorter;
    }
    // A fence that is still open at the very end was not opened to show the token.
    let last_line = &before[before.trim_end().rfind('\n').unwrap_or(0)..];
    let closes_fence = last_line.trim() == "```";
    if !closes_fence && is_mention(last_line, "") { text } else { before.trim_end() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_answer_is_text() {
        for (content, text) in [
            ("<think>hm</think>\n\nFour.", "Four."),
            ("<think> two and two. </think> four", "four"),
            ("<think>Is `</think>` a tag?</think>Four.", "Four."),
            ("<Think>never closed", ""),
            ("[THINK]hm[/THINK]Four.", "Four."),
            ("<|channel>thought\nhm<channel|>Four.", "Four."),
            ("hm\n</think>\nFour.<|im_end|>", "Four."),
            ("```\n4\n```<|im_end|>", "```\n4\n```"),
            ("<|channel|>final <|constrain|>JSON<|message|>{\"a\":4}", "{\"a\":4}"),
            ("<|channel|>final<|message|>Mind `<|end|>` here.<|return|>", "Mind `<|end|>` here."),
            (
                "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final\
                 <|message|>Four.<|return|>",
                "Four.",
            ),
            ("<|channel|>analysis<|message|>hm", ""),
            ("Five? No.[/THINK]Four.", "Four."),
            ("thought\nIs it five? No.<channel|>Four.", "Four."),
            ("thought\nIs it five? No.\nFour.", ""),
            ("thought\nidea\nnotion", "thought\nidea\nnotion"),
            ("analysisIs it five? No.assistantfinalFour.", "Four."),
            ("<start_of_turn>model\n<think>hm</think>Four.", "Four."),
        ] {
            assert_eq!(separate(content).text, text, "{content}");
        }
    }

    #[test]
    fn a_marker_that_is_talked_about_stays() {
        for content in [
            "Close it with `</think>`.",
            "Use <think>this</think> tag.",
            "<think> and </think> wrap the reasoning.",
            "<think> is never closed in this file.",
            "It ends at </think>\nand no sooner.",
            "Look:\n~~~\nDone.\n</think>\n~~~\nThat is all.",
            "閉じタグ</think>がありません。",
            "A turn ends in <|im_end|>",
            "Both <|start|> and <|end|> leak, and <|message|> too.",
            "It sends `<|channel|>final<|message|>` first.",
            "See:\n```\n<|channel|>analysis<|message|>a<|end|><|start|>assistant<|message|>b\n```",
            r#"{"log": "Done.</think>Next.<|channel|>final<|message|>x"}"#,
        ] {
            assert_eq!(separate(content).text, content);
        }
    }
}
