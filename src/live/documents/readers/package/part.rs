//! Amending one XML part, so that its text says what the page shows.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use roxmltree::{Document, Node};

use super::NEW_SLIDE;
use super::looks::{Styles, attribute, is_one_of};
use crate::live::documents::readers::symbols::SymbolFont;
use crate::live::documents::{NO_RESULT, Request};

const DRAWING: &str = "http://schemas.openxmlformats.org/drawingml/2006/main";
const OPEN_DOCUMENT: &str = "urn:oasis:names:tc:opendocument:xmlns";

const TALLEST_CELL: usize = 1000;

/// A sheet can be very long, and few have anything to amend.
static SHEET_SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    let formula_alone = r#"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>"#;
    Regex::new(&format!(r#"hidden="[1t]|rPr>|{formula_alone}"#)).expect("the pattern is valid")
});

#[derive(Default)]
pub(super) struct Amender {
    pub margins: Vec<String>,
    pub hidden_rows: usize,
    keeps_hidden_rows: bool,
    for_cells: bool,
    styles: Styles,
}

/// Which bytes to replace, and by what.
type Edit = (Range<usize>, String);

impl Amender {
    pub fn new(request: Request) -> Self {
        let keeps_hidden_rows = matches!(request, Request::Cells { with_hidden: true });
        Self {
            keeps_hidden_rows,
            for_cells: matches!(request, Request::Cells { .. }),
            ..Self::default()
        }
    }

    /// `None` if there is nothing to amend. A part that is no XML is left for the reader to judge.
    pub fn amended(&mut self, name: &str, xml: &str) -> Option<String> {
        if name.starts_with("xl/") && !SHEET_SIGNS.is_match(xml) {
            return None;
        }
        let (tree, mut amended, mut copied) = (Document::parse(xml).ok()?, String::new(), 0);
        for node in tree.descendants() {
            if node.range().start >= copied
                && let Some((range, text)) = self.edit(node)
            {
                amended.extend([&xml[copied..range.start], &text]);
                copied = range.end;
            }
        }
        (copied > 0).then(|| amended + &xml[copied..])
    }

