//! A model that copies a list may change an item on the way: "carrot, cherry, kale" for "carrot,
//! chard, kale". A plain word is no claim, except among the lines of a result.

use std::collections::BTreeSet;

use super::{Basis, Claim};
use crate::flow::run::{Source, Sources};
use crate::text::names;
use crate::text::terms::stems;
use crate::text::values::Mention;
use crate::text::words::AND_SO_ON;

/// Fewer may be lines of a result by chance.
const FEWEST_COPIED: usize = 3;
/// In words. A longer part is prose.
const LONGEST_ITEM: usize = 2;

pub(super) fn add_invented(sources: &Sources, text: &str, claims: &mut Vec<Claim>) {
    for items in lists_in(text).filter(|items| items.len() > FEWEST_COPIED) {
        let written: BTreeSet<_> = items.iter().map(|item| names::letters(item)).collect();
        let is_copied = |source: &&Source| {
            let copied = source.lines().map(names::letters).filter(|line| written.contains(line));
            copied.collect::<BTreeSet<_>>().len() >= FEWEST_COPIED.max(items.len() * 2 / 3)
        };
        let Some(source) = sources.results().find(is_copied) else { continue };
        // Beside a whole copy, any other words are a heading or a remark.
        if source.lines().map(names::letters).all(|it| it.is_empty() || written.contains(&it)) {
            continue;
        }
        let known: BTreeSet<_> = source.lines().chain([AND_SO_ON]).flat_map(stems).collect();
        for item in items.into_iter().filter(|item| item.split(' ').count() <= LONGEST_ITEM) {
            let start = item.as_ptr().addr() - text.as_ptr().addr();
            let (range, words) = (start..start + item.len(), stems(item));
            let mention = Mention::word(text, range.clone());
            let is_new = !words.is_empty() && words.iter().all(|word| !known.contains(word));
            let is_claimed = claims.iter().any(|it| range.contains(&it.mention.range.start));
            if is_new && !is_claimed && !sources.support(&mention) {
                claims.push(Claim { mention, sentence: range, basis: Basis::Unsupported });
            }
        }
    }
}

/// What stands between commas, or on lines of its own.
fn lists_in(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let is_numbering = |c: char| c.is_ascii_digit() || !c.is_alphanumeric();
    text.split("\n\n").flat_map(|part| part.split([':', '：'])).map(move |list| {
        let has_bullets =
            list.lines().any(|line| line.starts_with(is_numbering) && !line.starts_with(' '));
        let lines = list.lines().filter(|line| !has_bullets || line.starts_with(is_numbering));
        let parts =
            lines.flat_map(|it| it.split([',', ';', '、'])).flat_map(|it| it.split(" and "));
        let items =
            parts.filter_map(|part| part.trim_start_matches(is_numbering).split(". ").next());
        let items = items.map(|item| item.trim_end_matches(|c: char| !c.is_alphanumeric()));
        items.filter(|item| !item.is_empty()).collect()
    })
}
