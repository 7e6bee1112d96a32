//! Templates: the engine, its filters, and the names that a template sees. Pure.

mod compiled;
mod context;
mod engine;
mod error;
mod filters;
mod growth;
mod literal;
mod notes;
mod output;
pub(crate) mod splice;

pub(crate) use compiled::Template;
pub(crate) use context::{Excerpt, TemplateContext};
pub(crate) use engine::is_global;
pub(crate) use error::{Origin, TemplateError};
pub(crate) use literal::{literal_in, parse_flag};
