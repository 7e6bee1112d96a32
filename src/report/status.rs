//! What is under way right now: the part of the display that is redrawn.

use std::time::Instant;

use indexmap::IndexMap;

use super::lines::paint;
use super::text::{duration, one_line, rows};
use crate::host::{EffectId, Pulse};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const TEXT_ROWS: usize = 8;
const KEPT_BYTES: usize = 8192;

#[derive(Default)]
pub(super) struct Status {
    under_way: IndexMap<EffectId, Activity>,
}

struct Activity {
    label: String,
    doing: &'static str,
    since: Instant,
    /// The end of what has streamed so far.
    text: String,
}

impl Status {
    pub fn update(&mut self, id: &EffectId, pulse: &Pulse<'_>) {
        match (pulse, self.under_way.get_mut(id)) {
            (Pulse::Began { label }, _) => {
                let activity = Activity {
                    label: (*label).to_owned(),
                    doing: "reading",
                    since: Instant::now(),
                    text: String::new(),
                };
                self.under_way.insert(id.clone(), activity);
            }
            (Pulse::Text(text), Some(activity)) => {
                activity.doing = "writing";
                activity.text.push_str(text);
                if activity.text.len() > 2 * KEPT_BYTES {
                    activity.text.drain(
                        ..activity.text.ceil_char_boundary(activity.text.len() - KEPT_BYTES),
                    );
                }
            }
            (Pulse::Reasoning, Some(activity)) => activity.doing = "thinking",
            (Pulse::Retrying { .. }, Some(activity)) => {
                activity.doing = "waiting to retry";
                activity.text.clear();
            }
            (Pulse::Ended, _) => _ = self.under_way.shift_remove(id),
            _ => {}
        }
    }

    /// One line that says the run is alive.
    pub fn headline(&self) -> Option<String> {
        let (_, activity) = self.under_way.first()?;
        let label = one_line(&activity.label, 60);
        Some(format!("{label} · {} · {}", activity.doing, duration(activity.elapsed_ms())))
    }

    pub fn draw(&self, width: usize) -> Vec<String> {
        let (Some((_, activity)), Some(headline)) = (self.under_way.first(), self.headline())
        else {
            return Vec::new();
        };
        let spinner = SPINNER[(activity.elapsed_ms() / 100) as usize % SPINNER.len()];
        let text = rows(activity.text.trim_start(), width.saturating_sub(6).max(10));
        let text = text[text.len().saturating_sub(TEXT_ROWS)..]
            .iter()
            .map(|row| format!("    {}", paint("dim", row)));
        std::iter::once(format!("  {} {headline}", paint("cyan", spinner))).chain(text).collect()
    }
}

impl Activity {
    fn elapsed_ms(&self) -> u64 {
        u64::try_from(self.since.elapsed().as_millis()).unwrap_or(u64::MAX)
    }
}
