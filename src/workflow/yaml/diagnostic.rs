//! A mistake, its place and its cure, shown as rustc would show them.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::source::{Place, Spot};
use crate::template::{Origin, TemplateError};
use crate::text::names;

#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    place: Place,
    message: String,
    help: String,
    /// The text to underline, looked for from the place onward.
    needle: Option<String>,
    pub depends_on_machine: bool,
    /// Its line is known to hold a credential.
    has_credential: bool,
}

impl Diagnostic {
    pub fn new(place: Place, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            place,
            message: message.into(),
            help: help.into(),
            needle: None,
            depends_on_machine: false,
            has_credential: false,
        }
    }

    /// A name that is not among `known`.
    pub fn unknown(place: Place, what: &str, name: &str, known: &[&str]) -> Self {
        Self::new(place, format!("unknown {what} `{name}`"), hint(what, name, known))
            .underline(name)
    }

    pub fn in_template(place: Place, error: TemplateError) -> Self {
        Self::new(place, error.message, error.help).underline(&error.culprit)
    }

    pub fn hiding_credential(self) -> Self {
        Self { has_credential: true, ..self }
    }

    pub fn underline(self, needle: &str) -> Self {
        Self { needle: Some(needle.to_owned()).filter(|text| !text.is_empty()), ..self }
    }

    fn span(&self) -> Range<usize> {
        let (text, start) = (&self.place.source.text, self.place.offset());
        let found = self.needle.as_ref().and_then(|needle| {
            let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            let mut hits = text[start..].match_indices(needle).map(|(at, _)| start + at);
            let at =
                hits.find(|at| !(needle.starts_with(is_word) && text[..*at].ends_with(is_word)))?;
            Some(at..at + needle.lines().next()?.len())
        });
        let rest_of_line = text[start..].lines().next().unwrap_or_default().trim_end();
        found.unwrap_or(start..start + rest_of_line.len())
    }
}

impl Origin for Place {
    fn show(&self, error: TemplateError) -> String {
        Diagnostic::in_template(self.clone(), error).to_string()
    }
}

/// What to write instead of an unknown name.
pub(crate) fn hint(what: &str, name: &str, known: &[&str]) -> String {
    let is_invisible = |c: &char| {
        (c.is_whitespace() && *c != ' ')
            || c.is_control()
            || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
    };
    match (name.chars().find(is_invisible), names::nearest(name, known)) {
        (Some('\u{3000}'), _) => {
            "it holds a full-width space (U+3000); type an ordinary one".into()
        }
        (Some(c), _) => {
            format!("it holds the invisible character U+{:04X}; remove it", u32::from(c))
        }
        (None, Some(nearest)) => format!("did you mean `{nearest}`?"),
        (None, None) if known.is_empty() => format!("no {what} is declared; declare it first"),
        (None, None) => format!("use one of: {}", known.join(", ")),
    }
}

/// Hides what may be a key written into the file, keeping every byte's position.
fn without_keys(line: &str, has_credential: bool) -> String {
    const SIGNS: [&str; 5] = ["key", "token", "secret", "password", "authorization"];
    let lower = line.to_lowercase();
    if !has_credential && !SIGNS.iter().any(|sign| lower.contains(sign)) {
        return line.to_owned();
    }
    let in_key = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let is_key = |word: &&str| {
        let mixed =
            word.contains(|c: char| c.is_ascii_digit()) && word.contains(char::is_lowercase);
        word.len() >= 8 && (mixed || word.contains("sk-"))
    };
    let keys = line.split(|c| !in_key(c)).filter(is_key);
    keys.fold(line.to_owned(), |line, key| line.replace(key, &"*".repeat(key.len())))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { place, message, help, .. } = self;
        if let Spot::Override(key) = &place.spot {
            return write!(f, "error: {message}\n --> --set {key}\n  = help: {help}");
        }
        let (text, span) = (&place.source.text, self.span());
        let start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let line =
            without_keys(text[start..].lines().next().unwrap_or_default(), self.has_credential);
        let snippet = Snippet::source(format!("{line}\n"))
            .path(&place.source.name)
            .line_start(1 + text[..start].matches('\n').count())
            .annotation(AnnotationKind::Primary.span(span.start - start..span.end - start));
        let report = Group::with_title(Level::ERROR.primary_title(message))
            .element(snippet)
            .element(Level::HELP.message(help));
        f.write_str(&Renderer::plain().render(&[report]))
    }
}
