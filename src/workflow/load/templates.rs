//! Reading prose and conditions, and checking the names that they use.
//!
//! `sees` is what a place adds to the names that every template sees.

use std::sync::Arc;

use serde_json::Value;

use super::cursor::NodeCursor;
use super::fields::one_of;
use super::file::{self, YamlFile};
use super::keys::{Keys, ProseSourceKeys, ProseSourceKindKey};
use super::loader::Loader;
use super::numbers;
use super::scalars::text;
use super::substitute::{Secrets, Segment, segments, segments_without_variables};
use crate::template::{Template, is_global, parse_flag, splice};
use crate::workflow::yaml::{Diagnostic, NodeKind, Place, hint};

const EVERYWHERE: [&str; 7] = ["task", "history", "inputs", "state", "steps", "now", "random"];
pub(super) const TAG_OPENERS: [&str; 3] = ["{{", "{%", "{#"];

/// A template, inline or `{file: …}`, or the literal `{text: …}`.
pub(super) fn prose(at: NodeCursor<'_>, sees: &[&str]) -> Option<Template> {
    match &at.node.kind {
        NodeKind::Scalar(value) if !value.is_null() => Some(constant(at, value.clone())),
        NodeKind::Number { .. } => {
            let value = at.node.unusual_spelling().map_or_else(|| at.node.to_json(), Value::from);
            Some(constant(at, value))
        }
        NodeKind::Map(_) => match one_of(&ProseSourceKeys::read(at)?.kinds())? {
            (ProseSourceKindKey::File, at) => {
                let source = file::open(at)?;
                checked(at.file, &source.text, &Place::start_of(&source), sees)
            }
            (ProseSourceKindKey::Text, at) => Some(constant(at, text(at)?.into())),
        },
        _ => {
            // A variable in error has been reported, and must not hide the template's own mistakes.
            let segments =
                segments(at, Secrets::Refused).or_else(|| segments_without_variables(at))?;
            from_segments(at, &segments, sees)
        }
    }
}

/// Prose whose value other templates may compute with, so that a number stays one.
pub(super) fn typed_prose(at: NodeCursor<'_>, sees: &[&str]) -> Option<Template> {
    if matches!(at.node.kind, NodeKind::Number { .. }) {
        numbers::check_spelling(at, &Value::Null);
        return Some(constant(at, at.node.to_json()));
    }
    if let Some(literal) = at.node.get("text")
        && literal.as_text().is_some_and(|text| is_meant_as_template(at, text, sees))
    {
        return at.to(literal).refuse(
            "`{text: …}` is literal text, so this would be given with its braces",
            "write the template alone; for an object, write \"{{ {'text': …} }}\"; to keep the \
             braces, put them in `{% raw %}`",
        );
    }
    prose(at, sees)
}

/// Whether `text` reads a name that a template would see here.
fn is_meant_as_template(at: NodeCursor<'_>, text: &str, sees: &[&str]) -> bool {
    Template::compile(text, Arc::new(at.place())).is_ok_and(|template| {
        let mut names = sees.iter().chain(&at.file.outline.names).chain(&EVERYWHERE);
        names.any(|name| template.reads(name))
    })
}

pub(super) fn condition(at: NodeCursor<'_>, sees: &[&str]) -> Option<Template> {
    let template = prose(at, sees)?;
    let source = template.source();
    if template.is_constant() && parse_flag(source.trim()).is_none() {
        return at.refuse(
            "this condition is plain text, so it would always hold",
            format!("write \"{{{{ {} }}}}\"", source.trim()),
        );
    }
    Some(template)
}

pub(super) fn constant(at: NodeCursor<'_>, value: Value) -> Template {
    Template::constant(value, Arc::new(at.place()))
}

pub(super) fn from_segments(
    at: NodeCursor<'_>,
    segments: &[Segment],
    sees: &[&str],
) -> Option<Template> {
    let has_tag = |text: &str| TAG_OPENERS.iter().any(|tag| text.contains(tag));
    let is_template = segments.iter().filter_map(Segment::written).any(has_tag);
    let mut text = String::new();
    for segment in segments {
        match segment {
            Segment::Data(value) if is_template => splice::push_data(&mut text, value),
            Segment::Text(plain) | Segment::Data(plain) | Segment::Secret(plain) => {
                text.push_str(plain)
            }
        }
    }
    if is_template {
        checked(at.file, &text, &at.place(), sees)
    } else {
        Some(constant(at, text.into()))
    }
}

fn compile(loader: &Loader<'_>, text: &str, place: &Place) -> Option<Template> {
    let compiled = Template::compile(text, Arc::new(place.clone()));
    loader.ok_or_report(compiled.map_err(|error| Diagnostic::in_template(place.clone(), error)))
}

/// Compiles a template that the author wrote, and reports each name in it that is unknown.
fn checked(file: &YamlFile<'_>, text: &str, place: &Place, sees: &[&str]) -> Option<Template> {
    let template = compile(file.loader, text, place)?;
    let names: Vec<&str> =
        sees.iter().chain(&file.outline.names).chain(&EVERYWHERE).copied().collect();
    for path in template.paths() {
        let mut members = path.split('.');
        let (name, member) = (members.next().unwrap_or_default(), members.next());
        file.names_read.borrow_mut().insert(name.to_owned());
        let (what, used, known) = match (name, member) {
            _ if sees.contains(&name) || is_global(name) => continue,
            ("inputs", Some(input)) => ("input", input, file.declared("inputs")),
            ("state", Some(member)) => ("state", member, file.declared("state")),
            ("steps", Some(id)) => ("step", id, file.outline.ids.keys().copied().collect()),
            _ => ("name", name, names.clone()),
        };
        if !known.contains(&used) && !template.guards(path) {
            let message = format!("unknown {what} `{used}` in this template");
            let mistake = Diagnostic::new(place.clone(), message, hint(what, used, &known));
            file.loader.report(mistake.underline(if what == "name" { used } else { path }));
        }
    }
    Some(template)
}
