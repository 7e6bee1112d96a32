//! The definitions in source code, found by their first lines and by indentation. That needs no
//! parser, so it serves most languages and code that does not compile.

use std::ops::Range;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

/// A function, or a value at the top of a file.
#[derive(Debug, PartialEq)]
pub(crate) struct Definition {
    pub name: String,
    /// Counted from 0.
    pub lines: Range<usize>,
    pub is_test: bool,
}

static HEADS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"^\s*(?:[a-z()]+\s+)*?(?:def|fn|fun|func|function\*?|sub)\s+(?:\([^)]*\)\s*|self\.)?(\w+)",
        // As in C and Java, and a method in JavaScript.
        r"^\s*(?:[\w<>\[\],*&:]+\s+)*[*&]?(?:\w+::)?(\w+)\s*\([^()]*\)[\w\s,:<>\[\]]*\{\s*$",
        r"^(?:(?:export|pub|const|let|var|static|final)\s+)*(?:exports\.)?(\w+)\s*(?::[^=]+)?=[^=]",
    ]
    .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

const KEYWORDS: [&str; 8] =
    ["catch", "for", "foreach", "function", "if", "match", "switch", "while"];

/// In order. One inside another is part of it.
pub(crate) fn definitions(lines: &[&str]) -> Vec<Definition> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < lines.len() {
        let Some(name) = name_in(lines, start) else {
            start += 1;
            continue;
        };
        let mut marks = lines[..start].iter().rev().map(|line| line.trim().to_lowercase());
        let is_marked = marks
            .by_ref()
            .take_while(|line| line.starts_with(['#', '@', '[']) && !line.starts_with("# "))
            .any(|line| line.contains("test"));
        let is_test = is_marked || name.to_lowercase().starts_with("test");
        let end = end_of(lines, start);
        found.push(Definition { name, lines: start..end, is_test });
        start = end;
    }
    found
}

/// The code of each definition by its name, without its indentation. If `text` has fenced blocks, as
/// a model's reply does, only those are read.
pub(crate) fn definitions_by_name(text: &str) -> IndexMap<String, String> {
    let blocks = text.split("```").skip(usize::from(text.contains("```"))).step_by(2);
    let lines: Vec<_> = blocks.flat_map(str::lines).collect();
    let found = definitions(&lines).into_iter();
    found.map(|found| (found.name, dedented(&lines[found.lines]).1)).collect()
}

/// The indentation that the lines share, and the lines without it.
pub(crate) fn dedented<'l>(lines: &[&'l str]) -> (&'l str, String) {
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    let indent = filled.map(|line| indentation(line)).min_by_key(|it| it.len()).unwrap_or_default();
    let lines = lines.iter().map(|line| line.strip_prefix(indent).unwrap_or(line));
    (indent, Vec::from_iter(lines).join("\n"))
}

/// Each word that could be a name, with whether it is called.
pub(crate) fn names_in(text: &str) -> impl Iterator<Item = (&str, bool)> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[A-Za-z_][A-Za-z0-9_]*").expect("the pattern is valid"));
    NAME.find_iter(text).map(|name| (name.as_str(), text[name.end()..].starts_with('(')))
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn name_in(lines: &[&str], start: usize) -> Option<String> {
    let head = match lines.get(start + 1) {
        Some(next) if next.trim() == "{" => format!("{} {{", lines[start]),
        _ => lines[start].to_owned(),
    };
    let name = HEADS.iter().find_map(|pattern| pattern.captures(&head))?[1].to_owned();
    (!KEYWORDS.contains(&name.as_str())).then_some(name)
}

fn end_of(lines: &[&str], start: usize) -> usize {
    let (depth, mut end) = (indentation(lines[start]).len(), start + 1);
    for (at, line) in lines.iter().enumerate().skip(start + 1) {
        let (own_depth, text) = (indentation(line).len(), line.trim());
        if text.is_empty() {
            continue;
        }
        let goes_on = text.starts_with([')', '{', '}', ']']) || matches!(text, "end" | "where");
        if own_depth < depth || (own_depth == depth && !goes_on) {
            break;
        }
        end = at + 1;
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_a_reply_only_the_last_form_of_each_definition_is_kept() {
        let reply = "the function f is:\n```py\ndef f(): 1\n```\nBetter:\n```\nclass A:\n  def f():\n    2\nf()\n```";
        assert_eq!(
            Vec::from_iter(definitions_by_name(reply)),
            [("f".into(), "def f():\n  2".into())]
        );
    }

    #[test]
    fn definitions_are_found_in_common_languages() {
        for (code, name, lines, is_test) in [
            (
                "class A:\n  def f(\n    x,\n  ):\n    def g(): 1\n\n    g()\n\nA()",
                "f",
                1..7,
                false,
            ),
            ("use a;\npub(crate) async fn f<T>(x: T) {\n    x\n}\n", "f", 1..4, false),
            ("#[test]\nfn adds() {\n}", "adds", 1..3, true),
            ("func (c *Cart) Sum() int {\n\treturn 1\n}", "Sum", 0..3, false),
            ("class A {\n  static int f(int x) throws E {\n    1;\n  }\n}", "f", 1..4, false),
            ("int *f(void)\n{\n  return 0;\n}", "f", 0..4, false),
            ("if (a) {\n}\nexport const f = (x) => {\n  x\n};", "f", 2..5, false),
            ("def self.f\n  1\nend", "f", 0..3, false),
            ("RATE: float = 0.2\nprint(RATE == 1)", "RATE", 0..1, false),
        ] {
            let found = definitions(&Vec::from_iter(code.lines()));
            assert_eq!(found, [Definition { name: name.into(), lines, is_test }], "{code}");
        }
    }
}
