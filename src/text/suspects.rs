//! From the output of a command that failed to the code that may be at fault.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::Regex;
use serde::Serialize;

use super::code::{Definition, dedented, definitions, names_in};
use super::cut_middle;

const MOST_SUSPECTS: usize = 3;
/// Of a longer definition, only so many lines around the place are given.
const MOST_LINES: usize = 60;
/// In bytes. Such a file is shown whole, for its imports and its comments.
const SHORT_FILE: usize = 1500;
const LONGEST_GIST: usize = 500;

pub(crate) struct CodeFile<'f> {
    path: &'f str,
    text: &'f str,
    lines: Vec<&'f str>,
    definitions: Vec<Definition>,
    /// It is never a suspect, and leads to the code that it uses.
    is_test: bool,
}

#[derive(Serialize)]
pub(crate) struct Suspect {
    path: String,
    /// Counted from 1.
    line: usize,
    name: String,
    /// As the file has it.
    text: String,
    /// The same, with `indent` taken off each line.
    code: String,
    indent: String,
    /// All of a short file, or else `code`.
    context: String,
}

/// A file by its position, and lines of it.
type Place = (usize, Range<usize>);

impl<'f> CodeFile<'f> {
    pub fn new(path: &'f str, text: &'f str, is_test: bool) -> Self {
        let lines: Vec<_> = text.lines().collect();
        Self { path, text, definitions: definitions(&lines), lines, is_test }
    }

    fn definition_at(&self, line: usize) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.lines.contains(&line))
    }

    fn is_test_at(&self, line: usize) -> bool {
        self.is_test || self.definition_at(line).is_some_and(|definition| definition.is_test)
    }

    /// The definition that has `line`, or else what lies between two.
    fn lines_around(&self, line: usize) -> Range<usize> {
        let all = || self.definitions.iter().map(|definition| definition.lines.clone());
        let whole = all().find(|lines| lines.contains(&line)).unwrap_or_else(|| {
            let start = all().rfind(|lines| lines.end <= line).map_or(0, |lines| lines.end);
            let end = all().find(|lines| lines.start > line).map(|lines| lines.start);
            start..end.unwrap_or(self.lines.len())
        });
        let start = line.saturating_sub(MOST_LINES / 2).min(whole.end.saturating_sub(MOST_LINES));
        let start = start.max(whole.start);
        start..whole.end.min(start + MOST_LINES)
    }

    /// The lines that `trace` names, as in `src/a.rs:7:5` or `"/app/a.py", line 7`.
    fn lines_in(&self, trace: &str) -> Vec<usize> {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"^(?:"?,? line |: line |[:(])(\d+)"#).expect("the pattern is valid")
        });
        let number = |rest: &str| NUMBER.captures(rest)?[1].parse::<usize>().ok()?.checked_sub(1);
        let numbers = self.mentions_in(trace).filter_map(number);
        numbers.filter(|line| *line < self.lines.len()).collect()
    }

    /// What follows each mention. A trace may start the path further up or further down.
    fn mentions_in<'t>(&self, trace: &'t str) -> impl Iterator<Item = &'t str> {
        let name = self.path.rsplit('/').next().unwrap_or(self.path);
        trace.match_indices(name).filter_map(move |(at, _)| {
            let (before, after) = trace.split_at(at + name.len());
            let is_in_path = |c: char| c.is_alphanumeric() || "/._-".contains(c);
            let written =
                before[before.trim_end_matches(is_in_path).len()..].trim_start_matches("./");
            let ends_with = |long: &str, short: &str| {
                long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            };
            let is_same = ends_with(written, self.path) || ends_with(self.path, written);
            (is_same && !after.starts_with(char::is_alphanumeric)).then_some(after)
        })
    }

    fn suspect(&self, lines: Range<usize>) -> Option<Suspect> {
        let is_filled = |at: &usize| !self.lines[*at].trim().is_empty();
        let (first, last) = (lines.clone().find(is_filled)?, lines.rev().find(is_filled)?);
        let own = &self.lines[first..=last];
        let (indent, code) = dedented(own);
        Some(Suspect {
            path: self.path.into(),
            line: first + 1,
            name: self.definition_at(first).map_or(self.path, |found| &found.name).into(),
            text: own.join("\n"),
            context: if self.text.len() <= SHORT_FILE { self.text.trim() } else { &code }.into(),
            code,
            indent: indent.into(),
        })
    }
}

/// The likeliest first: the lines that the trace names, the functions that it or its tests call,
/// and then what those use.
pub(crate) fn suspects(trace: &str, files: &[CodeFile<'_>]) -> Vec<Suspect> {
    let trace = &trace.replace('\\', "/");
    let mut search = Search::new(files);
    let mut framed = IndexMap::<Place, usize>::new();
    for (at, file) in files.iter().enumerate() {
        for line in file.lines_in(trace) {
            *framed.entry((at, file.lines_around(line))).or_default() += 1;
        }
    }
    framed.sort_by(|_, one, _, other| other.cmp(one));
    let (tests, code): (Vec<_>, Vec<_>) =
        framed.into_keys().partition(|(at, lines)| files[*at].is_test_at(lines.start));
    search.found.extend(code);
    search.add(names_in(trace).filter_map(|(name, is_called)| is_called.then_some(name)));
    search.add_used_in(&tests);

    // A test that hangs, or that prints only a verdict, leaves no more than the command.
    let whole = |is_wanted: &dyn Fn(&CodeFile<'_>) -> bool| -> Vec<Place> {
        let wanted = files.iter().enumerate().filter(|(_, file)| is_wanted(file));
        wanted.map(|(at, file)| (at, 0..file.lines.len())).collect()
    };
    let is_named = |file: &CodeFile<'_>| file.mentions_in(trace).next().is_some();
    if search.found.is_empty() {
        search.add_used_in(&whole(&|file| file.is_test && is_named(file)));
        let is_small = |file: &CodeFile<'_>| {
            file.lines.len() <= MOST_LINES && !file.definitions.iter().any(|found| found.is_test)
        };
        search.found.extend(whole(&|file| !file.is_test && is_small(file) && is_named(file)));
    }
    if search.found.is_empty() {
        search.add_used_in(&whole(&|file| file.is_test));
    }
    for _ in 1..MOST_SUSPECTS {
        search.add_used_in(&Vec::from_iter(search.found.iter().take(MOST_SUSPECTS).cloned()));
    }
    let suspects = search.found.into_iter().filter_map(|(at, lines)| files[at].suspect(lines));
    suspects.take(MOST_SUSPECTS).collect()
}

