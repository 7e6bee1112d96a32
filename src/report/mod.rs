//! Showing a run to a person or a program. Every report reads the same events.

mod activities;
mod eval;
mod fork;
mod lines;
mod narration;
mod page;
mod progress;
mod receipt;
mod runs;
mod screen;
mod story;
mod summary;
mod table;
mod text;
mod trace;
mod trial;

#[cfg(feature = "a2a")]
pub(crate) use activities::Activities;
pub(crate) use eval::{Attempt, Baseline, Comparison, Evaluation, Grade, Variant};
pub(crate) use fork::Tally;
pub(crate) use lines::milestone;
pub(crate) use narration::narrate;
#[cfg(feature = "a2a")]
pub(crate) use page::live;
pub(crate) use page::page;
pub(crate) use progress::{Progress, Verbosity};
pub(crate) use receipt::receipt;
pub(crate) use runs::{ListedRun, runs_json, runs_table};
pub(crate) use screen::Screen;
pub(crate) use summary::{answer_text, closing_line, json_summary};
pub(crate) use text::{counted, harmless};
pub(crate) use trace::Trace;
pub(crate) use trial::{Trial, junit};
