//! Noticing a tool call that was left as text, in any markup. Nothing is parsed here: the flow
//! asks for the call again. A call that the text only shows or talks about is none.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::ToolSpec;
use super::mention::{is_fence, is_mid_sentence, is_quoted};
use crate::text::{json, names};

/// Each look at a tag or a name reads the text around it, so their number is bounded.
const MAX_LOOKS: usize = 256;
/// What the name of a tag for calls holds, in every family's markup.
const CALL_TAGS: [&str; 9] = [
    "toolcall",
    "tooluse",
    "usetool",
    "toolrequest",
    "toolcode",
    "functioncall",
    "invoke",
    "pythontag",
    "startaction",
];
/// Words that introduce a tool's name, and its arguments.
const NAME_WORDS: [&str; 9] =
    ["name", "tool", "function", "functions", "call", "calling", "action", "invoke", "to"];
const ARGUMENT_WORDS: [&str; 8] =
    ["arg", "args", "argument", "arguments", "params", "parameter", "parameters", "input"];

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<[^<> \n][^<>\n]*>|\[/?[A-Z_]{3,}\]").expect("the pattern is valid")
});

pub(super) fn is_in(text: &str, tools: &[ToolSpec]) -> bool {
    let text = unwrapped(text);
    let is_json = json::whole(text).is_some() || serde_json::from_str::<IgnoredAny>(text).is_ok();
    (!is_json && has_call_tag(text, tools))
        || tools
            .iter()
            .any(|tool| calls(text, tool, is_json) || (!is_json && ends_in_arguments(text, tool)))
}

pub(super) fn without_tags(text: &str) -> String {
    TAG.replace_all(text, " ").into_owned()
}

/// A reply that is nothing but code explains nothing.
fn unwrapped(text: &str) -> &str {
    let inside = json::unfenced(text);
    let inside = inside.strip_prefix('`').and_then(|it| it.strip_suffix('`')).unwrap_or(inside);
    if inside.contains("```") || (inside.contains('`') && !text.starts_with("```")) {
        text
    } else {
        inside
    }
}

fn has_call_tag(text: &str, tools: &[ToolSpec]) -> bool {
    if !text.contains(['<', '[']) {
        return false;
    }
    let ends_in_markup = text.ends_with(['>', '}', ']', ')']);
    let tags = TAG.find_iter(text).filter(|tag| is_call_tag(tag.as_str()));
    tags.take(MAX_LOOKS).any(|tag| {
        let (before, after) = (&text[..tag.start()], &text[tag.end()..]);
        let names_tool = || words(&text[tag.start()..]).any(|word| is_offered(word, tools));
        if is_quoted(before, after) {
            false
        } else if after.is_empty() {
            // The server took the rest of the call, or the reply broke off.
            before.is_empty() || !is_mid_sentence(before) && !before.trim_end().ends_with(':')
        } else if !starts_payload(after, tools) {
            false
        } else {
            let is_closed = || TAG.find_iter(after).any(|later| is_call_tag(later.as_str()));
            // Prose may introduce an example in plain tags. It does not write control tokens.
            let is_example =
                before.trim_end().ends_with(':') && !tag.as_str().contains(['|', '｜']);
            before.is_empty()
                || ends_in_markup
                || (!is_mid_sentence(before) && (names_tool() || (!is_example && is_closed())))
        }
    })
}

fn is_call_tag(tag: &str) -> bool {
    let name = names::letters(tag.split([' ', '=']).next().unwrap_or_default());
    CALL_TAGS.iter().any(|word| name.contains(word))
        || (tag.contains('=') && ["function", "tool"].contains(&name.as_str()))
}

fn starts_payload(after: &str, tools: &[ToolSpec]) -> bool {
    let next = after.trim_start();
    next.starts_with(['{', '[', '<'])
        || after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '\n' || c == '\r')
        || words(next).next().is_some_and(|word| is_offered(word, tools))
}

/// A name with a hyphen is known by its first word.
fn is_offered(word: &str, tools: &[ToolSpec]) -> bool {
    tools.iter().any(|tool| words(&tool.name).next() == Some(word))
}

/// Whether `text` opens or ends with a call of `tool`.
fn calls(text: &str, tool: &ToolSpec, is_json: bool) -> bool {
    let (block, is_fenced) = last_fence(text).map_or((text, false), |code| (code, true));
    let (lowered, name) = (block.to_ascii_lowercase(), tool.name.to_ascii_lowercase());
    lowered.match_indices(&name).take(MAX_LOOKS).any(|(at, _)| {
        let (before, after) = (&block[..at], &block[at + name.len()..]);
        if before.ends_with(is_word) || after.starts_with(is_word) || is_quoted(before, "") {
            return false;
        }
        // Inside a string of valid JSON, anything is data.
        let is_whole_string = before.ends_with(['"', '\'', '.']) && after.starts_with(['"', '\'']);
        if is_json && !is_whole_string {
            return false;
        }
        let open_tag = before.rfind('<').filter(|at| !before[*at..].contains(['>', '\n']));
        let lead = &before[..open_tag.unwrap_or(at)];
        let opens = !has_prose(lead) && !starts_with_word(lead);
        // A program that uses a function of the same name has other lines before it.
        if is_fenced && !opens {
            return false;
        }
        match after_brackets(before, after) {
            Some(rest) => is_only_markup(if opens { first_line(rest) } else { rest }),
            None => is_described(before, after, tool) && (opens || ends_without_prose(after)),
        }
    })
}

