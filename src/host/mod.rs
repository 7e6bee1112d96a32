//! The seam between deciding and doing. A flow reaches the world only through [`Host`], which is
//! what makes a replay exact.

mod action;
mod effect;
mod event;
mod file_guard;
mod item;
mod local;
mod outcome;
mod outside;
mod results;
mod reuse;
mod sample;
mod stop;
mod tool_error;
mod watcher;

use async_trait::async_trait;

pub(crate) use action::{
    Action, Connection, Job, Process, RemoteCall, RemoteEnding, RemoteReply, ToolOutput, Transport,
};
pub(crate) use effect::{
    Chat, Completion, Done, Effect, EffectId, Exchange, Moment, Output, PersonAnswer, Question,
    Served, approves, enclosing_scopes,
};
pub(crate) use event::{Event, Ledger, Purpose};
pub(crate) use file_guard::{Extent, FileView, KnownFile, Replaces, WriteGuard};
pub(crate) use item::{BatchItem, EndedItem};
pub(crate) use local::{InlineTable, LocalAction, Serving, TableFiles};
pub(crate) use outcome::{CallSummary, Claim, ClaimStatus, Outcome, Status, Unsupported, Usage};
pub(crate) use outside::{Fetch, Script};
pub(crate) use results::{ChatResult, FromOutput, JobResult};
pub(crate) use reuse::Reuse;
pub(crate) use sample::{ItemChoice, ItemCount, ItemRow, ItemTable, Omitted};
pub(crate) use stop::Stop;
pub(crate) use tool_error::{ToolError, ToolErrorKind};
pub(crate) use watcher::{Pulse, Unwatched, Watcher};

#[async_trait(?Send)]
pub(crate) trait Host {
    async fn perform(&self, id: &EffectId, effect: &Effect) -> Result<Done, Stop>;

    /// `scope` is the path of the step that the event belongs to, and empty at the top.
    /// If the event cannot be stored, the next `perform` fails.
    fn emit(&self, scope: &str, event: Event);
}
