//! Matching the names that models and people write against the real ones.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

/// The length of a tool's name that every server takes.
const LONGEST: usize = 64;

/// `text` without case, width, spaces, `-` or `_`.
pub(crate) fn fold(text: &str) -> String {
    let matters = |c: &char| !c.is_whitespace() && !matches!(c, '-' | '_');
    if text.is_ascii() {
        return text.chars().filter(matters).map(|c| c.to_ascii_lowercase()).collect();
    }
    text.nfkc().flat_map(char::to_lowercase).filter(matters).collect()
}

/// Only the letters and digits of `text`, folded.
pub(crate) fn letters(text: &str) -> String {
    fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The words of a name or a label, in lower case and without a plural's `s`: `unitPrices` has two.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let singular = |word: &str| {
        let stem =
            word.strip_suffix('s').filter(|stem| stem.len() > 1 && !stem.ends_with(['s', 'u']));
        stem.unwrap_or(word).to_owned()
    };
    let spaced = spaced.to_lowercase();
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(singular)
        .collect()
}

/// `name` in the form that servers demand of a tool's name.
pub(crate) fn acceptable(name: &str) -> String {
    let kept = name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    if name.is_empty() { "unnamed".into() } else { kept.take(LONGEST).collect() }
}

/// The same for distinct names. Of those that become alike, each that had to change is numbered.
pub(crate) fn acceptable_and_distinct(names: &[String]) -> Vec<String> {
    let mut uses = BTreeMap::<String, usize>::new();
    for name in names {
        *uses.entry(acceptable(name)).or_default() += 1;
    }
    let mut number = 0;
    let distinct = |name: &String| {
        let plain = acceptable(name);
        if plain == *name || uses[&plain] == 1 {
            return plain;
        }
        loop {
            number += 1;
            let ending = format!("_{number}");
            let stem = plain[..plain.len().min(LONGEST - ending.len())].trim_end_matches('_');
            let numbered = format!("{stem}{ending}");
            if !uses.contains_key(&numbered) {
                return numbered;
            }
        }
    };
    names.iter().map(distinct).collect()
}

/// The name that `written` spells, whatever its case and punctuation.
pub(crate) fn same<'a>(written: &str, names: &[&'a str]) -> Option<&'a str> {
    let exact = names.iter().copied().find(|name| *name == written);
    let written = letters(written);
    exact.or_else(|| only(names, |name| !name.is_empty() && name == written))
}

/// The one name that `written` can mean: it spells it, holds it, starts it or has a slip in it.
pub(crate) fn closest<'a>(written: &str, names: &[&'a str]) -> Option<&'a str> {
    let folded = letters(written);
    let length = folded.chars().count();
    let slips = (length / 5).min(2);
    same(written, names)
        .or_else(|| only(names, |name| name.len() > 3 && folded.contains(name)))
        .or_else(|| only(names, |name| length > 3 && name.starts_with(&folded)))
        .or_else(|| {
            only(names, |name| length < 100 && strsim::osa_distance(name, &folded) <= slips)
        })
}

fn only<'a>(names: &[&'a str], fits: impl Fn(&str) -> bool) -> Option<&'a str> {
    let mut found = names.iter().filter(|name| fits(&letters(name)));
    match (found.next(), found.next()) {
        (Some(name), None) => Some(name),
        _ => None,
    }
}

/// The likeliest name, to offer a person as a hint.
pub(crate) fn nearest<'a>(written: &str, names: &[&'a str]) -> Option<&'a str> {
    let written: String = letters(written).chars().take(100).collect();
    (names.iter())
        .map(|name| (strsim::jaro(&written, &letters(name)), *name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// One spelling for all the names of an environment variable. Windows ignores their case.
pub(crate) fn variable(name: &str) -> std::borrow::Cow<'_, str> {
    if cfg!(windows) { name.to_uppercase().into() } else { name.into() }
}

/// A path as every system can read it.
pub(crate) fn with_slashes(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether it ends as the name of a common kind of file does.
pub(crate) fn has_an_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(name, ending)| {
        name.ends_with(char::is_alphanumeric) && super::words::EXTENSIONS.contains(&ending)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speaker_is_taken_only_when_one_name_fits() {
        let team = ["TimeAgent", "WeatherAgent", "Writer1", "Writer2"];
        for (written, meant) in [
            ("weather agent", Some("WeatherAgent")),
            ("**ＴｉｍｅAgent**", Some("TimeAgent")),
            ("the WeatherAgent (forecasts)", Some("WeatherAgent")),
            ("Weather", Some("WeatherAgent")),
            ("WaetherAgent", Some("WeatherAgent")),
            ("Writer", None),
            ("Writer3", None),
            ("TimeAgent or WeatherAgent", None),
            ("Agent", None),
            ("?", None),
        ] {
            assert_eq!(closest(written, &team), meant, "{written}");
        }
    }
}
