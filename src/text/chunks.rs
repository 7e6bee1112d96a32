//! Cutting a text into parts of a size, at the weakest joints that there are.

use std::ops::Range;

use super::passages::{paragraphs, sentence_ranges};

/// From the weakest joint to the strongest.
#[derive(Clone, Copy)]
enum Joint {
    Heading,
    Paragraph,
    Sentence,
    Line,
    Word,
    Letter,
}

const JOINTS: [Joint; 6] =
    [Joint::Heading, Joint::Paragraph, Joint::Sentence, Joint::Line, Joint::Word, Joint::Letter];

/// All of `text`, in parts that `measure` at most `size`, or one letter.
pub(crate) fn chunks(text: &str, size: usize, measure: fn(&str) -> usize) -> Vec<&str> {
    let mut packer = Packer { text, size, measure, parts: Vec::new(), filled: 0 };
    packer.add(0..text.len(), &JOINTS);
    packer.parts.into_iter().map(|part| text[part].trim()).filter(|part| !part.is_empty()).collect()
}

struct Packer<'t> {
    text: &'t str,
    size: usize,
    measure: fn(&str) -> usize,
    parts: Vec<Range<usize>>,
    /// The measure of the last part.
    filled: usize,
}

impl Packer<'_> {
    fn add(&mut self, range: Range<usize>, joints: &[Joint]) {
        let text = &self.text[range.clone()];
        let length = (self.measure)(text);
        match (self.parts.last_mut(), joints) {
            (Some(last), _) if self.filled + length <= self.size => {
                (last.end, self.filled) = (range.end, self.filled + length);
            }
            (_, [joint, stronger @ ..]) if length > self.size => {
                let cuts =
                    joint.starts(text).into_iter().filter(|start| *start > 0).chain([text.len()]);
                let mut start = range.start;
                for end in cuts.map(|cut| range.start + cut) {
                    self.add(std::mem::replace(&mut start, end)..end, stronger);
                }
            }
            _ => {
                self.parts.push(range);
                self.filled = length;
            }
        }
    }
}

impl Joint {
    fn starts(self, text: &str) -> Vec<usize> {
        let of = |ranges: Vec<Range<usize>>| ranges.into_iter().map(|range| range.start).collect();
        match self {
            Self::Heading => text.match_indices("\n#").map(|(at, _)| at + 1).collect(),
            Self::Paragraph => {
                // A heading stays with what it heads.
                let all = paragraphs(text);
                let is_heading = |at: &Range<usize>| {
                    text[at.clone()].starts_with('#') && text[at.clone()].lines().count() == 1
                };
                all.windows(2).filter(|two| !is_heading(&two[0])).map(|two| two[1].start).collect()
            }
            Self::Sentence => of(sentence_ranges(text)),
            Self::Line => text.match_indices('\n').map(|(at, _)| at + 1).collect(),
            Self::Word => text.match_indices(' ').map(|(at, _)| at + 1).collect(),
            Self::Letter => text.char_indices().map(|(at, _)| at).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded::seeded;

    #[test]
    fn a_section_that_fits_stays_whole() {
        let text = "# One\n\nFirst. Second.\n\n# Two\n\nThird.\n\nFourth is long. Fifth too.";
        let expected = ["# One\n\nFirst. Second.", "# Two\n\nThird.", "Fourth is long. Fifth too."];
        assert_eq!(chunks(text, 30, str::len), expected);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn chunks_lose_nothing_and_fit(text in "([a東]{0,40}[ .。#\n]{1,3}){0,20}", size in 3..200usize) {
            let parts = chunks(&text, size, str::len);
            let joined: String = parts.iter().flat_map(|part| part.split_whitespace()).collect();
            prop_assert_eq!(joined, text.split_whitespace().collect::<String>());
            prop_assert!(parts.iter().all(|part| part.len() <= size));
        }
    }
}
