//! The values and names of a text, each with the words that say what it is.

use super::{Mention, mentions};

/// A label is at most this many words.
const LONGEST: usize = 5;
const CLAUSE_ENDS: [&str; 8] = ["\n", "|", ". ", "; ", ", ", "。", "、", "\t"];

pub(crate) struct Labelled {
    /// The words before it in its clause or, if it starts its line, the short line above. Right after
    /// another value, it has that one's label.
    pub label: String,
    pub mention: Mention,
}

pub(crate) fn labelled(text: &str) -> Vec<Labelled> {
    let (mut since, mut previous) = (0, String::new());
    let label = |mention: Mention| {
        let before = &text[since.min(mention.range.start)..mention.range.start];
        let label = Some(label_in(before))
            .filter(|label| !label.is_empty() || before.contains('\n'))
            .unwrap_or_else(|| previous.clone());
        // A name may be part of the next value's label, as in "Invoice Date".
        if mention.kind == super::MentionKind::Value {
            (since, previous) = (mention.range.end, label.clone());
        }
        Labelled { label, mention }
    };
    mentions(text).into_iter().map(label).collect()
}

fn label_in(before: &str) -> String {
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(200))..];
    // What stands right before the value is no end of a clause: "No. 12", "Total | 12".
    let before = before.trim_end_matches(|c: char| !c.is_alphanumeric());
    let start = CLAUSE_ENDS.iter().filter_map(|end| Some(before.rfind(end)? + end.len())).max();
    let words: Vec<_> = before[start.unwrap_or(0)..].split_whitespace().collect();
    words[words.len().saturating_sub(LONGEST)..].join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_has_the_words_before_it_in_its_clause() {
        let text = "Thanks. Policy no. P-77 | Premium: 1.250,75 €\nRenewal date\n2027-03-01";
        let found: Vec<_> =
            labelled(text).into_iter().map(|it| (it.label, it.mention.text)).collect();
        let wanted =
            [("Policy no", "P-77"), ("Premium", "1.250,75 €"), ("Renewal date", "2027-03-01")];
        assert_eq!(found, wanted.map(|(label, value)| (label.to_owned(), value.to_owned())));
    }
}
