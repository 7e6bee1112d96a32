//! What is wrong with a template, and where to show it.

use std::fmt::Debug;

use minijinja::{Error, ErrorKind};

/// Where a template was written.
pub(crate) trait Origin: Debug + Send + Sync {
    /// A report that shows `error` in its place, ready to print.
    fn show(&self, error: TemplateError) -> String;
}

pub(crate) struct TemplateError {
    pub message: String,
    pub help: String,
    /// The part of the template that is at fault; empty for the whole of it.
    pub culprit: String,
}

impl TemplateError {
    /// The engine's complaint about the template `text`.
    pub(super) fn explain(error: &Error, text: &str, help: &str) -> Self {
        let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
        let line = error.line().and_then(|line| text.lines().nth(line.saturating_sub(1)));
        Self {
            message: format!("{} in this template{detail}", error.kind()),
            help: help.to_owned(),
            culprit: line.unwrap_or_default().trim().to_owned(),
        }
    }
}

pub(super) fn invalid(why: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, why.to_string())
}
