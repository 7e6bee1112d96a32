//! The lines of JSON that are the recording, the checkpoint and the trace of a run.

mod conversation;
mod course;
mod diff;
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
mod sample;
mod stamps;
mod store;
mod tool_calls;
mod writer;

pub(crate) use diff::between as diff;
pub(crate) use format::{Filing, Fresh, Header, Origin, ServedTask};
pub(crate) use glance::Glance;
pub(crate) use host::{Journal, Past, Unattended};
pub(crate) use paths::{current_folder_from, resolved, workflow_path_for};
pub(crate) use reader::Recording;
pub(crate) use replay::Matching;
pub(crate) use rerun::{Ancestry, Rerun};
pub(crate) use sample::Sample;
pub(crate) use store::{
    Latest, STORE, copy_file, has_database, is_being_written, is_stored, latest_stored,
    partial_path, stored_name, stored_path, use_database,
};
#[cfg(feature = "a2a")]
pub(crate) use store::{News, Revision};
#[cfg(any(feature = "a2a", feature = "mcp-server"))]
pub(crate) use store::{SharedStore, shared_store};
pub(crate) use writer::Writer;
