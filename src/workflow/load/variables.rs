//! `${VAR}` and `${VAR:-default}`, and the `.env` file.

use std::collections::{BTreeMap, BTreeSet};

use dotenv::{EnvLoader, EnvSequence};

use crate::text::names;

/// The variables that a workflow is loaded with.
#[derive(Clone, Debug, Default)]
pub(crate) struct Environment {
    pub values: BTreeMap<String, String>,
    /// When loading from a journal, which has no secret values: the secrets that were set.
    pub recorded_secrets: Option<BTreeSet<String>>,
    /// When resuming: the names set on this machine, so that a key which was missing is used now.
    pub set_now: BTreeSet<String>,
    /// When resuming: the paths of the `--set` arguments that the journal does not hold yet.
    pub set_anew: BTreeSet<String>,
}

impl Environment {
    /// Empty means unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        // A journal has each name as the workflow wrote it, and a machine as its system does.
        let is_live = self.recorded_secrets.is_none();
        let on_machine = || self.values.get(&*names::variable(name)).filter(|_| is_live);
        self.values
            .get(name)
            .or_else(on_machine)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }
}

/// The error never quotes the line, which may hold a key.
pub(crate) fn parse_dotenv(text: &str) -> Result<BTreeMap<String, String>, String> {
    match EnvLoader::with_reader(text.as_bytes()).sequence(EnvSequence::InputOnly).load() {
        Ok(values) => Ok(values.into_iter().collect()),
        Err(dotenv::Error::Parse(error, _)) => {
            Err(format!(".env:{}: {}; write NAME=value", error.line(), error.kind()))
        }
        Err(other) => Err(format!(".env: {other}")),
    }
}

/// A string of the file, as it was written.
#[derive(Debug, PartialEq)]
pub(super) enum Fragment<'a> {
    Text(&'a str),
    Variable {
        name: &'a str,
        default: Option<Vec<Fragment<'a>>>,
    },
    /// `${NAME:+text}`: the text if the variable is set, else nothing.
    IfSet {
        name: &'a str,
        then: Vec<Fragment<'a>>,
    },
}

const MAX_NESTING: usize = 100;

/// The error holds the `${` that is malformed, with what follows it on its line.
pub(super) fn parse(text: &str) -> Result<Vec<Fragment<'_>>, &str> {
    parse_until(text, 0).map(|(written, _)| written)
}

/// Inside a default, stops at the `}` that closes it. Braces within a default must balance.
fn parse_until(text: &str, nesting: usize) -> Result<(Vec<Fragment<'_>>, &str), &str> {
    let (mut written, mut rest, mut braces) = (Vec::new(), text, 0);
    let mut from = 0;
    while let Some(at) = rest[from..].find(['$', '{', '}']).map(|at| from + at) {
        let (before, here) = rest.split_at(at);
        if let Some(after) = here.strip_prefix("$${") {
            written.extend([Fragment::Text(before), Fragment::Text("${")]);
            (rest, from, braces) = (after, 0, braces + 1);
        } else if here.starts_with("${") && !here.starts_with("${{") {
            let malformed = here.lines().next().unwrap_or(here);
            let (variable, after) = parse_variable(&here[2..], nesting).ok_or(malformed)?;
            written.extend([Fragment::Text(before), variable]);
            (rest, from) = (after, 0);
        } else if here.starts_with('}') && braces == 0 && nesting > 0 {
            written.push(Fragment::Text(before));
            return Ok((written, here));
        } else {
            braces += i32::from(here.starts_with('{')) - i32::from(here.starts_with('}'));
            from = at + 1;
        }
    }
    written.push(Fragment::Text(rest));
    Ok((written, ""))
}

fn parse_variable(text: &str, nesting: usize) -> Option<(Fragment<'_>, &str)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    let (name, rest) = text.split_at(end);
    if name.is_empty() || nesting > MAX_NESTING {
        return None;
    }
    if let Some(rest) = rest.strip_prefix(":+") {
        let (then, rest) = parse_until(rest, nesting + 1).ok()?;
        return Some((Fragment::IfSet { name, then }, rest.strip_prefix('}')?));
    }
    let (default, rest) = match rest.strip_prefix(":-") {
        Some(rest) => {
            parse_until(rest, nesting + 1).map(|(default, rest)| (Some(default), rest)).ok()?
        }
        None => (None, rest),
    };
    Some((Fragment::Variable { name, default }, rest.strip_prefix('}')?))
}

/// Every variable that `written` names, in defaults too.
pub(super) fn names_in<'a>(written: &[Fragment<'a>]) -> Vec<&'a str> {
    let of = |part: &Fragment<'a>| match part {
        Fragment::Text(_) => Vec::new(),
        Fragment::IfSet { then, .. } => names_in(then),
        Fragment::Variable { name, default } => {
            [vec![*name], default.as_deref().map(names_in).unwrap_or_default()].concat()
        }
    };
    written.iter().flat_map(of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults_nest_and_may_hold_a_template() {
        let written = parse("${A:-${B:-{{ x }}}} costs $5, ${{ price }} or $${C}").unwrap();
        assert_eq!(names_in(&written), ["A", "B"]);
        assert_eq!(written[2], Fragment::Text(" costs $5, ${{ price }} or "));
        assert_eq!(parse("a ${A:-b"), Err("${A:-b"));
        assert_eq!(parse("${A-b}"), Err("${A-b}"));
    }
}
