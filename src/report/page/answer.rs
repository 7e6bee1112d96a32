//! An answer as HTML. A model wrote it, so nothing in it may run or be fetched, and no character of
//! a formula or a file's name may be taken for Markdown.

use std::ops::Range;

use minijinja::HtmlEscape;
use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html,
};
use serde::de::IgnoredAny;

use super::provenance::PlacedClaim;
use crate::host::ClaimStatus;

const CODE_BLOCK: Tag<'_> = Tag::CodeBlock(CodeBlockKind::Indented);

/// JSON is shown as it is, and anything else as Markdown.
pub(super) fn to_html(answer: &str, claims: &[PlacedClaim<'_>]) -> String {
    let parsed = &with_letters_beside_bold(answer);
    let mut writer = AnswerWriter { answer, parsed, claims, ..AnswerWriter::default() };
    let markdown = (!is_json(answer)).then(|| Parser::new_ext(parsed, Options::ENABLE_TABLES));
    // Markdown would drop a line such as `[1]: note`.
    match markdown.filter(|parser| parser.reference_definitions().iter().next().is_none()) {
        Some(parser) => {
            parser.into_offset_iter().for_each(|(event, range)| writer.event(event, range))
        }
        None => {
            writer.events.push(Event::Start(CODE_BLOCK));
            writer.text(parsed, 0..answer.len());
            writer.events.push(Event::End(TagEnd::CodeBlock));
        }
    }
    let mut page = String::new();
    html::push_html(&mut page, writer.events.into_iter());
    page
}

/// Markdown wants a space after `**24℃**` or `**「浅草」**`, and Japanese has none. So it is given a
/// copy in which such a sign is a letter of the same length.
fn with_letters_beside_bold(answer: &str) -> String {
    const LETTER: char = 'あ';
    let stand_in = |(at, c): (usize, char)| {
        let is_sign =
            c.len_utf8() == LETTER.len_utf8() && !c.is_alphanumeric() && !c.is_whitespace();
        let is_beside =
            || answer[..at].ends_with("**") || answer[at + c.len_utf8()..].starts_with("**");
        if is_sign && is_beside() { LETTER } else { c }
    };
    answer.char_indices().map(stand_in).collect()
}

/// One value, or one on each line.
fn is_json(text: &str) -> bool {
    text.starts_with(['{', '['])
        && serde_json::Deserializer::from_str(text)
            .into_iter::<IgnoredAny>()
            .all(|value| value.is_ok())
}

/// Whether the marks at both ends of `range` are meant as emphasis. They are not in `a*2*3`,
/// `COUNT(*) + SUM(*)` or `__init__.py`.
fn is_emphasis(answer: &str, range: &Range<usize>) -> bool {
    let marked = &answer[range.clone()];
    let is_code = |c: char| c.is_ascii_alphanumeric() || "/\\=^_".contains(c);
    marked.starts_with('*')
        && !marked.trim_start_matches('*').starts_with([')', ']', ',', '.', '/'])
        && !answer[..range.start].ends_with(|c| is_code(c) || ").".contains(c))
        && !answer[range.end..].starts_with(is_code)
}

#[derive(Default)]
struct AnswerWriter<'a> {
    answer: &'a str,
    /// What the parser was given. Each of its places is the same in the answer.
    parsed: &'a str,
    claims: &'a [PlacedClaim<'a>],
    events: Vec<Event<'a>>,
    /// For each link or image around the present text, whether it became a link.
    open_links: Vec<bool>,
    /// Where the last text ended.
    written_to: usize,
}

