//! What differs between two texts.

use similar::TextDiff;

/// Each line after `-`, `+` or a space.
pub(crate) fn diff(old: &str, new: &str) -> String {
    let (old, new) =
        (format!("{}\n", old.trim_end_matches('\n')), format!("{}\n", new.trim_end_matches('\n')));
    let diff = TextDiff::from_lines(&old, &new).unified_diff().to_string();
    diff.trim_end().to_owned()
}
