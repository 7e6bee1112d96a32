//! `anydoc`'s model as Markdown.

use std::collections::HashMap;

use anydoc::model::{Block, CellSlot, Document, Inline, LinkTarget, List, Table, checkbox_text};

use crate::live::documents::readers::grid::{self, Cell};
use crate::live::documents::readers::shifts::STRUCK;

pub(super) const PICTURE: &str = "[picture]";

pub(super) struct Writer<'d> {
    /// The number of each note, by its id.
    notes: HashMap<&'d str, usize>,
}

impl<'d> Writer<'d> {
    pub fn of(document: &'d Document) -> Self {
        Self { notes: document.notes.iter().map(|note| note.id.as_str()).zip(1..).collect() }
    }

    pub fn whole(document: &'d Document) -> String {
        let writer = Self::of(document);
        let mut text = writer.blocks(&document.blocks, "\n\n");
        for (number, note) in (1..).zip(&document.notes) {
            text += &format!("\n\n[^{number}]: {}", writer.blocks(&note.blocks, " ").trim());
        }
        text
    }

    fn blocks(&self, blocks: &[Block], between: &str) -> String {
        let written = blocks.iter().map(|block| self.block(block));
        written.filter(|text| !text.trim().is_empty()).collect::<Vec<_>>().join(between)
    }

    pub fn block(&self, block: &Block) -> String {
        match block {
            Block::Heading { level, content, .. } => match self.inlines(content).trim() {
                "" => String::new(),
                text => format!(
                    "{} {}",
                    "#".repeat(usize::from(*level).clamp(1, 6)),
                    text.replace('\n', " ")
                ),
            },
            Block::Paragraph(content) => self.inlines(content).trim().to_owned(),
            Block::List(list) => self.list(list),
            Block::Table(table) => self.table(table),
            Block::BlockQuote(blocks) => {
                format!("> {}", self.blocks(blocks, "\n").replace('\n', "\n> "))
            }
            Block::CodeBlock { text, .. } => format!("```\n{}\n```", text.trim_end()),
            Block::Math(formula) => format!("$${formula}$$"),
            Block::Rule => String::new(),
        }
    }

    fn list(&self, list: &List) -> String {
        let items = (list.start..=u64::MAX).zip(&list.items).map(|(number, item)| {
            let label = item.marker_label.clone().unwrap_or_else(|| list.marker.label(number));
            format!("{label} {}", self.blocks(&item.blocks, "\n").replace('\n', "\n  "))
        });
        items.collect::<Vec<_>>().join("\n")
    }

    fn table(&self, table: &Table) -> String {
        let slots = (0..)
            .zip(&table.grid)
            .flat_map(|(row, slots)| (0..).zip(slots).map(move |it| (row, it)));
        let cells = slots.filter_map(|(row, (column, slot)): (usize, (usize, _))| {
            let CellSlot::Origin(cell) = slot else { return None };
            let text = match &cell.blocks[..] {
                // Slides make a list of any text, and its dash would pass for a minus.
                [Block::List(list)] if list.items.len() == 1 && !list.ordered() => {
                    self.blocks(&list.items[0].blocks, "\n\n")
                }
                blocks => self.blocks(blocks, "\n\n"),
            };
            Some(Cell {
                text,
                rows: row..row + cell.row_span as usize,
                columns: column..column + cell.col_span as usize,
            })
        });
        grid::merged_table(cells.collect())
    }

    fn inlines(&self, inlines: &[Inline]) -> String {
        inlines.iter().map(|inline| self.inline(inline)).collect()
    }

    fn inline(&self, inline: &Inline) -> String {
        match inline {
            Inline::Text { text, style } if style.strike => format!("{STRUCK}{text}{STRUCK}"),
            Inline::Text { text, .. } => text.clone(),
            Inline::Link { content, target } => match (self.inlines(content), target) {
                (text, LinkTarget::External(url)) if !url.contains(text.trim()) => {
                    format!("[{text}]({url})")
                }
                (text, _) => text,
            },
            Inline::Image { alt, .. } if alt.trim().is_empty() => PICTURE.into(),
            Inline::Image { alt, .. } => format!("[picture: {}]", alt.trim()),
            Inline::NoteRef(id) => {
                self.notes.get(&**id).map(|number| format!("[^{number}]")).unwrap_or_default()
            }
            Inline::Math(formula) => format!("${formula}$"),
            Inline::Checkbox(is_ticked) => format!("{} ", checkbox_text(*is_ticked)),
            Inline::LineBreak => "\n".into(),
            Inline::Anchor(_) => String::new(),
        }
    }
}
