//! What chat clients ask for on their own, such as a conversation's title. A team would do all its
//! work again for each. Only a request that opens with a stock phrase counts, so that no person's task is taken
//! for one.

use serde_json::json;

use crate::model::{EarlierMessage, Role};

/// Open WebUI puts this before each of its phrases.
const HEADING: &str = "### Task:";
const LONGEST_TITLE: usize = 48;

enum Chore {
    Title,
    /// An object with an empty list under this key.
    NoSuggestions(&'static str),
}

const PHRASES: [(&str, Chore); 10] = [
    // Open WebUI
    ("Generate a concise, 3-5 word title with an emoji summarizing the chat", Chore::Title),
    ("Generate a concise, 3-5 word title summarizing the chat", Chore::Title),
    (
        "Generate 1-3 broad tags categorizing the main themes of the chat",
        Chore::NoSuggestions("tags"),
    ),
    (
        "Suggest 3-5 relevant follow-up questions or prompts that the user",
        Chore::NoSuggestions("follow_ups"),
    ),
    ("Analyze the chat history to determine the necessity of", Chore::NoSuggestions("queries")),
    // LibreChat
    ("Provide a concise, 5-word-or-less title for the conversation", Chore::Title),
    ("Please generate a concise, 5-word-or-less title for the conversation", Chore::Title),
    // Chatbox
    ("Based on the chat history, give this conversation a name", Chore::Title),
    // NextChat
    ("Please generate a four to five word title summarizing our conversation", Chore::Title),
    // Continue
    ("Given the following... please reply with a title for the chat", Chore::Title),
];

/// `None` if `request` is a task for the team.
pub(super) fn reply_to(request: &str, history: &[EarlierMessage]) -> Option<String> {
    let opening = request.trim_start().trim_start_matches(HEADING).trim_start();
    let (_, chore) = PHRASES.iter().find(|(phrase, _)| opening.starts_with(phrase))?;
    Some(match chore {
        Chore::NoSuggestions(key) => json!({*key: []}).to_string(),
        Chore::Title if request.contains("\"title\":") => {
            json!({"title": title(request, history)}).to_string()
        }
        Chore::Title => title(request, history),
    })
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