/// Whether `text` ends in the tool's labelled name and, a word or two on, just its arguments.
fn ends_in_arguments(text: &str, tool: &ToolSpec) -> bool {
    let Some((before, after)) = text.rsplit_once(&tool.name) else { return false };
    let Some((between, object)) = after.find('{').map(|at| after.split_at(at)) else {
        return false;
    };
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_labelled = ends_in_name_word(line.trim_end_matches(|c: char| !c.is_alphanumeric()));
    is_labelled
        && words(line).count() <= 3
        && words(between).count() <= 2
        && !is_quoted(before, "")
        && is_only_arguments(object, tool)
}

/// An object with no key but the tool's parameters, and nothing after it.
fn is_only_arguments(text: &str, tool: &ToolSpec) -> bool {
    let Some((Value::Object(fields), rest)) = json::leading(text) else { return false };
    fields.keys().all(|key| tool.parameters["properties"].get(key).is_some())
        && is_only_markup(rest)
}

/// The code of the fence that `text` ends with.
fn last_fence(text: &str) -> Option<&str> {
    let (inside, _) = text.rsplit_once('\n').filter(|(_, last)| is_fence(last))?;
    let code_lines = inside.rsplit('\n').take_while(|line| !is_fence(line));
    let length: usize = code_lines.map(|line| line.len() + 1).sum();
    inside.get(inside.len().checked_sub(length)?..)
}

/// What follows the arguments in `weather(…)` or `weather {…}`, if that is what stands here.
fn after_brackets<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let arguments = if after.starts_with('(') { after } else { after.trim_start() };
    let is_applied = after.starts_with('(') || arguments.starts_with('{');
    let lead = before.trim_end_matches(' ');
    let is_in_sentence = lead.len() < before.len()
        && (lead.ends_with(['=', '-', '*'])
            || (lead.ends_with(is_word) && !ends_in_name_word(lead)));
    let end = || json::bracketed(arguments, true).or(json::bracketed(arguments, false));
    (is_applied && !is_in_sentence).then(|| end().map_or("", |end| &arguments[end..]))
}

/// Whether this is the tool's name in a record of a call: JSON, XML, YAML or the like.
fn is_described(before: &str, after: &str, tool: &ToolSpec) -> bool {
    let is_parameter = |word: &str| tool.parameters["properties"].get(word).is_some();
    if let Some(value) = after.strip_prefix("\":") {
        // As a key, it may as well be a field of an answer.
        return words(before).next().is_none() && is_only_arguments(value.trim_start(), tool);
    }
    let lead = before.trim_end_matches(['"', '\'']);
    let label = lead.trim_end_matches([' ', '"', '\'', '*', ':', '=', '>', '.']);
    let is_labelled =
        ends_in_name_word(label) && lead[label.len()..].contains([':', '=', '>', '.']);
    let follows_symbol = lead.ends_with(|c: char| !c.is_whitespace() && !is_word(c) && c != '*');
    let starts_line = lead.is_empty() || lead.ends_with('\n');

    let next_words: Vec<&str> = words(after).take(4).collect();
    let is_key = |word: &str| {
        let (_, rest) = after.split_once(word).unwrap_or_default();
        rest.trim_start_matches(['"', '\'', '*']).starts_with(['=', ':', '<', '>', '|', ']', '_'])
    };
    let reach =
        if after.trim_start().starts_with(['<', '"']) && after.contains('<') { 4 } else { 1 };
    let has_arguments = next_words.iter().enumerate().any(|(position, word)| {
        (is_argument_word(word) || (position < reach && is_parameter(word))) && is_key(word)
    });
    if has_arguments {
        is_labelled || follows_symbol || (starts_line && first_line(after).contains(['=', '<']))
    } else if is_only_markup(after.trim_start_matches(['"', '\'', '/'])) {
        let is_alone = words(&without_tags(before)).count() <= usize::from(is_labelled);
        (is_labelled && words(before).any(is_argument_word) && !after.is_empty())
            || (is_alone && (is_labelled || before.contains('<')) && !tool.takes_arguments())
    } else {
        false
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

fn is_argument_word(word: &str) -> bool {
    word.split('_').any(|part| ARGUMENT_WORDS.iter().any(|known| part.eq_ignore_ascii_case(known)))
}

fn ends_in_name_word(text: &str) -> bool {
    let last = text.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    NAME_WORDS.iter().any(|known| last.eq_ignore_ascii_case(known))
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// Whether nothing is left but tags and symbols.
fn is_only_markup(text: &str) -> bool {
    !without_tags(text).contains(|c: char| c.is_alphanumeric() || ".。!?".contains(c))
}

fn starts_with_word(text: &str) -> bool {
    let first = text.split_once(' ').map_or("", |(first, _)| first);
    !first.is_empty() && first.chars().all(char::is_alphabetic) && !ends_in_name_word(first)
}

/// Two words in a row, or a script that has no spaces.
fn has_prose(text: &str) -> bool {
    let characters: Vec<char> = without_tags(text).chars().collect();
    characters.windows(3).any(|three| {
        let is_spaced = three[0].is_alphabetic() && three[1] == ' ' && three[2].is_alphabetic();
        is_spaced || three.iter().all(|c| c.is_alphabetic() && !c.is_ascii())
    })
}

fn ends_without_prose(after: &str) -> bool {
    match after.rfind(['}', ']', '>']) {
        Some(last) => is_only_markup(&after[last + 1..]),
        // Lines of `key: value`.
        None => {
            after.lines().skip(1).all(|line| line.contains([':', '='])) && !after.ends_with('.')
        }
    }
}

#[cfg(test)]
mod tests;
