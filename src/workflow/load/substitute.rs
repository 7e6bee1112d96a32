//! Looking up the variables in a node's text.

use super::SecretRules;
use super::cursor::NodeCursor;
use super::variables::{self, Fragment};
use crate::workflow::yaml::{Diagnostic, NodeKind};

/// Whether a place may refer to a secret.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Secrets {
    Allowed,
    Refused,
}

/// A stretch of a node's text, with its variables looked up.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Segment {
    /// The author's own text, which may be a template.
    Text(String),
    /// A variable's value, which never is.
    Data(String),
    /// A secret's name.
    Secret(String),
}

impl Segment {
    pub fn written(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

pub(super) fn segments(at: NodeCursor<'_>, secrets: Secrets) -> Option<Vec<Segment>> {
    match &at.node.kind {
        NodeKind::Text(text) => match variables::parse(text) {
            Ok(fragments) => look_up(at, &fragments, secrets),
            Err(rest) => {
                let help =
                    "write ${NAME} or ${NAME:-default}, or $${ for the characters themselves";
                let mistake = Diagnostic::new(at.place(), "this variable is malformed", help);
                at.file.loader.report(mistake.underline(rest));
                None
            }
        },
        NodeKind::Number { written, .. } => Some(vec![Segment::Text(written.clone())]),
        NodeKind::Scalar(value) if !value.is_null() => Some(vec![Segment::Text(value.to_string())]),
        NodeKind::Scalar(_) => at.refuse("a value is missing", "write one, or remove this"),
        NodeKind::List(_) => at.refuse(
            "expected one value, found a list",
            "remove the list, or quote text that starts with `[`",
        ),
        NodeKind::Map(_) => at.refuse(
            "expected one value, found a map",
            "put text that holds `: ` or starts with `{` in quotes",
        ),
    }
}

/// The node's own text, with a placeholder for each variable.
pub(super) fn segments_without_variables(at: NodeCursor<'_>) -> Option<Vec<Segment>> {
    let segment = |fragment| match fragment {
        Fragment::Text(text) => Segment::Text(text.into()),
        Fragment::Variable { .. } | Fragment::IfSet { .. } => Segment::Data("0".into()),
    };
    Some(variables::parse(at.node.as_text()?).ok()?.into_iter().map(segment).collect())
}

/// Null, or only a `${X:-}` that came to nothing: as if the key were not there.
pub(super) fn is_left_out(at: NodeCursor<'_>) -> bool {
    match at.node.as_text() {
        Some(text) if text.starts_with("${") => {
            variables::parse(text).is_ok_and(|fragments| come_to_nothing(at, &fragments))
        }
        _ => at.node.is_null(),
    }
}

fn come_to_nothing(at: NodeCursor<'_>, fragments: &[Fragment<'_>]) -> bool {
    fragments.iter().all(|fragment| match fragment {
        Fragment::Text(text) => text.is_empty(),
        Fragment::IfSet { name, .. } => !is_set(at, name),
        Fragment::Variable { name, default } => {
            !is_set(at, name)
                && default.as_ref().is_some_and(|default| come_to_nothing(at, default))
        }
    })
}

fn look_up(
    at: NodeCursor<'_>,
    fragments: &[Fragment<'_>],
    secrets: Secrets,
) -> Option<Vec<Segment>> {
    // Collected whole, so that every variable in error is reported.
    let looked_up: Vec<_> = (fragments.iter())
        .map(|fragment| match fragment {
            Fragment::Text("") => Some(Vec::new()),
            Fragment::Text(text) => Some(vec![Segment::Text((*text).to_owned())]),
            Fragment::IfSet { name, then } if is_set(at, name) => {
                variable(at, name, None, Secrets::Allowed)?;
                look_up(at, then, secrets)
            }
            Fragment::IfSet { .. } => Some(Vec::new()),
            Fragment::Variable { name, default } => variable(at, name, default.as_deref(), secrets),
        })
        .collect();
    Some(looked_up.into_iter().collect::<Option<Vec<_>>>()?.concat())
}

fn variable(
    at: NodeCursor<'_>,
    name: &str,
    default: Option<&[Fragment<'_>]>,
    secrets: Secrets,
) -> Option<Vec<Segment>> {
    let loader = at.file.loader;
    let environment = loader.sources.environment;
    let value = environment.get(name);
    let mistake = |message: String, help: &str| {
        Diagnostic::new(at.place(), message, help).underline(&format!("${{{name}"))
    };
    let is_secret = loader.used.borrow().rules.covers(name);
    let is_credential = is_credential(at, name);
    if (is_secret || is_credential) && secrets == Secrets::Allowed {
        if is_set(at, name) || (environment.recorded_secrets.is_some() && default.is_none()) {
            loader.used.borrow_mut().secrets.insert(name.to_owned());
            return Some(vec![Segment::Secret(name.to_owned())]);
        }
    } else if is_secret && !value.is_some_and(SecretRules::is_placeholder) {
        let help = "a secret can only go in `api_key`, `headers`, `env` or an `http` tool; if \
                    this is no secret, list it under `secrets.exclude`";
        loader.report(mistake(format!("`{name}` is a secret, and would be recorded"), help));
        return None;
    } else if let Some(value) = value {
        if is_credential && !at.describes_server && environment.recorded_secrets.is_none() {
            let message = format!("`{name}` seems to hold a credential, and the journal would too");
            let help = "pass it through `env` or `headers`; if it is no secret, list it under \
                        `secrets.exclude`";
            loader.report(mistake(message, help));
            return None;
        }
        let mut used = loader.used.borrow_mut();
        used.variables.insert(name.to_owned(), value.to_owned());
        if at.describes_server {
            used.server_variables.insert(name.to_owned());
        }
        let value = if name == "WORKFLOW_DIR" { at.file.folder_from(value) } else { value.into() };
        return Some(vec![Segment::Data(value)]);
    }
    if let Some(default) = default {
        return look_up(at, default, secrets);
    }
    let help = format!("set it in the environment or in .env, or write ${{{name}:-default}}");
    let mut unset = mistake(format!("the variable `{name}` is not set"), &help);
    unset.depends_on_machine = true;
    loader.report(unset);
    None
}

/// What a journal held as a plain variable stays one, so that its requests stay the same.
fn is_credential(at: NodeCursor<'_>, name: &str) -> bool {
    let loader = at.file.loader;
    let (environment, used) = (loader.sources.environment, loader.used.borrow());
    let value = environment.get(name);
    let is_inferred = || used.rules.is_credential(name, value);
    used.written_secrets.contains_key(name)
        || match &environment.recorded_secrets {
            Some(recorded) => recorded.contains(name) || (value.is_none() && is_inferred()),
            None => is_inferred(),
        }
}

fn is_set(at: NodeCursor<'_>, name: &str) -> bool {
    let loader = at.file.loader;
    let environment = loader.sources.environment;
    let was_recorded = environment.recorded_secrets.as_ref().is_some_and(|set| set.contains(name));
    let is_new_key = at.describes_server
        && environment.set_now.contains(&*crate::text::names::variable(name))
        && loader.used.borrow().rules.covers(name);
    let is_written = loader.used.borrow().written_secrets.contains_key(name);
    environment.get(name).is_some() || was_recorded || is_new_key || is_written
}
