//! Text that is raised, lowered or struck, written so that it cannot join its neighbours. Readers write
//! no other emphasis and no escapes, which would only keep words from being found and quoted.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A reader puts one of these on each side of such text. No document has these characters.
pub(super) const RAISED: char = '\u{fdd0}';
pub(super) const LOWERED: char = '\u{fdd1}';
pub(super) const STRUCK: char = '\u{fdd2}';

static MARKED: LazyLock<Regex> = LazyLock::new(|| {
    let each = [RAISED, LOWERED, STRUCK].map(|mark| format!("{mark}([^{mark}]*){mark}"));
    Regex::new(&each.join("|")).expect("the pattern is valid")
});

/// `text` with its marks spelt out, so that 10⁶ is `10^6` and a struck 30 is `~~30~~`.
pub(super) fn with_shifts(text: &str) -> String {
    if !text.contains([RAISED, LOWERED, STRUCK]) {
        return text.to_owned();
    }
    let join = |text: String, mark: char| {
        text.replace(&format!("{mark}{mark}"), "").replace(&format!("{STRUCK} {STRUCK}"), " ")
    };
    let text = [RAISED, LOWERED, STRUCK].into_iter().fold(text.to_owned(), join);
    let spelt = MARKED.replace_all(&text, |found: &Captures<'_>| {
        let (whole, [inner]) = found.extract();
        let place = found.get_match().range();
        let (before, after) = (&text[..place.start], &text[place.end..]);
        let inner = with_shifts(inner);
        match (whole.chars().next(), inner.trim()) {
            (_, "") => inner,
            (Some(STRUCK), core) => inner.replacen(core, &format!("~~{core}~~"), 1),
            (Some(RAISED), core) => inner.replacen(core, &raised(core, before, after), 1),
            // H2O is known as that, but 10 with a lowered 2 is not 102.
            (_, core) if before.ends_with(char::is_numeric) => format!("_{core}"),
            _ => inner,
        }
    });
    spelt.replace([RAISED, LOWERED, STRUCK], "")
}

fn raised(text: &str, before: &str, after: &str) -> String {
    let is_ordinal = ["st", "nd", "rd", "th", "er", "re", "e", "ème", "o", "a"].contains(&text);
    let is_one_term = text.trim_start_matches(['-', '−', '+']).chars().all(char::is_alphanumeric);
    if after.starts_with('⁄') || after.starts_with(&format!("/{LOWERED}")) {
        format!("{}{text}", if before.ends_with(char::is_numeric) { " " } else { "" })
    } else if (is_ordinal && before.ends_with(char::is_numeric))
        || !text.contains(char::is_alphanumeric)
        || text.starts_with('[')
    {
        text.into()
    } else if is_one_term || (text.starts_with('(') && text.ends_with(')')) {
        format!("^{text}")
    } else {
        format!("^({text})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shifted_and_struck_text_cannot_join_its_neighbours() {
        for (marked, spelt) in [
            ("10↑-↑↑3↑ m↑2↑", "10^-3 m^2"),
            ("2↑n+1↑", "2^(n+1)"),
            ("1↑st↑ Acme↑®↑", "1st Acme®"),
            ("H↓2↓O, 101↓2↓", "H2O, 101_2"),
            ("3↑1↑⁄↓4↓ inch", "3 1⁄4 inch"),
            ("in ×30× ×days ×60", "in ~~30 days~~ 60"),
        ] {
            let marks = |c| match c {
                '↑' => RAISED,
                '↓' => LOWERED,
                '×' => STRUCK,
                other => other,
            };
            assert_eq!(with_shifts(&marked.chars().map(marks).collect::<String>()), spelt);
        }
    }
}
