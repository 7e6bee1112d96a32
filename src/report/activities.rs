//! What is under way right now: the part of the display that is redrawn.

use std::time::Instant;

use indexmap::IndexMap;

use super::lines::paint;
use super::text::{duration, one_line, rows};
use crate::host::{EffectId, Pulse};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const TEXT_ROWS: usize = 8;
const ACTIVITY_ROWS: usize = 4;
const KEPT_BYTES: usize = 8192;

#[derive(Default)]
pub(crate) struct Activities {
    under_way: IndexMap<EffectId, Activity>,
}

struct Activity {
    label: String,
    doing: &'static str,
    since: Instant,
    /// The end of what has streamed so far.
    text: String,
}

impl Activities {
    pub fn update(&mut self, id: &EffectId, pulse: &Pulse<'_>) {
        match (pulse, self.under_way.get_mut(id)) {
            (Pulse::Began { label } | Pulse::Running { label }, _) => {
                let activity = Activity {
                    label: (*label).to_owned(),
                    doing: if matches!(pulse, Pulse::Running { .. }) {
                        "running"
                    } else {
                        "reading"
                    },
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
            (Pulse::Ended, _) => {
                self.under_way.shift_remove(id);
            }
            _ => {}
        }
    }

    /// One line that says the run is alive.
    pub fn headline(&self) -> Option<String> {
        self.under_way.first().map(|(_, activity)| activity.headline())
    }

    /// The first few, each as its headline and what it has written so far.
    #[cfg(feature = "a2a")]
    pub fn listed(&self) -> Vec<(String, String)> {
        let listed = |activity: &Activity| (activity.headline(), activity.text.trim().to_owned());
        self.under_way.values().take(ACTIVITY_ROWS).map(listed).collect()
    }

    /// Text is shown while one model writes. Several get a row each.
    pub fn draw(&self, width: usize) -> Vec<String> {
        let row = |activity: &Activity| {
            let spinner = SPINNER[(activity.elapsed_ms() / 100) as usize % SPINNER.len()];
            format!("  {} {}", paint("cyan", spinner), activity.headline())
        };
        let mut drawn: Vec<String> = self.under_way.values().take(ACTIVITY_ROWS).map(row).collect();
        match self.under_way.len() {
            1 => {
                let text =
                    rows(self.under_way[0].text.trim_start(), width.saturating_sub(6).max(10));
                drawn.extend(
                    text[text.len().saturating_sub(TEXT_ROWS)..]
                        .iter()
                        .map(|row| format!("    {}", paint("dim", row))),
                );
            }
            count if count > ACTIVITY_ROWS => {
                drawn.push(format!("    and {} more", count - ACTIVITY_ROWS))
            }
            _ => {}
        }
        drawn
    }
}

impl Activity {
    fn headline(&self) -> String {
        format!("{} · {} · {}", one_line(&self.label, 60), self.doing, duration(self.elapsed_ms()))
    }

    fn elapsed_ms(&self) -> u64 {
        u64::try_from(self.since.elapsed().as_millis()).unwrap_or(u64::MAX)
    }
}
