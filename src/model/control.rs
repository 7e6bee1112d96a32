//! A chat template's control tokens, where a server has let them through. A token is known by its
//! shape and by the words in it, so the model's family need not be. One that the text talks about
//! stays where it is.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::mention::{continues_sentence, ends_sentence, is_mention, is_quoted};
use crate::text::{json, names};

/// Each look at a token reads the text before it, so their number is bounded.
const MAX_TOKENS: usize = 256;
const TOKEN_SHAPE: &str = concat!(
    r"<[|｜][\w▁:./-]{1,40}[|｜]>|<\|turn>|<turn\|>|<(?:start|end)_of_turn>|<[be]os>|<seed:[be]os>",
    r"|\[/?INST\]|\[e~\[",
);
/// By their letters, the names that open or close a turn.
const TURN_NAMES: &str = "user assistant system observation end call return eos bos eot eom eotid \
    eomid imstart imend turn inst e seedeos seedbos startheaderid toolresponse";
const TURN_WORDS: [&str; 5] = ["ofturn", "ofsentence", "oftext", "ofrole", "ofmessage"];
/// Who speaks in a turn that is not the model's.
const OTHER_ROLES: [&str; 7] =
    ["user", "human", "system", "tool", "observation", "inst", "ipython"];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(TOKEN_SHAPE));
/// The header of the model's own turn, after any token that opens a text.
static OWN_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let opener = r"<\|im_start\|>|<start_of_turn>|<\|turn>|<\|start_(?:header_id|of_role)\|>";
    let closer = r"<\|(?:end_header_id|end_of_role|im_sep|im_middle)\|>|\r?\n";
    let begin = r"<[|｜]begin[_▁]of[_▁]\w+[|｜]>|<bos>";
    let named = r"<[|｜](?i:assistant)[|｜]>";
    pattern(&format!(r"^(?:{begin})?\s*(?:(?:{opener})(?:assistant|model)(?:{closer})|{named})"))
});
/// Gemma's quotation marks, which its server may leave on a value.
const QUOTES: [&str; 2] = [r#"<|"|>"#, "<escape>"];
static ENDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?:</｜DSML｜\w+>|</arg_value>|<tool_call\|>|{TOKEN_SHAPE})$"))
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Compiling the patterns takes longer than all the rest of a short run.
fn may_have_token(text: &str) -> bool {
    text.contains('<') || ["INST]", "[e~["].iter().any(|token| text.contains(token))
}

pub(super) fn without_own_header(text: &str) -> &str {
    if !may_have_token(text) {
        return text;
    }
    let after = OWN_HEADER.find(text).map(|header| &text[header.end()..]);
    after.filter(|after| !continues_sentence(after)).map_or(text, str::trim_start)
}

/// The model's own turn, without tokens. Empty if it cannot be told which part of `text` that is.
pub(super) fn own_words(text: &str) -> String {
    if !may_have_token(text) || !TOKEN.is_match(text) {
        return text.to_owned();
    }
    // Inside JSON, a token is data.
    let start = json::leading(text).map_or(0, |(_, rest)| text.len() - rest.len());
    let tokens: Vec<_> =
        TOKEN.find_iter(text).skip_while(|it| it.start() < start).take(MAX_TOKENS).collect();
    let (mut kept, mut done, mut position) = (String::new(), 0, 0);
    while let Some(token) = tokens.get(position) {
        position += 1;
        let (before, after) = (&text[..token.start()], &text[token.end()..]);
        if is_quoted(before, after) {
            continue;
        }
        let closer = tokens.get(position).filter(|next| are_a_pair(token.as_str(), next.as_str()));
        if let Some(closer) =
            closer.filter(|_| !continues_sentence(after) && !after.starts_with(':'))
        {
            let is_reasoning =
                ["think", "thought", "reason"].iter().any(|it| stem(token.as_str()).contains(it));
            kept += &text[done..token.start()];
            kept += if is_reasoning { "" } else { &text[token.end()..closer.start()] };
            (done, position) = (closer.end(), position + 1);
        } else if is_talked_about(before, after) {
            // A text that shows one token unquoted is about them.
            break;
        } else if is_about_turns(token.as_str()) {
            if !is_only_other_turns(&text[token.start()..]) {
                return String::new();
            }
            return (kept + &text[done..token.start()]).trim().to_owned();
        } else {
            kept += &text[done..token.start()];
            done = token.end();
        }
    }
    (kept + &text[done..]).trim().to_owned()
}

fn is_talked_about(before: &str, after: &str) -> bool {
    let starts_line = before.is_empty() || before.ends_with('\n');
    let follows_sentence = ends_sentence(before) && !before.ends_with(char::is_whitespace);
    is_mention(before, after)
        || after.starts_with([':', '：'])
        || (starts_line && after.starts_with(' '))
        || (continues_sentence(after) && !follows_sentence)
}

