//! A file for each section of a workflow, which turns its keys into the declared type.

mod actions;
mod agents;
mod built_in_tools;
pub(super) mod cases;
mod facts;
mod flows;
mod limits;
mod magentic;
mod mcp_servers;
pub(super) mod models;
mod prompts;
mod providers;
mod skills;
mod tools;
mod transport;
pub(super) mod workflow;
