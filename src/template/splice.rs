//! Putting a variable's value into a template so that it stays data, wherever it stands.

use std::fmt::Write;

use super::literal_in;

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Text,
    Raw,
    Comment,
    Tag,
    Quoted(char),
}

/// Appends `value` to `template` as a literal. `safe` keeps it from being encoded in a URL.
pub(crate) fn push_data(template: &mut String, value: &str) {
    let mut escaped = String::new();
    for c in value.chars() {
        if c.is_ascii() && !c.is_ascii_alphanumeric() {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    let literal = match position_after(template) {
        Position::Text if template.ends_with('{') => {
            template.pop();
            format!("{{{{ \"{{{escaped}\" | safe }}}}")
        }
        Position::Text => format!("{{{{ \"{escaped}\" | safe }}}}"),
        Position::Raw => format!("{{% endraw %}}{{{{ \"{escaped}\" }}}}{{% raw +%}}"),
        Position::Comment => String::new(),
        Position::Tag if literal_in(value).is_some() => value.to_owned(),
        Position::Tag => format!("\"{escaped}\""),
        Position::Quoted(_) => escaped,
    };
    template.push_str(&literal);
}

pub(crate) fn ends_in_text(template: &str) -> bool {
    position_after(template) == Position::Text
}

fn position_after(template: &str) -> Position {
    let (mut position, mut rest) = (Position::Text, template);
    while let Some(c) = rest.chars().next() {
        let starts = |marks: &[&str]| marks.iter().any(|mark| rest.starts_with(mark));
        let block = |name: &str| {
            let inside = rest.strip_prefix("{%")?.trim_start_matches(['-', '+', ' ']);
            inside.strip_prefix(name)?.trim_start_matches(['-', '+', ' ']).strip_prefix("%}")
        };
        (position, rest) = match position {
            Position::Text if block("raw").is_some() => (Position::Raw, &rest[2..]),
            Position::Text if starts(&["{{", "{%"]) => (Position::Tag, &rest[2..]),
            Position::Text if starts(&["{#"]) => (Position::Comment, &rest[2..]),
            Position::Raw if block("endraw").is_some() => (Position::Tag, &rest[2..]),
            Position::Comment if starts(&["#}"]) => (Position::Text, &rest[2..]),
            Position::Tag if starts(&["}}", "%}"]) => (Position::Text, &rest[2..]),
            Position::Tag if matches!(c, '"' | '\'') => (Position::Quoted(c), &rest[1..]),
            Position::Quoted(_) if starts(&["\\\\", "\\\"", "\\'"]) => (position, &rest[2..]),
            Position::Quoted(quote) if c == quote => (Position::Tag, &rest[1..]),
            _ => (position, &rest[c.len_utf8()..]),
        };
    }
    position
}

#[cfg(test)]
mod tests {
    use super::super::engine::ENGINE;
    use super::*;

    #[test]
    fn a_value_comes_out_as_it_went_in() {
        let value = "\n{{ 7*7 }} \"' }} {% endraw %} \\ 東京";
        for (before, after) in
            [("", ""), ("{{ ", " }}"), ("{{ '", "' }}"), ("{% raw %}", "{% endraw %}")]
        {
            let mut template = before.to_owned();
            push_data(&mut template, value);
            assert_eq!(ENGINE.render_str(&(template + after), ()).unwrap(), value, "{before}");
        }
    }
}
