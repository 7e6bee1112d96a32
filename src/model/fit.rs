//! Fitting a request to a model's window.

use super::{Entry, Picture, Priority, Role};
use crate::text::cut_middle;

/// A role header and its separators.
const MESSAGE_TOKENS: u64 = 4;
/// Below this many tokens a cut text says nothing.
const SHORTEST_CUT: u64 = 24;

/// A tokenizer-free guess: four ASCII characters to a token, and one token for any other.
pub(crate) fn estimate_tokens(text: &str) -> u64 {
    if text.is_ascii() {
        return text.len().div_ceil(4) as u64;
    }
    let ascii = text.bytes().filter(u8::is_ascii).count();
    (ascii.div_ceil(4) + text.chars().count() - ascii) as u64
}

impl Entry {
    pub fn tokens(&self) -> u64 {
        let message = &self.message;
        let calls = message
            .tool_calls
            .iter()
            .map(|call| estimate_tokens(&call.name) + estimate_tokens(&call.arguments.to_string()));
        let reasoning = message.reasoning.iter().map(|reasoning| estimate_tokens(&reasoning.text));
        let pictures = message.content.picture_count() as u64 * Picture::TOKENS;
        let text = estimate_tokens(&message.text());
        MESSAGE_TOKENS + text + pictures + calls.chain(reasoning).sum::<u64>()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pub window: u64,
    /// The output cap that was asked for.
    pub cap: u64,
    /// Estimated tokens that are not entries: the tools.
    pub fixed: u64,
    /// The server's tokens for each estimated one.
    pub scale: f64,
}

/// The gravest thing that fitting had to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trimmed {
    Nothing,
    SpentEntries,
    History,
    UnreadResult,
}

/// Lowers the cap, down to a quarter of the window; then drops, then cuts, by priority.
/// Returns the cap. The entries may still be too long: then the server decides.
pub(crate) fn fit(entries: &mut Vec<Entry>, room: Room) -> (u64, Trimmed) {
    let least_cap = room.cap.min(room.window / 4).max(1);
    let allowed = (room.window.saturating_sub(least_cap) as f64 / room.scale) as u64;
    let size = |entries: &[Entry]| room.fixed + entries.iter().map(Entry::tokens).sum::<u64>();

    let mut trimmed = Trimmed::Nothing;
    for (priority, loss) in [
        (Priority::Spent, Trimmed::SpentEntries),
        (Priority::Old, Trimmed::History),
        (Priority::Context, Trimmed::History),
        (Priority::Unread, Trimmed::UnreadResult),
    ] {
        let excess = size(entries).saturating_sub(allowed);
        let changed = match priority {
            _ if excess == 0 => break,
            Priority::Spent | Priority::Old => drop_oldest(entries, priority, excess),
            Priority::Context => {
                let dropped = drop_reasoning(entries, excess);
                let excess = size(entries).saturating_sub(allowed);
                cut_longest(entries, priority, excess) || dropped
            }
            _ => cut_longest(entries, priority, excess),
        };
        if changed {
            trimmed = loss;
        }
    }
    let prompt = (size(entries) as f64 * room.scale).ceil() as u64;
    (room.window.saturating_sub(prompt).min(room.cap).max(least_cap), trimmed)
}

/// Drops the oldest entries that no fitting to `window` would keep, so that a long conversation
/// does not weigh them again for every request.
pub(crate) fn forget_beyond(entries: &mut Vec<Entry>, window: u64) {
    let old = entries.iter().filter(|entry| entry.priority == Priority::Old);
    // Twice the window is too much under any tokenizer.
    let excess = old.map(Entry::tokens).sum::<u64>().saturating_sub(window.saturating_mul(2));
    if excess > 0 {
        drop_oldest(entries, Priority::Spent, u64::MAX);
        drop_oldest(entries, Priority::Old, excess);
    }
}

/// What answers a dropped entry goes with it, so that no tool result lacks its call and no reply
/// opens the conversation.
fn drop_oldest(entries: &mut Vec<Entry>, priority: Priority, excess: u64) -> bool {
    let (mut freed, mut dropping, mut opened) = (0, false, false);
    entries.retain(|entry| {
        let role = entry.message.role;
        dropping = match role {
            Role::Tool => dropping,
            Role::Assistant if dropping && (entry.priority == priority || !opened) => true,
            _ => entry.priority == priority && freed < excess,
        };
        freed += if dropping { entry.tokens() } else { 0 };
        opened |= !dropping && role == Role::User;
        !dropping
    });
    freed > 0
}

/// A model can do without its earlier reasoning better than without a tool's result.
fn drop_reasoning(entries: &mut [Entry], excess: u64) -> bool {
    let mut freed = 0;
    for entry in entries {
        let reasoning = entry.message.reasoning.take_if(|_| freed < excess);
        freed += reasoning.map_or(0, |reasoning| estimate_tokens(&reasoning.text));
    }
    freed > 0
}

/// Cuts every text of this priority to one ceiling, the highest that frees enough.
fn cut_longest(entries: &mut [Entry], priority: Priority, excess: u64) -> bool {
    let mut texts: Vec<(u64, &mut String)> = (entries.iter_mut())
        .filter(|entry| entry.priority == priority)
        .flat_map(|entry| entry.message.content.texts_mut())
        .map(|text| (estimate_tokens(text), text))
        .collect();
    let freed =
        |ceiling: u64| texts.iter().map(|(size, _)| size.saturating_sub(ceiling)).sum::<u64>();
    let mut ceiling = texts.iter().map(|(size, _)| *size).max().unwrap_or(0);
    while ceiling > SHORTEST_CUT && freed(ceiling) < excess {
        ceiling -= ceiling.div_ceil(50);
    }
    texts.retain(|(size, _)| *size > ceiling);
    for (size, text) in &mut texts {
        let mut bytes = (text.len() as u64 * ceiling / *size) as usize;
        // The ends of a text can be denser in tokens than its middle.
        while estimate_tokens(text) > ceiling {
            **text = cut_middle(text, bytes);
            bytes = bytes * 9 / 10;
        }
    }
    !texts.is_empty()
}
