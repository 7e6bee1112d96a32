//! Numbers as they are written, and whether a `Number` keeps them.

use serde_json::Number;

/// JSON's numbers, and `+5`, `.5` and `5.` too. Leading zeros mark a code, which is no number.
pub(super) fn parse(written: &str) -> Option<Number> {
    let (sign, digits) = match written.strip_prefix('-') {
        Some(digits) => ("-", digits),
        None => ("", written.strip_prefix('+').unwrap_or(written)),
    };
    if digits == "." || digits.starts_with('-') {
        return None;
    }
    let zero = |is_left_out: bool| if is_left_out { "0" } else { "" };
    let (before, after) = (zero(digits.starts_with('.')), zero(digits.ends_with('.')));
    format!("{sign}{before}{digits}{after}").parse().ok()
}

pub(super) fn is_exact(written: &str, read: &Number) -> bool {
    !is_huge_integer(written, read)
        && significant_digits(written) == significant_digits(&read.to_string())
}

/// An integer that needs a float would be passed on as `1e21`.
pub(super) fn is_huge_integer(written: &str, read: &Number) -> bool {
    read.is_f64() && written != "-0" && !written.contains(['.', 'e', 'E'])
}

fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    let digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
    digits.trim_matches('0').to_owned()
}
