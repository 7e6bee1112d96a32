//! Every test here drives the real binary, in a fresh folder, against a server on loopback. All
//! model replies are scripted, apart from those in `recordings` and `outside`.

mod azure;
mod batches;
mod budgets;
mod by_eye;
#[cfg(feature = "a2a")]
mod callers;
mod chat;
mod citations;
#[cfg(unix)]
mod claims;
mod commands;
mod comparing;
mod credentials;
mod data;
mod doctor;
#[cfg(feature = "documents")]
mod documents;
mod eval;
mod everyday;
mod examples;
mod extraction;
mod facts;
mod fetch;
mod file_sets;
mod files;
mod first_steps;
#[cfg(unix)]
mod fix;
mod flags;
mod flows;
mod grounding;
mod guards;
mod http;
mod journals;
mod layers;
mod leads;
mod library;
mod loading;
mod magentic;
mod manual;
mod mcp;
mod meaning;
mod memory;
mod model_lists;
#[cfg(feature = "a2a")]
mod openai;
mod outages;
mod outside;
mod overrules;
mod pictures;
mod properties;
mod providers;
mod received;
mod recordings;
mod recovery;
mod refusals;
#[cfg(feature = "a2a")]
mod remote;
mod replies;
mod report;
mod rerun;
#[cfg(feature = "a2a")]
mod restart;
mod resume;
mod runs;
mod search;
mod secrets;
#[cfg(feature = "a2a")]
mod serve;
#[cfg(feature = "mcp-server")]
mod serve_mcp;
mod servers;
mod shell;
#[cfg(target_os = "linux")]
mod signals;
mod skills;
mod slips;
mod sql;
mod steering;
#[cfg(feature = "a2a")]
mod stores;
mod support;
mod tables;
mod testing;
mod tool_calls;
#[cfg(feature = "otel")]
mod traces;
#[cfg(feature = "a2a")]
mod ui;
mod undo;
mod unread;
mod upgrades;
mod writes;
