//! What chat clients ask for on their own, such as a conversation's title. A team would do all its
//! work again for each. Only a client's own frame or stock phrase counts, so that no person's task
//! is taken for one.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::model::{EarlierMessage, Role};

const LONGEST_TITLE: usize = 48;

/// How other clients ask for a title in plain text.
const TITLE_PHRASES: [&str; 5] = [
    // LibreChat
    "Provide a concise, 5-word-or-less title for the conversation",
    "Please generate a concise, 5-word-or-less title for the conversation",
    // Chatbox
    "Based on the chat history, give this conversation a name",
    // NextChat
    "Please generate a four to five word title summarizing our conversation",
    // Continue
    "Given the following... please reply with a title for the chat",
];

/// The start of the JSON that is asked for: its key, and whether that holds a list.
static FORM: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\{\s*"(\w+)"\s*:\s*(\[)?"#).expect("the pattern is valid"));

/// `None` if `request` is a task for the team.
pub(super) fn reply_to(request: &str, history: &[EarlierMessage]) -> Option<String> {
    let request = request.trim_start();
    if TITLE_PHRASES.iter().any(|phrase| request.starts_with(phrase)) {
        return Some(title(request, history));
    }
    filled_form(request, history).map(|form| form.to_string())
}

/// Open WebUI rewords its requests from release to release, and keeps their frame: a heading, a
/// JSON form, and the chat between tags.
fn filled_form(request: &str, history: &[EarlierMessage]) -> Option<Value> {
    let (instructions, rest) = request.strip_prefix("### Task:")?.split_once("<chat_history>")?;
    let (chat, _) = rest.rsplit_once("</chat_history>")?;
    let form = FORM.captures(instructions)?;
    let value = match (&form[1], form.get(2)) {
        ("title", _) => title(chat, history).into(),
        (_, Some(_)) => json!([]),
        (_, None) => json!(""),
    };
    Some(json!({&form[1]: value}))
}

/// The start of the person's first message, which is in the history or quoted in the request.
fn title(request: &str, history: &[EarlierMessage]) -> String {
    let first = history.iter().find(|message| message.role == Role::User);
    let quoted = || {
        let mut lines = request.lines().filter_map(|line| line.split_once(':'));
        lines.find(|(label, _)| label.trim().eq_ignore_ascii_case("user")).map(|(_, text)| text)
    };
    let text = first.map(|message| &*message.content).or_else(quoted).unwrap_or("Chat");
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(LONGEST_TITLE) {
        Some((end, _)) => format!("{}…", words[..end].trim_end()),
        None => words,
    }
}
