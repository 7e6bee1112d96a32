//! The formatting that changes what a stretch of text says.

use std::collections::HashMap;

use roxmltree::Node;

use crate::live::documents::readers::shifts::{LOWERED, RAISED};
use crate::live::documents::readers::symbols::SymbolFont;

#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    /// The mark to put around it.
    shift: Option<char>,
    font: Option<SymbolFont>,
    /// The font for letters of the private range alone.
    private_font: Option<SymbolFont>,
    is_hidden: bool,
}

/// The looks of the named styles.
#[derive(Default)]
pub(super) struct Styles(HashMap<String, Look>);

impl Styles {
    pub fn learn(&mut self, style: Node<'_, '_>) {
        let properties = style.children().find(|it| is_one_of(*it, &["rPr", "text-properties"]));
        if let Some(name) = attribute(style, "styleId").or(attribute(style, "name"))
            && let look = properties.map(|it| self.stated_by(it)).unwrap_or_default()
            && !look.is_plain()
        {
            self.0.insert(name.into(), look);
        }
    }

    /// The look of a text node: that of its run in Office files, or of its span in OpenDocument.
    pub fn of(&self, text: Node<'_, '_>) -> Option<Look> {
        let parent = text.parent()?;
        let look = match parent.tag_name().name() {
            "t" => self.stated_by(parent.parent()?.children().find(|it| is_one_of(*it, &["rPr"]))?),
            _ => *self.0.get(attribute(parent, "style-name")?)?,
        };
        (!look.is_plain()).then_some(look)
    }

    fn stated_by(&self, properties: Node<'_, '_>) -> Look {
        let own = |name| attribute(properties, name);
        let child = |name| properties.children().find(|it| is_one_of(*it, &[name]));
        let of_child = |name, key| attribute(child(name)?, key);
        let style = of_child("rStyle", "val").and_then(|name| self.0.get(name));
        let style = style.copied().unwrap_or_default();
        let rise = of_child("vertAlign", "val").or(own("baseline")).or(own("text-position"));
        let font = (of_child("rFonts", "ascii").or(of_child("rFont", "val")))
            .or(of_child("latin", "typeface"))
            .or(own("font-name"));
        let is_on =
            |name| child(name).map(|it| !matches!(attribute(it, "val"), Some("0" | "false")));
        Look {
            shift: rise.map_or(style.shift, shift_of),
            font: font.map_or(style.font, SymbolFont::named),
            private_font: of_child("sym", "typeface").and_then(SymbolFont::named),
            is_hidden: is_on("vanish").unwrap_or(style.is_hidden || own("display") == Some("none")),
        }
    }
}

/// From a word such as `superscript`, or a signed share of the line's height.
fn shift_of(rise: &str) -> Option<char> {
    match rise.as_bytes() {
        [b's', b'u', b'p', ..] | [b'1'..=b'9', ..] => Some(RAISED),
        [b's', b'u', b'b', ..] | [b'-', ..] => Some(LOWERED),
        _ => None,
    }
}

impl Look {
    fn is_plain(self) -> bool {
        self.shift.is_none() && self.font.or(self.private_font).is_none() && !self.is_hidden
    }

    pub fn shown(self, text: &str) -> String {
        let letter = |c: char| {
            let font = self.private_font.filter(|_| c > '\u{ff}').or(self.font);
            font.map_or(c, |font| font.shown(c))
        };
        let shown = self.shift.into_iter().chain(text.chars().map(letter)).chain(self.shift);
        if self.is_hidden { String::new() } else { shown.collect() }
    }
}

pub(super) fn is_one_of(node: Node<'_, '_>, names: &[&str]) -> bool {
    names.contains(&node.tag_name().name())
}

/// Whatever its namespace, which differs between the versions of a format.
pub(super) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == name).map(|it| it.value())
}
