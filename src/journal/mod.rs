//! One JSON Lines file that is the recording, the checkpoint and the trace of a run.

mod conversation;
mod course;
mod diff;
mod file;
mod format;
mod glance;
mod host;
mod last_items;
mod parts;
mod paths;
mod raw_reply;
mod reader;
mod replay;
mod rerun;
mod resume;
mod revision;
mod sample;
mod stamps;
mod tool_calls;
mod writer;

pub(crate) use diff::between as diff;
pub(crate) use format::{Fresh, Header, Origin, ServedTask};
pub(crate) use glance::Glance;
pub(crate) use host::{Journal, Past};
pub(crate) use paths::{current_folder_from, resolved, workflow_path_for};
pub(crate) use reader::Recording;
pub(crate) use replay::Matching;
pub(crate) use rerun::{Ancestry, Rerun};
#[cfg(feature = "a2a")]
pub(crate) use revision::Revision;
pub(crate) use revision::is_being_written;
pub(crate) use sample::Sample;
pub(crate) use writer::Writer;
