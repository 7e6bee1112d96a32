//! Prose and conditions: checked when the workflow is loaded, rendered when it runs.

use std::collections::BTreeSet;
use std::sync::Arc;

use minijinja::{Environment, Error, ErrorKind};
use serde_json::Value;

use super::engine::{ENGINE, LENIENT, URL_TEMPLATE};
use super::error::invalid;
use super::growth;
use super::notes::Notes;
use super::output::{self, BoundedText};
use super::{Origin, TemplateContext, TemplateError, literal_in, parse_flag};
use crate::text::json::text_of;

#[derive(Clone, Debug)]
pub(crate) struct Template {
    body: Body,
    /// The body's text as it is run.
    measured: Arc<str>,
    origin: Arc<dyn Origin>,
    /// The names that it reads, with their attributes: `inputs.city`.
    reads: Arc<BTreeSet<String>>,
}

#[derive(Clone, Debug)]
enum Body {
    Constant(Arc<Value>),
    Text(Arc<str>),
    /// Exactly one `{{ expression }}`, which keeps its type.
    Expression(Arc<str>),
    /// Text whose values are percent-encoded.
    Url(Arc<str>),
}

impl Template {
    pub fn constant(value: Value, origin: Arc<dyn Origin>) -> Self {
        let body = Body::Constant(Arc::new(value));
        Self { body, measured: Arc::default(), origin, reads: Arc::default() }
    }

    pub fn compile(text: &str, origin: Arc<dyn Origin>) -> Result<Self, TemplateError> {
        let compiled = ENGINE.template_from_str(text).map_err(|error| {
            let help = "mend the template; for prose that holds `{{` itself, write `{text: …}`";
            TemplateError::explain(&error, text, help)
        })?;
        let reads = Arc::new(compiled.undeclared_variables(true).into_iter().collect());
        let is_expression =
            expression_in(text).is_some_and(|inner| ENGINE.compile_expression(inner).is_ok());
        let body =
            if is_expression { Body::Expression(text.into()) } else { Body::Text(text.into()) };
        Ok(Self { body, measured: growth::measured(text).into(), origin, reads })
    }

    /// Constant text that spells a number or a boolean becomes one.
    pub fn typed(self) -> Self {
        if self.is_constant()
            && let Some(value) = literal_in(&self.source())
        {
            return Self::constant(value, self.origin);
        }
        self
    }

