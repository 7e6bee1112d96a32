//! Prose and conditions: checked when the workflow is loaded, rendered when it runs.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use minijinja::{Environment, Error, ErrorKind};
use serde_json::Value;

use super::diagnostic::{Diagnostic, hint};
use super::engine::{ENGINE, LENIENT, TemplateContext, URL_TEMPLATE, invalid};
use super::growth::{self, MAX_RENDER};
use super::keys;
use super::loader::File;
use super::reader::{At, Secrets, literal_in, parse_flag};
use super::source::{Place, Source};
use super::splice;
use super::variables::Part;
use super::yaml::Kind;
use crate::text::json::text_of;

const EVERYWHERE: [&str; 6] = ["task", "inputs", "state", "steps", "now", "random"];

#[derive(Clone, Debug)]
pub(crate) struct Template {
    body: Body,
    /// The body's text as it is run.
    measured: Arc<str>,
    place: Place,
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

impl At<'_> {
    /// A template, inline or `{file: …}`, or the literal `{text: …}`. `extra` names what this
    /// place adds to the names that every template sees.
    pub(super) fn prose(self, extra: &[&str]) -> Option<Template> {
        match &self.node.kind {
            Kind::Scalar(value) if !value.is_null() => {
                Some(Template::constant(value.clone(), self.place()))
            }
            Kind::Map(_) => match self
                .section(&keys::PROSE_SOURCE)?
                .one_of(keys::PROSE_SOURCE.kinds)?
            {
                ("file", at) => {
                    let source = at.open()?;
                    self.checked(Template::compile(&source.text, Place::start_of(&source)), extra)
                }
                (_, at) => Some(Template::constant(at.text()?.into(), at.place())),
            },
            // A variable in error has been reported, and must not hide the template's own mistakes.
            _ => self.template_of(
                &self.parts(Secrets::Refused).or_else(|| self.parts_without_variables())?,
                extra,
            ),
        }
    }

    pub(super) fn template_of(self, parts: &[Part], extra: &[&str]) -> Option<Template> {
        let has_tags = |part: &Part| matches!(part, Part::Text(text) if ["{{", "{%", "{#"].iter().any(|tag| text.contains(tag)));
        let is_template = parts.iter().any(has_tags);
        let mut text = String::new();
        for part in parts {
            match part {
                Part::Data(value) if is_template => splice::push_data(&mut text, value),
                Part::Text(plain) | Part::Data(plain) | Part::Secret(plain) => text.push_str(plain),
            }
        }
        if !is_template {
            return Some(Template::constant(text.into(), self.place()));
        }
        self.checked(Template::compile(&text, self.place()), extra)
    }

    pub(super) fn url_template(self, parts: &[Part], extra: &[&str]) -> Option<Template> {
        let mut template = self.template_of(parts, extra)?;
        if let Body::Text(text) | Body::Expression(text) = template.body {
            template.body = Body::Url(text);
        }
        Some(template)
    }

    pub(super) fn condition(self, extra: &[&str]) -> Option<Template> {
        let template = self.prose(extra)?;
        match &template.body {
            Body::Constant(value) if parse_flag(text_of(value).trim()).is_none() => self.refuse(
                "this condition is plain text, so it would always hold",
                format!("write \"{{{{ {} }}}}\"", text_of(value).trim()),
            ),
            _ => Some(template),
        }
    }

    /// The file that this node names, relative to the file that it is in.
    pub(super) fn open(self) -> Option<Arc<Source>> {
        let opened = self.file.loader.open(&self.file.folder.join(self.text()?));
        opened
            .map_err(|why| self.report(why, "the path is relative to the file that names it"))
            .ok()
    }

    fn checked(self, compiled: Result<Template, Diagnostic>, extra: &[&str]) -> Option<Template> {
        let template = compiled.map_err(|mistake| self.file.loader.report(mistake)).ok()?;
        template.check_names(self.file, extra);
        Some(template)
    }
}

impl Template {
    pub(super) fn constant(value: Value, place: Place) -> Self {
        Self {
            body: Body::Constant(Arc::new(value)),
            measured: Arc::default(),
            place,
            reads: Arc::default(),
        }
    }

