//! The links of a page that has been turned into Markdown.

use std::sync::LazyLock;

use regex::Regex;
use url::{Position, Url};

use super::hosts::bare;
use super::words::ACTING_VERBS;

/// A page with more is an index of everything, and its first links are its menu.
const MOST_LINKS: usize = 200;

#[derive(Debug, PartialEq)]
pub(crate) struct Link {
    pub label: String,
    pub url: String,
}

impl Link {
    /// As "Unsubscribe" is.
    fn may_act(&self) -> bool {
        let verb = self.label.split(' ').next().unwrap_or_default().to_lowercase();
        ACTING_VERBS.contains(&verb.as_str())
    }

    /// Whether `url` is the same page, or a part of it.
    pub fn leads_to(&self, url: &str) -> bool {
        page_of(&self.url) == page_of(url)
    }
}

fn page_of(url: &str) -> &str {
    let page = url.split('#').next().unwrap_or_default();
    bare(page.strip_suffix("index.html").unwrap_or(page))
}

/// Those to the host of `address`, where the page is from. Pictures, and links that may act, are left out.
pub(crate) fn links_within_site(page: &str, address: &str) -> Vec<Link> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?<picture>!)?\[(?<label>[^\[\]\n]{1,100})\]\((?<url>https?://[^\s)]+)")
            .expect("the pattern is valid")
    });
    let site_of = |url: &str| {
        let url = Url::parse(&format!("http://{}", bare(url))).ok()?;
        Some(url[Position::BeforeHost..Position::AfterPort].trim_start_matches("www.").to_owned())
    };
    let site = site_of(address);
    let links = LINK.captures_iter(page).filter(|found| found.name("picture").is_none());
    links
        .map(|found| Link { label: found["label"].trim().into(), url: found["url"].into() })
        .filter(|link| site_of(&link.url) == site && !link.may_act())
        .take(MOST_LINKS)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sites_own_pages_are_linked() {
        let page = "![Logo](https://a.example/a.png) [Fees](https://www.a.example/fees \"All\") \
                    [Map](https://b.example/map) [Shop](http://a.example:81/) \
                    [Cancel my order](https://a.example/cancel)";
        let fees = Link { label: "Fees".into(), url: "https://www.a.example/fees".into() };
        assert!(fees.leads_to("www.a.example/fees/index.html#top"));
        assert!(!fees.leads_to("https://www.a.example/fees?page=2"));
        assert_eq!(links_within_site(page, "a.example"), [fees]);
    }
}
