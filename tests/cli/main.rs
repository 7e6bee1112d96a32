//! Every test here drives the real binary, in a fresh folder, against a server on loopback. All
//! model replies are scripted, apart from those in `recordings` and `outside`.

mod azure;
mod batches;
mod budgets;
mod chat;
#[cfg(unix)]
mod commands;
mod data;
mod doctor;
mod eval;
mod examples;
mod files;
mod first_steps;
mod flows;
mod http;
mod journals;
mod layers;
mod library;
mod loading;
mod magentic;
mod manual;
mod outside;
mod overrules;
mod properties;
mod providers;
mod recordings;
#[cfg(feature = "a2a")]
mod remote;
mod replies;
mod report;
mod resume;
mod secrets;
#[cfg(feature = "a2a")]
mod serve;
#[cfg(feature = "mcp-server")]
mod serve_mcp;
mod servers;
mod support;
mod testing;
#[cfg(feature = "otel")]
mod traces;
mod behaviours;
mod facts;
mod grounding;
mod guards;
mod model_lists;
mod tool_calls;
mod unread;