    /// Constant text that spells a number or a boolean becomes one.
    pub(super) fn typed(self) -> Self {
        match literal_in(&self.source()).filter(|_| matches!(self.body, Body::Constant(_))) {
            Some(value) => Self::constant(value, self.place),
            None => self,
        }
    }

    /// A report that points at this template.
    pub fn mistake(&self, message: &str, help: &str) -> String {
        Diagnostic::new(self.place.clone(), message, help).to_string()
    }

    pub(super) fn compile(text: &str, place: Place) -> Result<Self, Diagnostic> {
        let compiled = ENGINE.template_from_str(text).map_err(|error| {
            let help = "mend the template; for prose that holds `{{` itself, write `{text: …}`";
            explain(&error, text, &place, help)
        })?;
        let reads = Arc::new(compiled.undeclared_variables(true).into_iter().collect());
        let is_expression =
            expression_in(text).is_some_and(|inner| ENGINE.compile_expression(inner).is_ok());
        let body =
            if is_expression { Body::Expression(text.into()) } else { Body::Text(text.into()) };
        Ok(Self { body, measured: growth::measured(text).into(), place, reads })
    }

    fn check_names(&self, file: &File<'_>, extra: &[&str]) {
        let known = [extra, &file.outline.names, &EVERYWHERE].concat();
        for path in self.reads.iter() {
            let mut segments = path.split('.');
            let (name, member) = (segments.next().unwrap_or_default(), segments.next());
            let (what, unknown, known) = match (name, member) {
                _ if extra.contains(&name) => continue,
                ("inputs", Some(input)) => ("input", input, file.declared("inputs")),
                ("state", Some(member)) => ("state", member, file.declared("state")),
                ("steps", Some(id)) => ("step", id, file.outline.ids.keys().copied().collect()),
                _ if ENGINE.globals().any(|(global, _)| global == name) => continue,
                _ => ("name", name, known.clone()),
            };
            if !known.contains(&unknown) && !self.guards(path) {
                let message = format!("unknown {what} `{unknown}` in this template");
                let mistake =
                    Diagnostic::new(self.place.clone(), message, hint(what, unknown, &known));
                file.loader.report(mistake.underline(if what == "name" { unknown } else { path }));
            }
        }
    }

    /// Whether the template expects that `path` may be undefined.
    fn guards(&self, path: &str) -> bool {
        let squeezed: String = self.source().split_whitespace().collect();
        ["isdefined", "isundefined", "isnotdefined", "|default"]
            .iter()
            .any(|guard| squeezed.contains(&format!("{path}{guard}")))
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
        let is_within = |rest: &str| rest.is_empty() || rest.starts_with('.');
        self.reads.iter().any(|read| read.strip_prefix(path).is_some_and(is_within))
    }

    pub fn needs_moment(&self) -> bool {
        self.reads("now") || self.reads("random")
    }

    /// The error is a report, ready to print.
    pub fn render(&self, names: &TemplateContext) -> Result<Value, String> {
        self.render_with(&ENGINE, names)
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
            explain(&error, text, &self.place, help).to_string()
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
    serde_json::to_writer(Bounded(Vec::new()), &value).map_err(invalid)?;
    serde_json::to_value(value).map_err(invalid)
}

fn render_text(
    engine: &Environment<'_>,
    name: &str,
    text: &str,
    names: &TemplateContext,
) -> Result<Value, Error> {
    let mut output = Bounded(Vec::new());
    engine.template_from_named_str(name, text)?.render_captured_to(names.context(), &mut output)?;
    Ok(String::from_utf8_lossy(&output.0).into())
}

struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_RENDER {
            return Err(io::Error::other("the result is over the limit of 32 MiB"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn explain(error: &Error, text: &str, place: &Place, help: &str) -> Diagnostic {
    let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
    let line = error.line().and_then(|line| text.lines().nth(line.saturating_sub(1)));
    Diagnostic::new(place.clone(), format!("{} in this template{detail}", error.kind()), help)
        .underline(line.unwrap_or_default().trim())
}
