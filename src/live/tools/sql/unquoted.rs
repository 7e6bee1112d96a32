//! Column names that a query should have quoted. A model that writes its query inside JSON often
//! leaves their quotes out, or puts underscores for their spaces.

use std::cmp::Reverse;

use regex::{Captures, Regex};

use super::catalogue::Table;
use super::quoted;

/// Whatever is in quotes of any kind.
const QUOTED: &str = r#"'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]"#;

/// `sql`, with `Home team` or `Home_team` made that column's quoted name. It is only for a query
/// that SQLite refused, so no other reading is lost.
pub(super) fn with_quotes(sql: &str, tables: &[Table]) -> Option<String> {
    let mut spellings = spellings(tables);
    spellings.sort_by_key(|(spelling, _)| Reverse(spelling.len()));
    let escaped: Vec<_> = spellings.iter().map(|(spelling, _)| regex::escape(spelling)).collect();
    let any = escaped.join("|");
    let pattern = Regex::new(&format!(
        r"(?i){QUOTED}|\b(?:ORDER|GROUP)\s+BY\b|\b{{start-half}}(?:{any})\b{{end-half}}"
    ))
    .ok()?;
    let quote = |found: &Captures<'_>| {
        let meant = spellings.iter().find(|(spelling, _)| spelling.eq_ignore_ascii_case(&found[0]));
        meant.map_or_else(|| found[0].to_owned(), |(_, name)| quoted(name))
    };
    Some(pattern.replace_all(sql, quote).into_owned())
}

/// Each with the name that it stands for. One that could be another column is left out.
fn spellings(tables: &[Table]) -> Vec<(String, &str)> {
    let names = || tables.iter().flat_map(|table| &table.columns).map(|column| &*column.name);
    let underscored = |name: &str| {
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("_")
    };
    let mut spellings = Vec::new();
    for name in names().filter(|name| name.contains(char::is_alphabetic)) {
        let joined = underscored(name);
        if joined == name {
            let is_keyword = ["order", "group", "index", "table"]
                .iter()
                .any(|word| word.eq_ignore_ascii_case(name));
            spellings.extend(is_keyword.then_some((joined, name)));
            continue;
        }
        let is_alike =
            |other: &str| other != name && underscored(other).eq_ignore_ascii_case(&joined);
        if joined.contains('_') && !names().any(is_alike) {
            spellings.push((joined, name));
        }
        spellings.push((name.to_owned(), name));
    }
    spellings
}
