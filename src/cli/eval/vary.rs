//! `--vary PATH=A,B`.

use crate::host::Stop;
use crate::report::Variant;

const MAX_VARIANTS: usize = 256;

/// Every combination of the values. The first flag changes slowest, and all go over `settings`.
pub(super) fn variants(flags: &[String], settings: &[String]) -> Result<Vec<Variant>, Stop> {
    let (mut variants, mut paths) = (vec![Variant::default()], Vec::new());
    for flag in flags {
        let refuse = |why: &str| Err(Stop::Invalid(format!("--vary {flag}: {why}")));
        let Some((path, values)) = flag.split_once('=').filter(|(_, list)| !list.is_empty()) else {
            return refuse("write --vary path.to.key=A,B");
        };
        let Some(values) = split(values) else {
            return refuse("a bracket or a quote is not closed");
        };
        if paths.contains(&path) {
            return refuse("this key is already varied; list all its values in one flag");
        }
        let set = settings.iter().filter_map(|setting| setting.split('=').next());
        let lies_within =
            |earlier: &&str| earlier.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'));
        if let Some(inner) = paths.iter().copied().chain(set).find(lies_within) {
            return refuse(&format!(
                "this would overwrite `{inner}`; vary that key in a later flag"
            ));
        }
        if variants.len() * values.len() > MAX_VARIANTS {
            return refuse(&format!("that makes more than {MAX_VARIANTS} variants; vary less"));
        }
        if let Some(at) = (1..values.len()).find(|at| values[..*at].contains(&values[*at])) {
            return refuse(&format!("`{}` is listed twice", values[at]));
        }
        paths.push(path);
        let with_each = |Variant(chosen): Variant| {
            let with =
                move |value: &&str| [&chosen[..], &[(path.into(), (*value).into())]].concat();
            values.iter().map(with).map(Variant)
        };
        variants = variants.into_iter().flat_map(with_each).collect();
    }
    Ok(variants)
}

/// Splits at the commas outside brackets, so that a value may be YAML.
fn split(list: &str) -> Option<Vec<&str>> {
    let (mut values, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    let (mut quote, mut previous) = (None, ' ');
    for (at, c) in list.char_indices() {
        match (quote, c) {
            (Some(open), _) if c == open && previous != '\\' => quote = None,
            (Some(_), _) => {}
            // An apostrophe within a word opens nothing.
            (None, '"' | '\'') if depth > 0 && !previous.is_alphanumeric() => quote = Some(c),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            (None, ',') if depth == 0 => {
                values.push(list[start..at].trim());
                start = at + 1;
            }
            (None, _) => {}
        }
        previous = c;
    }
    values.push(list[start..].trim());
    (depth == 0).then_some(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_in_brackets_belongs_to_its_value() {
        assert_eq!(split("a, b,").unwrap(), ["a", "b", ""]);
        assert_eq!(split("small,[small, large]").unwrap(), ["small", "[small, large]"]);
        assert_eq!(split("{text: 'a}, b'},{text: don't}").unwrap().len(), 2);
        assert_eq!(split("[a,b"), None);
    }
}
