//! Telling markup that a text talks about from markup that it uses. Each function takes the text
//! on both sides of the markup.

const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('“', '”'), ('「', '」'), ('(', ')')];

/// In code or in quotes, in the middle of a sentence, or presented by a colon.
pub(super) fn is_mention(before: &str, after: &str) -> bool {
    is_quoted(before, after) || is_mid_sentence(before) || before.trim_end().ends_with([':', '：'])
}

/// In a code fence, a code span or quotation marks.
pub(super) fn is_quoted(before: &str, after: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let runs_of_backticks = line.split(|c| c != '`').filter(|run| !run.is_empty()).count();
    let in_span = runs_of_backticks % 2 == 1 && !is_fence(line);
    let in_fence = before.lines().filter(|line| is_fence(line)).count() % 2 == 1;
    let in_quotes =
        QUOTES.iter().any(|(open, close)| before.ends_with(*open) && after.starts_with(*close));
    in_span || in_fence || in_quotes
}

pub(super) fn is_mid_sentence(before: &str) -> bool {
    before.ends_with([' ', '\t']) && !ends_sentence(before.trim_end_matches([' ', '\t']))
}

/// Whether the marker before `text` was a word of a sentence, as in "<think> opens a block".
pub(super) fn continues_sentence(text: &str) -> bool {
    let word = text.strip_prefix(' ').is_some_and(|word| word.starts_with(char::is_lowercase));
    word || text
        .trim_start_matches(' ')
        .starts_with([',', '.', '…', '`', 'は', 'と', 'タ', 'で', 'を'])
}

pub(super) fn ends_sentence(text: &str) -> bool {
    text.trim_end().ends_with(['.', '!', '?', '。', '！', '？', '}', ']'])
}

/// Whether `line` opens or closes a code fence.
pub(super) fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    let info = line.strip_prefix("```").or(line.strip_prefix("~~~"));
    info.is_some_and(|info| !info.trim_start_matches('`').contains('`'))
}