impl<'a> AnswerWriter<'a> {
    fn event(&mut self, event: Event<'a>, range: Range<usize>) {
        match event {
            Event::Text(text) => self.prose(&text, range),
            Event::Html(text) | Event::InlineHtml(text) => self.text(&text, range),
            Event::Code(code) => {
                self.markup("<code>");
                self.text(&code, range);
                self.markup("</code>");
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => {
                self.emphasis(event, &range, 1)
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => {
                self.emphasis(event, &range, 2)
            }
            // The page's own headings stand above the answer's.
            Event::Start(Tag::Heading { .. }) => self.markup("<h3>"),
            Event::End(TagEnd::Heading(_)) => {
                self.events.push(Event::End(TagEnd::Heading(HeadingLevel::H3)))
            }
            Event::Start(Tag::Table(_)) => {
                self.markup(r#"<div class="wide" tabindex="0">"#);
                self.events.push(event);
            }
            Event::End(TagEnd::Table) => {
                self.events.push(event);
                self.markup("</div>");
            }
            Event::Start(Tag::HtmlBlock | Tag::CodeBlock(_)) => {
                self.events.push(Event::Start(CODE_BLOCK))
            }
            Event::End(TagEnd::HtmlBlock) => self.events.push(Event::End(TagEnd::CodeBlock)),
            // An image becomes a link to itself.
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                self.open_link(link_type, &dest_url, &range);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => self.close_link(&range),
            Event::SoftBreak => self.events.push(Event::HardBreak),
            layout => self.events.push(layout),
        }
    }

    fn emphasis(&mut self, event: Event<'a>, range: &Range<usize>, marks: usize) {
        if is_emphasis(self.answer, range) {
            self.events.push(event);
        } else {
            self.plain(&self.answer[range.start..range.start + marks]);
        }
    }

    fn open_link(&mut self, link_type: LinkType, url: &str, range: &Range<usize>) {
        let url = if link_type == LinkType::Email { format!("mailto:{url}") } else { url.into() };
        let is_safe =
            ["https://", "http://", "mailto:"].iter().any(|scheme| url.starts_with(scheme));
        let is_kept = is_safe && !self.is_in_link();
        if is_kept {
            self.markup(format!(
                r#"<a href="{0}" title="{0}" rel="noreferrer">"#,
                HtmlEscape(&url)
            ));
        } else {
            let marks = if self.answer[range.clone()].starts_with('!') { 2 } else { 1 };
            self.written_to = range.start + marks;
            self.plain(&self.answer[range.start..self.written_to]);
        }
        self.open_links.push(is_kept);
    }

    /// What is no link stays as it was written, as `handlers[0](event)` must.
    fn close_link(&mut self, range: &Range<usize>) {
        if self.open_links.pop() == Some(true) {
            return self.markup("</a>");
        }
        let rest = &self.answer[self.written_to.min(range.end)..range.end];
        self.plain(rest.trim_start_matches('*'));
        self.written_to = range.end;
    }

    fn is_in_link(&self) -> bool {
        self.open_links.contains(&true)
    }

    /// Keeps what Markdown would decode: the backslash of `\d+\.`, and an entity such as `&amp;`.
    fn prose(&mut self, text: &str, range: Range<usize>) {
        if self.written_to < range.start && self.answer[..range.start].ends_with('\\') {
            self.plain("\\");
        }
        let written = &self.parsed[range.clone()];
        self.text(if written.starts_with('&') { written } else { text }, range);
    }

    /// Writes `text`, which was read from `range` of the answer, with its claims linked or marked.
    fn text(&mut self, text: &str, range: Range<usize>) {
        self.written_to = range.end;
        let Some(offset) = self.parsed[range.clone()].find(text) else { return self.plain(text) };
        let mut at = range.start + offset;
        let end = at + text.len();
        let first = self.claims.partition_point(|placed| placed.mention.range.end <= at);
        let claims = self.claims[first..].iter();
        for placed in claims.take_while(|placed| placed.mention.range.start < end) {
            let place = &placed.mention.range;
            let (start, stop) = (place.start.max(at), place.end.clamp(at, end));
            self.plain(&self.answer[at..start]);
            self.claim(&self.answer[start..stop], placed);
            at = stop;
        }
        self.plain(&self.answer[at..end]);
    }

    fn claim(&mut self, text: &str, placed: &PlacedClaim<'_>) {
        let escaped = HtmlEscape(text);
        self.markup(match (placed.claim.status, placed.source) {
            (ClaimStatus::Unsupported, _) => {
                format!(r#"<mark class="bad" title="no source has this">{escaped}</mark>"#)
            }
            (ClaimStatus::OwnKnowledge, _) => {
                format!(r#"<mark class="doubtful" title="not checked">{escaped}</mark>"#)
            }
            (_, Some(source)) if !self.is_in_link() => {
                let (anchor, name) = (&source.anchor, HtmlEscape(source.name));
                format!(r##"<a class="claim" href="#{anchor}" title="from {name}">{escaped}</a>"##)
            }
            _ => escaped.to_string(),
        });
    }

    fn plain(&mut self, text: &str) {
        self.events.push(Event::Text(text.to_owned().into()));
    }

    fn markup(&mut self, html: impl Into<String>) {
        self.events.push(Event::InlineHtml(html.into().into()));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn code_keeps_each_character() {
        for code in [
            "SUM(total*2*3)",
            "2**3**2",
            "COUNT(*) or SUM(*)",
            "__init__.py and __main__",
            "_private_ names",
            "src/**/*.rs and lib/**/*.js",
            "a.*b.*c",
            r"\d+\.\d+ in C:\_data\\x",
            "handlers[0](event)",
        ] {
            assert_eq!(to_html(code, &[]), format!("<p>{code}</p>\n"));
        }
        assert_eq!(to_html("a &amp; b", &[]), "<p>a &amp;amp; b</p>\n");
        assert!(to_html("See [1].\n\n[1]: notes", &[]).contains("[1]: notes"));
    }

    #[test]
    fn emphasis_is_still_emphasis() {
        assert_eq!(
            to_html("**Total:** *40* (最高**24℃**です)", &[]),
            "<p><strong>Total:</strong> <em>40</em> (最高<strong>24℃</strong>です)</p>\n"
        );
        assert_eq!(to_html("天気は**晴れ**です", &[]), "<p>天気は<strong>晴れ</strong>です</p>\n");
    }

    proptest! {
        #![proptest_config(crate::seeded::seeded())]
        #[test]
        fn no_answer_brings_its_own_tag(answer in r"([*_`!\[\]()<>\\&;|#\n :-]|東|℃|script|img|https://a){0,40}") {
            let html = to_html(&answer, &[]);
            prop_assert!(!html.contains("<script") && !html.contains("<img"), "{html}");
        }
    }
}
