//! Live runs as OpenTelemetry traces, by the conventions for generative AI.

mod attributes;
mod content;
mod export;
mod host;
mod spans;

pub(crate) use export::Export;
pub(crate) use host::Traced;