    /// The same template, with the values that it prints percent-encoded.
    pub fn for_url(mut self) -> Self {
        if let Body::Text(text) | Body::Expression(text) = self.body {
            self.body = Body::Url(text);
        }
        self
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.body, Body::Constant(_))
    }

    /// Whether the first character of what it renders may come from a value.
    pub fn starts_with_value(&self) -> bool {
        match &self.body {
            Body::Constant(_) => false,
            Body::Text(text) | Body::Url(text) => text.starts_with("{{") || text.starts_with("{%"),
            Body::Expression(_) => !self.source().trim_start_matches('[').starts_with(['\'', '"']),
        }
    }

    /// A report that points at this template.
    pub fn mistake(&self, message: &str, help: &str) -> String {
        self.mistake_at("", message, help)
    }

    /// A report that points at the text `culprit` in this template.
    pub fn mistake_at(&self, culprit: &str, message: &str, help: &str) -> String {
        let [culprit, message, help] = [culprit, message, help].map(str::to_owned);
        self.origin.show(TemplateError { message, help, culprit })
    }

    /// The dotted paths that it reads, such as `inputs.city`.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.reads.iter().map(String::as_str)
    }

    /// Whether the template expects that `path` may be undefined.
    pub fn guards(&self, path: &str) -> bool {
        let squeezed: String = self.source().split_whitespace().collect();
        ["isdefined", "isundefined", "isnotdefined", "|default"]
            .iter()
            .any(|guard| squeezed.contains(&format!("{path}{guard}")))
    }

    /// Whether the template asks if `path`, or a member of it, has a value: as in `if item`,
    /// `item or …` and `item is none`, or by being nothing but that name.
    pub fn tests(&self, path: &str) -> bool {
        let source = self.source();
        let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
        let words: Vec<_> =
            source.split(|c| !is_in_word(c)).filter(|word| !word.is_empty()).collect();
        let is_asked = |pair: &[&str]| match pair {
            ["if" | "elif" | "not", name] | [name, "is" | "or" | "and"] => is_within(name, path),
            _ => false,
        };
        let is_only_the_name = source.chars().all(is_in_word) && is_within(&source, path);
        self.guards(path) || words.windows(2).any(is_asked) || is_only_the_name
    }

    /// The template as written, and a lone expression without its braces.
    pub fn source(&self) -> String {
        match &self.body {
            Body::Constant(value) => text_of(value),
            Body::Text(text) | Body::Url(text) => text.to_string(),
            Body::Expression(text) => expression_in(text).unwrap_or(text).trim().to_owned(),
        }
    }

    pub fn reads(&self, path: &str) -> bool {
        self.paths().any(|read| is_within(read, path))
    }

    /// Whether it uses the filter `chunks` with no size.
    pub fn needs_window(&self) -> bool {
        let mut filters = self.measured.split('|').skip(1);
        filters.any(|rest| {
            rest.trim_start()
                .strip_prefix("chunks")
                .is_some_and(|rest| !rest.starts_with('(') || rest.starts_with("()"))
        })
    }

    pub fn needs_moment(&self) -> bool {
        self.reads("now") || self.reads("random")
    }

    /// The error is a report, ready to print.
    pub fn render(&self, names: &TemplateContext) -> Result<Value, String> {
        self.render_with(&ENGINE, names)
    }

    /// The same, and adds to `notes` what its filters warn of.
    pub fn render_noting(
        &self,
        names: &TemplateContext,
        notes: &mut Vec<String>,
    ) -> Result<Value, String> {
        let collected = Arc::new(Notes::default());
        let rendered = self.render(&collected.beside(names));
        notes.extend(collected.take());
        rendered
    }

    /// The same, where a name or a field that is missing counts as nothing.
    pub fn render_leniently(&self, names: &TemplateContext) -> Result<Value, String> {
        self.render_with(&LENIENT, names)
    }

    fn render_with(
        &self,
        engine: &Environment<'_>,
        names: &TemplateContext,
    ) -> Result<Value, String> {
        let (text, rendered) = match &self.body {
            Body::Constant(value) => return Ok(Value::clone(value)),
            Body::Text(text) => (text, render_text(engine, "", &self.measured, names)),
            Body::Url(text) => (text, render_text(engine, URL_TEMPLATE, &self.measured, names)),
            Body::Expression(text) => (text, evaluate(engine, &self.measured, names)),
        };
        rendered.map_err(|error| {
            let help = match error.kind() {
                ErrorKind::OutOfFuel | ErrorKind::WriteFailure => {
                    "a render is limited to 32 MiB and 20,000,000 steps of fuel; make it do less"
                }
                ErrorKind::UndefinedError => {
                    "check the name, or allow for its absence with `| default(…)`"
                }
                _ => "mend the template, or the value that it was given",
            };
            self.origin.show(TemplateError::explain(&error, text, help))
        })
    }

    /// Whether a condition holds. Text that spells a boolean is that boolean.
    pub fn is_true(rendered: &Value) -> bool {
        match rendered {
            Value::Null => false,
            Value::Bool(value) => *value,
            Value::Number(number) => number.as_f64() != Some(0.0),
            Value::String(text) => parse_flag(text.trim()).unwrap_or(!text.trim().is_empty()),
            Value::Array(items) => !items.is_empty(),
            Value::Object(fields) => !fields.is_empty(),
        }
    }
}

/// Whether `path` is `outer`, or a member of it.
fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn expression_in(text: &str) -> Option<&str> {
    let inner = text.trim_end_matches('\n').strip_prefix("{{")?.strip_suffix("}}")?;
    Some(inner.trim_start_matches('-').trim_end_matches('-')).filter(|inner| !inner.contains("{{"))
}

fn evaluate(engine: &Environment<'_>, text: &str, names: &TemplateContext) -> Result<Value, Error> {
    let expression = engine.compile_expression(expression_in(text).unwrap_or_default())?;
    let value = expression.eval(names.context())?;
    if value.is_undefined() {
        // Printing tells an undefined name from an `if` without an `else`.
        return render_text(engine, "", text, names);
    }
    // Refuses a value that is too large, before it is copied.
    output::json(&value)?;
    serde_json::to_value(value).map_err(invalid)
}

fn render_text(
    engine: &Environment<'_>,
    name: &str,
    text: &str,
    names: &TemplateContext,
) -> Result<Value, Error> {
    let mut rendered = BoundedText::default();
    engine
        .template_from_named_str(name, text)?
        .render_captured_to(names.context(), &mut rendered)?;
    Ok(rendered.into_string().into())
}
