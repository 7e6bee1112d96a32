//! Showing a run to a person or a program. Every report reads the same events.

mod activities;
mod fork;
mod lines;
mod page;
mod progress;
mod screen;
mod summary;
mod text;
mod trial;

pub(crate) use fork::Tally;
pub(crate) use lines::milestone;
pub(crate) use page::{Trace, page};
pub(crate) use progress::{Progress, Verbosity};
pub(crate) use screen::Screen;
pub(crate) use summary::{answer_text, closing_line, json_summary};
pub(crate) use text::{counted, harmless};
pub(crate) use trial::{Score, Trial, junit, score_json, score_table};
