//! Showing a run to a person or a program. Every report reads the same events.

mod fork;
mod lines;
mod progress;
mod screen;
mod status;
mod summary;
mod text;

pub(crate) use progress::{Progress, Verbosity};
pub(crate) use summary::{answer_text, closing_line, json_summary};
pub(crate) use text::harmless;