fn is_about_turns(token: &str) -> bool {
    let name = names::letters(token);
    TURN_NAMES.split_whitespace().any(|known| known == name)
        || TURN_WORDS.iter().any(|word| name.contains(word))
}

/// Whether `rest`, which starts with a token, is only tokens, or opens somebody else's turn.
fn is_only_other_turns(rest: &str) -> bool {
    let words = TOKEN.split(rest).find(|words| !words.trim().is_empty());
    let Some(words) = words.map(str::trim_start) else { return true };
    let tokens = &rest[..rest.find(words).unwrap_or_default()];
    let first_word = words.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let mut names = TOKEN.find_iter(tokens).map(|token| token.as_str()).chain([first_word]);
    names.any(|name| OTHER_ROLES.contains(&names::letters(name).as_str()))
}

/// As `<|begin_of_box|>` and `<|end_of_box|>` are.
fn are_a_pair(opener: &str, closer: &str) -> bool {
    let closes = |token: &str| token.contains('/') || names::letters(token).contains("end");
    !is_about_turns(opener) && !closes(opener) && closes(closer) && stem(opener) == stem(closer)
}

fn stem(token: &str) -> String {
    ["begin", "start", "end"].iter().fold(names::letters(token), |name, it| name.replace(it, ""))
}

/// Takes the call's own quotation marks off each text in `argument`. The error is a token that one
/// ends in, which may be the call's markup or the text's own.
pub(super) fn clean_argument(argument: &mut Value) -> Result<(), String> {
    match argument {
        Value::String(text) if text.contains('<') => {
            let opened = QUOTES.iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text);
            let bare = QUOTES.iter().find_map(|it| opened.strip_suffix(it)).unwrap_or(opened);
            let ending = ENDING.find(bare);
            // After a space, other markup or nothing, a token is what the text is about.
            let words = &bare[..ending.map_or(bare.len(), |token| token.start())];
            if words.is_empty() || words.ends_with(' ') || has_markup(words) {
                return Ok(());
            }
            // A file may end in the token that ends a turn.
            let is_leak = |token: &str| !(words.contains('\n') && is_about_turns(token));
            match ending.map(|token| token.as_str()) {
                Some(token) if is_leak(token) => return Err(token.to_owned()),
                _ => *text = bare.to_owned(),
            }
            Ok(())
        }
        Value::Array(items) => items.iter_mut().try_for_each(clean_argument),
        Value::Object(fields) => fields.values_mut().try_for_each(clean_argument),
        _ => Ok(()),
    }
}

fn has_markup(text: &str) -> bool {
    ["<|", "<｜", "<arg_", "<escape>", "</think>"].iter().any(|markup| text.contains(markup))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_models_own_words_are_kept() {
        for (text, kept) in [
            ("It costs <|begin_of_box|>7 kr<|end_of_box|> a day.", "It costs 7 kr a day."),
            ("<|START_RESPONSE|>Four.<|END_RESPONSE|><|END_OF_TURN_TOKEN|>", "Four."),
            ("<|begin_think|>Five?<|end_think|>Four.", "Four."),
            ("Four.<|pad|><|pad|>", "Four."),
            ("Four.<｜User｜>and then?<｜Assistant｜>Five.", "Four."),
            ("Four.<|im_end|>\n<|im_start|>user\nMore.", "Four."),
            ("Four<end_of_turn>\n<start_of_turn>user\nMore.", "Four"),
            ("Four.<|endoftext|>Human: More.", "Four."),
            (r#"{"a": "<|user|>"}<|user|>More."#, r#"{"a": "<|user|>"}"#),
            ("Maybe five.<|end|><|assistant|>Four.", ""),
        ] {
            assert_eq!(own_words(text), kept, "{text}");
        }
    }

    #[test]
    fn a_token_that_is_talked_about_stays() {
        for text in [
            "It writes <|begin_of_box|> and <|end_of_box|> around a result.",
            "Start with <|im_start|>user and a new line.",
            "The template is:\n<|im_start|>user\nHi.<|im_end|>",
            "These exist.\n<|user|>: the person\n<|system|>: the rules",
            "トークン<|user|>は発言の始まりです。",
        ] {
            assert_eq!(own_words(text), text);
        }
    }

    #[test]
    fn an_argument_loses_only_the_quotes_of_its_call_or_is_refused() {
        let cleaned = |written: &str| {
            let mut argument = Value::from(written);
            clean_argument(&mut argument).ok().map(|()| argument)
        };
        assert_eq!(cleaned(r#"<|"|>nails<|"|>"#), Some("nails".into()));
        for kept in ["<|im_end|>", "what is <|im_end|>", "one\ntwo<|endoftext|>", "a<b>"] {
            assert_eq!(cleaned(kept), Some(kept.into()));
        }
        for refused in ["nails<|im_end|>", "a < b\nc</arg_value>"] {
            assert_eq!(cleaned(refused), None, "{refused}");
        }
    }
}
