//! What a browser shows and the converter passes over, written into the page's text first.

use std::borrow::Cow;
use std::sync::LazyLock;

use anydoc::model::MarkerKind;
use regex::{Captures, Regex};

use crate::live::documents::readers::shifts::{LOWERED, RAISED, STRUCK};

static STYLED: LazyLock<Regex> = LazyLock::new(|| {
    let look = r"line-through|vertical-align:\s*(?:super|sub)";
    Regex::new(&format!(r"(?i)(<\w+\s[^<>]*style=[^<>]*({look})[^<>]*>)([^<]+)"))
        .expect("the pattern is valid")
});
static LIST_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)<(/?(?:ol|ul|li))(\s[^<>]*)?>").expect("the pattern is valid")
});
static NUMBERING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)\s(type|start|value|reversed)\b(?:\s*=\s*["']?(\w*))?"#)
        .expect("the pattern is valid")
});

/// The positions of its tags among all those of lists.
struct List {
    is_ordered: bool,
    opening: usize,
    items: Vec<usize>,
}

pub(super) fn with_styles_marked(source: &str) -> Cow<'_, str> {
    STYLED.replace_all(source, |found: &Captures<'_>| {
        let mark = match found[2].to_ascii_lowercase() {
            look if look.ends_with("super") => RAISED,
            look if look.ends_with("sub") => LOWERED,
            _ => STRUCK,
        };
        format!("{}{mark}{}{mark}", &found[1], &found[3])
    })
}

/// A list that does not count up in figures becomes one of bullets, each with its label.
pub(super) fn with_lists_labelled(source: &str) -> Cow<'_, str> {
    let tags: Vec<_> = LIST_TAG.captures_iter(source).collect();
    let setting = |tag: usize, name: &str| {
        let mut all = NUMBERING.captures_iter(tags[tag].get(2)?.as_str());
        let found = all.find(|found| found[1].eq_ignore_ascii_case(name))?;
        Some(found.get(2).map_or("", |value| value.as_str()))
    };
    let number = |tag, name| setting(tag, name).and_then(|value| value.parse::<u64>().ok());
    let (mut open, mut rewritten) = (Vec::<List>::new(), vec![None; tags.len()]);
    for (position, tag) in tags.iter().enumerate() {
        match &*tag[1].to_ascii_lowercase() {
            name @ ("ol" | "ul") => {
                open.push(List { is_ordered: name == "ol", opening: position, items: Vec::new() })
            }
            "li" => open.last_mut().into_iter().for_each(|list| list.items.push(position)),
            "/li" => {}
            _ => {
                let Some(List { is_ordered: true, opening, items }) = open.pop() else { continue };
                let (kind, is_reversed) =
                    (marker(setting(opening, "type")), setting(opening, "reversed").is_some());
                if kind == MarkerKind::Decimal
                    && !is_reversed
                    && items.iter().all(|item| number(*item, "value").is_none())
                {
                    continue;
                }
                let mut next = number(opening, "start").unwrap_or(if is_reversed {
                    items.len() as u64
                } else {
                    1
                });
                for item in items {
                    let own = number(item, "value").unwrap_or(next);
                    // An empty pair of marks keeps the converter from escaping the label.
                    rewritten[item] =
                        Some(format!("{}{RAISED}{RAISED}{} ", &tags[item][0], kind.label(own)));
                    next = if is_reversed { own.saturating_sub(1) } else { own.saturating_add(1) };
                }
                (rewritten[opening], rewritten[position]) =
                    (Some("<ul>".into()), Some("</ul>".into()));
            }
        }
    }
    let mut rewritten = rewritten.into_iter();
    LIST_TAG.replace_all(source, |tag: &Captures<'_>| {
        rewritten.next().flatten().unwrap_or_else(|| tag[0].into())
    })
}

fn marker(kind: Option<&str>) -> MarkerKind {
    match kind {
        Some("a") => MarkerKind::LowerAlpha,
        Some("A") => MarkerKind::UpperAlpha,
        Some("i") => MarkerKind::LowerRoman,
        Some("I") => MarkerKind::UpperRoman,
        _ => MarkerKind::Decimal,
    }
}
