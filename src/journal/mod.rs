//! One JSON Lines file that is the recording, the checkpoint and the trace of a run.

mod diff;
mod format;
mod host;
mod parts;
mod paths;
mod reader;
mod writer;

pub(crate) use format::Header;
pub(crate) use host::{Journal, Matching};
pub(crate) use paths::workflow_path_for;
pub(crate) use reader::Recording;
pub(crate) use writer::Writer;
