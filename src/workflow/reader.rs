//! Reading one node as the type that its key has. A reader that returns `None` has reported why,
//! so reading goes on and finds the other mistakes too.

use std::time::Duration;

use serde_json::Value;

use super::diagnostic::Diagnostic;
use super::loader::File;
use super::secrets::SecretRules;
use super::source::{Place, Spot};
use super::variables::{self, Part, Written};
use super::yaml::{Kind, Node};
use crate::model::{Piece, Sealed};

#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub node: &'a Node,
    pub file: &'a File<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Secrets {
    Allowed,
    Refused,
}

impl<'a> At<'a> {
    pub fn to<'b>(self, node: &'b Node) -> At<'b>
    where
        'a: 'b,
    {
        At { node, file: self.file }
    }

    pub fn place(self) -> Place {
        Place { source: self.file.source.clone(), spot: self.node.spot.clone() }
    }

    pub fn report(self, message: impl Into<String>, help: impl Into<String>) {
        let written = match &self.node.kind {
            Kind::Text(text) if !text.contains('\n') => text.clone(),
            Kind::Scalar(value) => crate::text::json::text_of(value),
            _ => String::new(),
        };
        self.file.loader.report(Diagnostic::new(self.place(), message, help).underline(&written));
    }

    pub fn refuse<T>(self, message: impl Into<String>, help: impl Into<String>) -> Option<T> {
        self.report(message, help);
        None
    }

    pub fn refuse_at<T>(self, needle: &str, message: String, help: impl Into<String>) -> Option<T> {
        self.file.loader.report(Diagnostic::new(self.place(), message, help).underline(needle));
        None
    }

    /// The node's text with its variables looked up.
    pub fn parts(self, secrets: Secrets) -> Option<Vec<Part>> {
        match &self.node.kind {
            Kind::Text(text) => match variables::parse(text) {
                Ok(written) => self.look_up(&written, secrets),
                Err(rest) => self.refuse_at(
                    rest,
                    "this variable is malformed".into(),
                    "write ${NAME} or ${NAME:-default}, or $${ for the characters themselves",
                ),
            },
            Kind::Scalar(value) if !value.is_null() => Some(vec![Part::Text(value.to_string())]),
            Kind::Scalar(_) => self.refuse("a value is missing", "write one, or remove this"),
            Kind::List(_) => self.refuse(
                "expected one value, found a list",
                "remove the list, or quote text that starts with `[`",
            ),
            Kind::Map(_) => self.refuse(
                "expected one value, found a map",
                "put text that holds `: ` or starts with `{` in quotes",
            ),
        }
    }

    fn look_up(self, written: &[Written<'_>], secrets: Secrets) -> Option<Vec<Part>> {
        let looked_up: Vec<_> = (written.iter())
            .map(|part| match part {
                Written::Text("") => Some(Vec::new()),
                Written::IfSet { name, then } if self.is_set(name) => {
                    self.variable(name, None, Secrets::Allowed)?;
                    self.look_up(then, secrets)
                }
                Written::IfSet { .. } => Some(Vec::new()),
                Written::Text(text) => Some(vec![Part::Text((*text).to_owned())]),
                Written::Variable { name, default } => {
                    self.variable(name, default.as_deref(), secrets)
                }
            })
            .collect();
        Some(looked_up.into_iter().collect::<Option<Vec<_>>>()?.concat())
    }

    fn variable(
        self,
        name: &str,
        default: Option<&[Written<'_>]>,
        secrets: Secrets,
    ) -> Option<Vec<Part>> {
        let loader = self.file.loader;
        let environment = loader.sources.environment;
        let (value, needle) = (environment.get(name), format!("${{{name}"));
        let is_secret = loader.used.borrow().rules.covers(name);
        if is_secret && secrets == Secrets::Allowed {
            if self.is_set(name) || (environment.recorded_secrets.is_some() && default.is_none()) {
                loader.used.borrow_mut().secrets.insert(name.to_owned());
                return Some(vec![Part::Secret(name.to_owned())]);
            }
        } else if is_secret && !value.is_some_and(SecretRules::is_placeholder) {
            let help = "a secret can only go in `api_key`, `headers`, `env` or an `http` tool; if \
                        this is no secret, list it under `secrets.exclude`";
            return self.refuse_at(
                &needle,
                format!("`{name}` is a secret, and would be recorded"),
                help,
            );
        } else if let Some(value) = value {
            loader.used.borrow_mut().variables.insert(name.to_owned(), value.to_owned());
            if loader.in_server.get() {
                loader.used.borrow_mut().server_variables.insert(name.to_owned());
            }
            let value =
                if name == "WORKFLOW_DIR" { self.file.folder_from(value) } else { value.into() };
            return Some(vec![Part::Data(value)]);
        }
        match default {
            Some(default) => self.look_up(default, secrets),
            None => {
                let help =
                    format!("set it in the environment or in .env, or write ${{{name}:-default}}");
                let mut mistake = Diagnostic::new(
                    self.place(),
                    format!("the variable `{name}` is not set"),
                    help,
                )
                .underline(&needle);
                mistake.depends_on_machine = true;
                loader.report(mistake);
                None
            }
        }
    }

    /// The node's own text, with a stand-in for each variable.
    pub fn parts_without_variables(self) -> Option<Vec<Part>> {
        let part = |written| {
            if let Written::Text(text) = written {
                Part::Text(text.into())
            } else {
                Part::Data("0".into())
            }
        };
        Some(variables::parse(self.node.as_text()?).ok()?.into_iter().map(part).collect())
    }

    fn is_set(self, name: &str) -> bool {
        let loader = self.file.loader;
        let environment = loader.sources.environment;
        let is_new_key = || {
            loader.in_server.get()
                && loader.used.borrow().rules.covers(name)
                && environment.set_now.contains(name)
        };
        environment.get(name).is_some()
            || environment.recorded_secrets.as_ref().is_some_and(|set| set.contains(name))
            || is_new_key()
    }

    /// Null, or only a `${X:-}` that came to nothing: as if the key were not there.
    pub fn is_left_out(self) -> bool {
        fn empty(written: &[Written<'_>], is_set: &dyn Fn(&str) -> bool) -> bool {
            written.iter().all(|part| match part {
                Written::Text(text) => text.is_empty(),
                Written::IfSet { name, .. } => !is_set(name),
                Written::Variable { name, default } => {
                    !is_set(name) && default.as_ref().is_some_and(|default| empty(default, is_set))
                }
            })
        }
        let is_set = |name: &str| self.is_set(name);
        let written =
            self.node.as_text().filter(|text| text.starts_with("${")).map(variables::parse);
        self.node.is_null() || written.is_some_and(|w| w.is_ok_and(|w| empty(&w, &is_set)))
    }

    pub fn sealed(self) -> Option<Sealed> {
        let piece = |part| match part {
            Part::Text(text) | Part::Data(text) => Piece::Text(text),
            Part::Secret(name) => Piece::Secret(name),
        };
        Some(Sealed(self.parts(Secrets::Allowed)?.into_iter().map(piece).collect()))
    }

    pub fn text(self) -> Option<String> {
        let text = |(Part::Text(text) | Part::Data(text) | Part::Secret(text))| text;
        Some(self.parts(Secrets::Refused)?.into_iter().map(text).collect())
    }

    /// Reads text with `parse`, naming `expected` if it fails.
    pub fn parsed<T>(self, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let text = self.text()?;
        parse(text.trim()).or_else(|| {
            self.refuse(format!("`{text}` does not fit here"), format!("write {expected}"))
        })
    }

    pub fn flag(self) -> Option<bool> {
        self.parsed("true or false (or 1, yes, on, 0, no, off)", parse_flag)
    }

    pub fn count(self) -> Option<u64> {
        self.parsed("a whole number, 0 or more", |text| text.replace('_', "").parse().ok())
    }

    pub fn positive(self) -> Option<u64> {
        self.parsed("a whole number, 1 or more", |text| {
            text.replace('_', "").parse().ok().filter(|n| *n > 0)
        })
    }

    pub fn duration(self) -> Option<Duration> {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        self.parsed("a duration such as 30s or 5m", |text| {
            let duration = Duration::try_from(text.parse::<jiff::SignedDuration>().ok()?).ok()?;
            (!duration.is_zero()).then_some(duration.min(YEAR))
        })
    }

    pub fn choice<T: Copy>(self, options: &[(&str, T)]) -> Option<T> {
        let names: Vec<&str> = options.iter().map(|(name, _)| *name).collect();
        let name = self.name_among("value", &names)?;
        options.iter().find(|(option, _)| *option == name).map(|(_, value)| *value)
    }

    pub fn name_among(self, what: &str, known: &[&str]) -> Option<String> {
        let name = self.text()?;
        if !known.contains(&name.as_str()) {
            self.file.loader.report(Diagnostic::unknown(self.place(), what, &name, known));
            return None;
        }
        Some(name)
    }

    /// Any JSON value. Where no key gives a type, a variable or a `--set` that reads as a number
    /// or a boolean is one.
    pub fn json(self) -> Option<Value> {
        match &self.node.kind {
            Kind::Scalar(value) => Some(value.clone()),
            Kind::List(_) => Some(self.list(At::json).into()),
            Kind::Map(_) => Some(self.all_entries(|_, at| at.json()).into_iter().collect()),
            Kind::Text(_) => {
                let text = self.text()?;
                Some(literal_in(&text).filter(|_| self.is_untyped()).unwrap_or(text.into()))
            }
        }
    }

    /// Whether the value came from outside the file, where quotes cannot say that it is text.
    pub fn is_untyped(self) -> bool {
        let is_variable = |text: &str| text.starts_with("${") && text.ends_with('}');
        self.node.as_text().is_some_and(is_variable) || matches!(self.node.spot, Spot::Override(_))
    }
}

pub(super) fn parse_flag(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// The number or boolean that `text` spells exactly.
pub(super) fn literal_in(text: &str) -> Option<Value> {
    let value =
        text.parse::<Value>().ok().filter(|value| value.is_number() || value.is_boolean())?;
    let spelling = value.to_string();
    (spelling == text).then_some(value)
}
