//! Replacing one place in a file, and no other.

use crate::text::cut_middle;

/// The new text, and the line of the change. The file keeps its kind of line ends.
pub(super) fn edited(text: &str, old: &str, new: &str) -> Result<(String, usize), String> {
    if old.is_empty() || old == new {
        return Err(
            "nothing was changed; `old` is the text to replace, and `new` must differ".into()
        );
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let respelt = |part: &str| part.replace("\r\n", "\n").replace('\n', ending);
    let (old, new) = (if text.contains(old) { old.to_owned() } else { respelt(old) }, respelt(new));
    let line_at = |at: usize| text[..at].matches('\n').count() + 1;
    match (text.find(&old), text.rfind(&old)) {
        (Some(first), Some(last)) if first == last => {
            Ok((text.replacen(&old, &new, 1), line_at(first)))
        }
        (Some(first), Some(last)) => Err(format!(
            "nothing was changed, because `old` is in more than one place, from line {} to line \
             {}; add the lines around it",
            line_at(first),
            line_at(last)
        )),
        _ => {
            let (line, nearest) = nearest(text, &old);
            Err(format!(
                "nothing was changed, because `old` is not in it. The nearest text, at line {line}, is:\n{}",
                cut_middle(&nearest, 2000)
            ))
        }
    }
}

/// As many lines as `old` has, around the one that is most like its longest.
fn nearest(text: &str, old: &str) -> (usize, String) {
    let head = |line: &str| line.trim().chars().take(200).collect::<String>();
    let longest = old.lines().map(head).enumerate().max_by_key(|(_, line)| line.len());
    let (offset, wanted) = longest.unwrap_or_default();
    let likeness = text.lines().map(|line| strsim::sorensen_dice(&head(line), &wanted));
    let best = likeness.enumerate().min_by(|a, b| b.1.total_cmp(&a.1));
    let start = best.map_or(0, |(position, _)| position.saturating_sub(offset));
    let lines: Vec<_> = text.lines().skip(start).take(old.lines().count()).collect();
    (start + 1, lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_one_place_changes() {
        let edit = edited("\u{feff}a\r\nb\r\nc\r\n", "b\nc", "x\ny");
        assert_eq!(edit, Ok(("\u{feff}a\r\nx\r\ny\r\n".into(), 2)));
        assert!(edited("aaa", "aa", "b").unwrap_err().contains("more than one place"));
    }
}
