//! An answer as HTML. A model wrote it, so nothing in it may run or be fetched.

use std::ops::Range;

use minijinja::HtmlEscape;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd, html};
use serde::de::IgnoredAny;

use super::provenance::{Provenance, Support};

const CODE_BLOCK: Tag<'_> = Tag::CodeBlock(CodeBlockKind::Indented);

/// JSON is shown as it is, and anything else as Markdown.
pub(super) fn to_html(answer: &str, provenance: &Provenance) -> String {
    let mut writer = AnswerWriter {
        answer,
        places: provenance.trace(answer),
        events: Vec::new(),
        open_links: Vec::new(),
    };
    if is_json(answer) {
        writer.events.push(Event::Start(CODE_BLOCK));
        writer.text(answer, 0..answer.len());
        writer.events.push(Event::End(TagEnd::CodeBlock));
    } else {
        for (event, range) in Parser::new_ext(answer, Options::ENABLE_TABLES).into_offset_iter() {
            writer.event(event, range);
        }
    }
    let mut page = String::new();
    html::push_html(&mut page, writer.events.into_iter());
    page
}

/// One value, or one on each line.
fn is_json(text: &str) -> bool {
    text.starts_with(['{', '['])
        && serde_json::Deserializer::from_str(text)
            .into_iter::<IgnoredAny>()
            .all(|value| value.is_ok())
}

struct AnswerWriter<'a> {
    answer: &'a str,
    places: Vec<(Range<usize>, Support<'a>)>,
    events: Vec<Event<'a>>,
    /// For each link or image around the present text, whether it became a link.
    open_links: Vec<bool>,
}

impl<'a> AnswerWriter<'a> {
    fn event(&mut self, event: Event<'a>, range: Range<usize>) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.text(&text, range)
            }
            Event::Code(code) => {
                self.markup("<code>".into());
                self.text(&code, range);
                self.markup("</code>".into());
            }
            Event::Start(Tag::HtmlBlock | Tag::CodeBlock(_)) => {
                self.events.push(Event::Start(CODE_BLOCK))
            }
            Event::End(TagEnd::HtmlBlock) => self.events.push(Event::End(TagEnd::CodeBlock)),
            // An image becomes a link to itself.
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                self.open_link(link_type, &dest_url);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if self.open_links.pop() == Some(true) {
                    self.markup("</a>".into());
                }
            }
            Event::SoftBreak => self.events.push(Event::HardBreak),
            layout => self.events.push(layout),
        }
    }

    fn open_link(&mut self, link_type: LinkType, url: &str) {
        let url = if link_type == LinkType::Email { format!("mailto:{url}") } else { url.into() };
        let is_safe =
            ["https://", "http://", "mailto:"].iter().any(|scheme| url.starts_with(scheme));
        let is_kept = is_safe && !self.is_in_link();
        if is_kept {
            self.markup(format!(
                r#"<a href="{0}" title="{0}" rel="noreferrer">"#,
                HtmlEscape(&url)
            ));
        }
        self.open_links.push(is_kept);
    }

    fn is_in_link(&self) -> bool {
        self.open_links.contains(&true)
    }

    /// Writes `text`, which was read from `range` of the answer, with its values linked or marked.
    fn text(&mut self, text: &str, range: Range<usize>) {
        // An entity such as `&amp;` does not stand in the answer as it reads.
        let Some(offset) = self.answer[range.clone()].find(text) else { return self.plain(text) };
        let mut at = range.start + offset;
        let end = at + text.len();
        let first = self.places.partition_point(|(place, _)| place.end <= at);
        let last = self.places.partition_point(|(place, _)| place.start < end);
        for position in first..last {
            let (place, support) = self.places[position].clone();
            let (start, stop) = (place.start.max(at), place.end.clamp(at, end));
            self.plain(&self.answer[at..start]);
            self.value(&self.answer[start..stop], support);
            at = stop;
        }
        self.plain(&self.answer[at..end]);
    }

    fn value(&mut self, text: &str, support: Support<'_>) {
        let escaped = HtmlEscape(text);
        match support {
            Support::Missing => {
                self.markup(format!(r#"<mark title="no source gave this">{escaped}</mark>"#))
            }
            Support::From(_) if self.is_in_link() => self.plain(text),
            Support::From(result) => {
                let (anchor, tool) = (&result.anchor, HtmlEscape(&result.tool));
                self.markup(format!(
                    r##"<a class="given" href="#{anchor}" title="from {tool}">{escaped}</a>"##
                ));
            }
        }
    }

    fn plain(&mut self, text: &str) {
        self.events.push(Event::Text(text.to_owned().into()));
    }

    fn markup(&mut self, html: String) {
        self.events.push(Event::InlineHtml(html.into()));
    }
}