    fn edit(&mut self, node: Node<'_, '_>) -> Option<Edit> {
        if node.is_text() {
            return Some((node.range(), escaped(&self.styles.of(node)?.shown(node.text()?))));
        }
        let space = node.tag_name().namespace().unwrap_or_default();
        let as_text = |text: &str| {
            Some((node.range(), format!(r#"<t xmlns="{}">{}</t>"#, escaped(space), escaped(text))))
        };
        let is_word = space.contains("wordprocessingml");
        match node.tag_name().name() {
            "style" => self.styles.learn(node),
            "sym" if is_word => {
                let code = char::from_u32(u32::from_str_radix(attribute(node, "char")?, 16).ok()?)?;
                let font = attribute(node, "font").and_then(SymbolFont::named);
                return as_text(&font.map_or(code, |font| font.shown(code)).to_string());
            }
            "noBreakHyphen" => return as_text("-"),
            "ruby" if is_word => return as_text(&words_of(child(node, "rubyBase")?)),
            "hdr" | "header" => self.note_margin("Header", node),
            "ftr" | "footer" => self.note_margin("Footer", node),
            "comment" if is_word => self.note_margin("Comment", node),
            "row" | "table-row" => return self.without_hidden(node),
            "covered-table-cell" => return self.label_from_above(node),
            "c" => return unworked_formula(node, space),
            "spTree" | "page" => return slide_mark(node, space),
            _ => {}
        }
        None
    }

    fn note_margin(&mut self, kind: &str, node: Node<'_, '_>) {
        let paragraphs = node.descendants().filter(|it| is_one_of(*it, &["p"]));
        let text = paragraphs.map(words_of).collect::<Vec<_>>().join(" ");
        if text.contains(char::is_alphabetic) {
            self.margins.push(format!("{kind}: {}", text.trim()));
        }
    }

    /// In an OpenDocument workbook, a label that is merged over rows belongs to each.
    fn label_from_above(&self, covered: Node<'_, '_>) -> Option<Edit> {
        let count = |node: Node<'_, '_>, name| {
            attribute(node, name).and_then(|it| it.parse().ok()).unwrap_or(1usize)
        };
        let column_of = |cell: Node<'_, '_>| {
            let before = cell.prev_siblings().skip(1).filter(Node::is_element);
            before.fold(0usize, |sum, it| sum.saturating_add(count(it, "number-columns-repeated")))
        };
        let column = Some(column_of(covered))
            .filter(|_| self.for_cells && count(covered, "number-columns-repeated") == 1)?;
        let rows = covered
            .parent()?
            .prev_siblings()
            .filter(Node::is_element)
            .enumerate()
            .take(TALLEST_CELL)
            .skip(1);
        let mut above = rows.flat_map(|(up, row)| row.children().map(move |cell| (up, cell)));
        let (_, origin) = above
            .find(|(up, it)| count(*it, "number-rows-spanned") > *up && column_of(*it) == column)?;
        let is_label = attribute(origin, "value-type") == Some("string");
        is_label
            .then(|| (covered.range(), covered.document().input_text()[origin.range()].to_owned()))
    }

    fn without_hidden(&mut self, row: Node<'_, '_>) -> Option<Edit> {
        let state = attribute(row, "hidden").or(attribute(row, "visibility"))?;
        if self.keeps_hidden_rows || !["1", "true", "collapse", "filter"].contains(&state) {
            return None;
        }
        self.hidden_rows += usize::from(row.descendants().any(|it| it.is_text()));
        Some((row.range(), String::new()))
    }
}

/// A program that writes a formula seldom stores its result, and the cell would pass for empty.
fn unworked_formula(cell: Node<'_, '_>, space: &str) -> Option<Edit> {
    child(cell, "f")?;
    let value = child(cell, "v");
    let is_text = value.is_some() && attribute(cell, "t") == Some("str");
    if is_text || value.is_some_and(|value| value.has_children()) {
        return None;
    }
    let (space, place) = (escaped(space), escaped(attribute(cell, "r")?));
    let text =
        format!(r#"<c xmlns="{space}" r="{place}" t="inlineStr"><is><t>{NO_RESULT}</t></is></c>"#);
    Some((cell.range(), text))
}

/// A text box before the slide's first shape.
fn slide_mark(shapes: Node<'_, '_>, space: &str) -> Option<Edit> {
    let shape = if space.starts_with(OPEN_DOCUMENT) {
        format!(
            r#"<frame xmlns="{OPEN_DOCUMENT}:drawing:1.0" xmlns:s="{OPEN_DOCUMENT}:presentation:1.0" s:class="title"><text-box><p xmlns="{OPEN_DOCUMENT}:text:1.0">{NEW_SLIDE}</p></text-box></frame>"#
        )
    } else {
        is_one_of(shapes.document().root_element(), &["sld"]).then_some(())?;
        let space = escaped(space);
        format!(
            r#"<sp xmlns="{space}"><txBody><p xmlns="{DRAWING}"><r><t>{NEW_SLIDE}</t></r></p></txBody></sp>"#
        )
    };
    let start = shapes.first_child()?.range().start;
    Some((start..start, shape))
}

fn child<'a, 'x>(node: Node<'a, 'x>, name: &str) -> Option<Node<'a, 'x>> {
    node.children().find(|it| is_one_of(*it, &[name]))
}

fn words_of(node: Node<'_, '_>) -> String {
    let word = |it: Node<'_, '_>| match it.parent() {
        Some(parent) if it.is_text() && is_one_of(parent, &["t", "p", "span", "a"]) => {
            it.text().map(String::from)
        }
        _ => is_one_of(it, &["tab", "br", "s"]).then(|| " ".into()),
    };
    node.descendants().filter_map(word).collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