/// The lines of a long trace that say what went wrong.
pub(crate) fn gist(trace: &str) -> String {
    static TELLING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)^E\s|error|exception|assert|expected|actual|received|panicked|^(left|right):",
        )
        .expect("the pattern is valid")
    });
    // pytest quotes the test, which a small model then takes for the code to mend.
    let is_quoted = |line: &str| ["@", "def ", ">"].iter().any(|start| line.starts_with(start));
    let lines = trace.lines().map(str::trim);
    let telling = lines.filter(|line| TELLING.is_match(line) && !is_quoted(line));
    let telling: IndexSet<_> = telling.map(|line| cut_middle(line, 160)).collect();
    if trace.len() <= LONGEST_GIST || telling.is_empty() {
        return cut_middle(trace.trim(), 2 * LONGEST_GIST);
    }
    let mut length = 0;
    let first = telling.into_iter().take_while(|line| {
        length += line.len();
        length <= LONGEST_GIST
    });
    Vec::from_iter(first).join("\n")
}

struct Search<'s> {
    files: &'s [CodeFile<'s>],
    /// Each definition that may be changed.
    by_name: HashMap<&'s str, Vec<Place>>,
    found: IndexSet<Place>,
}

impl<'s> Search<'s> {
    fn new(files: &'s [CodeFile<'s>]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (at, file) in files.iter().enumerate().filter(|(_, file)| !file.is_test) {
            for Definition { name, lines, .. } in file.definitions.iter().filter(|it| !it.is_test) {
                by_name
                    .entry(name.as_str())
                    .or_default()
                    .push((at, file.lines_around(lines.start)));
            }
        }
        Self { files, by_name, found: IndexSet::new() }
    }

    /// A name with many definitions, such as `new`, says least, so it comes last.
    fn add<'n>(&mut self, names: impl Iterator<Item = &'n str>) {
        let names: IndexSet<_> = names.collect();
        let mut known: Vec<_> = names.iter().filter_map(|name| self.by_name.get(*name)).collect();
        known.sort_by_key(|places| places.len());
        self.found.extend(known.into_iter().flatten().cloned());
    }

    /// The functions that they call, and the constants that they read.
    fn add_used_in(&mut self, places: &[Place]) {
        let files = self.files;
        let lines = places.iter().flat_map(|(at, lines)| &files[*at].lines[lines.clone()]);
        let used = lines.flat_map(|line| names_in(line));
        let is_constant = |name: &str| name.len() > 1 && !name.contains(char::is_lowercase);
        self.add(used.filter(|(name, is_called)| *is_called || is_constant(name)).map(|it| it.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trace_leads_to_the_code_and_never_to_a_test() {
        let stats = "RATE = 2\n\ndef half(n):\n    return n // RATE\n\ndef median(xs):\n    \
                     return xs[half(len(xs))]\n\ndef mean(xs):\n    return 0\n";
        let checks =
            "def test_a():\n    assert median([3, 1]) == 2\n\ndef test_b():\n    mean([])\n";
        let rust = "fn add() {\n}\n#[test]\nfn adds() {\n    add();\n}\n";
        let files = [
            CodeFile::new("app/stats.py", stats, false),
            CodeFile::new("check.py", checks, true),
            CodeFile::new("src/lib.rs", rust, false),
        ];
        for (trace, names) in [
            ("File \"/home/é/app/stats.py\", line 10, in mean", &["mean"][..]),
            (r"at C:\work\app\stats.py:4:1", &["half", "RATE"]),
            ("check.py:2: AssertionError", &["median", "half", "RATE"]),
            ("E  where 0 = mean([])\n/usr/lib/stats.py:4", &["mean"]),
            ("panicked at src/lib.rs:5:5", &["add"]),
            ("python3 check.py\nit did not finish", &["median", "mean", "half"]),
        ] {
            let found = suspects(trace, &files).into_iter().map(|suspect| suspect.name);
            assert_eq!(Vec::from_iter(found), names, "{trace}");
        }
    }

    #[test]
    fn of_a_long_function_only_the_lines_around_the_place_are_given() {
        let text = format!("def f():\n{}", "    step()\n".repeat(500));
        let [found] = &suspects("a.py:300", &[CodeFile::new("a.py", &text, false)])[..] else {
            panic!("not one suspect")
        };
        assert_eq!((found.line, found.code.lines().count(), &*found.indent), (270, 60, "    "));
    }
}
