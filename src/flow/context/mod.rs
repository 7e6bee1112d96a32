//! What a request is told: an agent's conversation, and what its context providers make of that.

mod memory;
mod providers;
pub(super) mod rules;
mod thread;

pub(super) use memory::memories;
pub(super) use providers::{assemble_input, fact_rules};
pub(super) use thread::Thread;
