//! What one page draws: its letters, its straight lines, and how much of it is pictures.

use std::ops::Range;

use hayro_interpret::font::{Glyph, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Line, PathSeg, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, TransformExt, interpret_page,
};
use unicode_normalization::UnicodeNormalization;

use crate::live::documents::readers::symbols::SymbolFont;

/// A glyph is measured in thousandths of its size.
const EM: f64 = 1000.0;
/// A page with more lines than this is a drawing, and the rest are no table's.
const MOST_LINES: usize = 4000;
/// So many curves are a drawing, or text that was turned into outlines.
const MANY_CURVES: usize = 2000;

/// In points from the page's top left corner.
#[derive(Default)]
pub(super) struct Canvas {
    /// All the letters' texts, one after the other.
    pub text: String,
    pub letters: Vec<Letter>,
    pub unknown_letters: usize,
    pub lines: Vec<Line>,
    /// Those of filled boxes.
    pub edges: Vec<Line>,
    bounds: Rect,
    picture_area: f64,
    curves: usize,
    is_after_space: bool,
}

#[derive(Clone)]
pub(super) struct Letter {
    pub text: Range<usize>,
    /// Where it starts, on its baseline.
    pub origin: Point,
    pub size: f64,
    pub width: f64,
    /// Quarter turns clockwise, from text that runs to the right.
    pub turns: u8,
    pub is_after_space: bool,
}

impl Canvas {
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let upright = page.initial_transform(true).to_kurbo();
        let mut context =
            Context::new(upright, bounds, cache, page.xref(), InterpreterSettings::default());
        let mut canvas = Self { bounds, ..Self::default() };
        interpret_page(page, &mut context, &mut canvas);
        canvas
    }

    pub fn has_artwork(&self) -> bool {
        self.picture_area > 0.0 || self.curves > 0
    }

    pub fn is_mostly_artwork(&self) -> bool {
        self.picture_area * 2.0 > self.bounds.area() || self.curves > MANY_CURVES
    }

    /// Gives whether the glyph shows anything.
    fn spell(&mut self, glyph: &Glyph<'_>, text: Option<&BfString>) -> bool {
        let start = self.text.len();
        match text {
            Some(BfString::Char(letter)) => self.push(*letter, glyph),
            Some(BfString::String(letters)) => letters.chars().for_each(|c| self.push(c, glyph)),
            None => self.push(char::REPLACEMENT_CHARACTER, glyph),
        }
        self.text.len() > start
    }

    fn push(&mut self, letter: char, glyph: &Glyph<'_>) {
        match letter {
            _ if letter.is_whitespace() => self.is_after_space = true,
            '\u{ad}' => self.text.push('-'),
            // Ligatures, the joined forms of Arabic, and radicals that stand in for their ideographs.
            '\u{fb00}'..='\u{fdcf}' | '\u{fe70}'..='\u{fefc}' | '\u{2f00}'..='\u{2fdf}' => {
                self.text.extend(letter.nfkc());
            }
            '\u{f020}'..='\u{f0ff}' => {
                let font = if let Glyph::Outline(glyph) = glyph { glyph.font_data() } else { None };
                let font = font.and_then(|font| SymbolFont::named(&font.postscript_name?));
                self.text.push(font.unwrap_or(SymbolFont::Dingbats).shown(letter));
            }
            '\0'..='\u{1f}'
            | '\u{7f}'..='\u{9f}'
            | '\u{e000}'..='\u{f8ff}'
            | char::REPLACEMENT_CHARACTER => {
                if matches!(glyph, Glyph::Outline(glyph) if glyph.outline().is_empty()) {
                    self.is_after_space = true;
                } else {
                    self.unknown_letters += 1;
                    self.text.push(char::REPLACEMENT_CHARACTER);
                }
            }
            _ => self.text.push(letter),
        }
    }
}

/// What each code of one font stands for. Asking the font takes longer than all that follows.
#[derive(Default)]
struct Meanings(Vec<Meaning>);

struct Meaning {
    code: u32,
    text: Option<BfString>,
    advance: Option<f32>,
}

impl Meanings {
    /// A short list is the quickest to look through.
    const MOST: usize = 64;

    fn of(&mut self, glyph: &Glyph<'_>) -> &Meaning {
        let code = glyph.char_code();
        let position = self.0.iter().position(|known| known.code == code).unwrap_or_else(|| {
            let advance = match glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            self.0.truncate(Self::MOST);
            self.0.push(Meaning { code, text: glyph.as_unicode(), advance });
            self.0.len() - 1
        });
        &self.0[position]
    }
}

impl Letter {
    /// The same letter, as part of a column that is read from the top down.
    pub fn set_vertically(&mut self) {
        self.origin += Vec2::new(0.12, -0.88) * self.size;
        (self.width, self.turns) = (self.size, 1);
    }
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let axes = |transform: Affine| {
            let [a, b, c, d, ..] = transform.as_coeffs();
            (Vec2::new(a, b), Vec2::new(c, d))
        };
        // A font that is not in the file is stood in for, and each glyph stretched to its width.
        let stretch = |glyph: &PositionedGlyph<'_>| axes(glyph.transform()).0;
        let is_stretched = run.glyphs().windows(2).any(|two| stretch(&two[0]) != stretch(&two[1]));
        let mut meanings = Meanings::default();
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let (origin, start) = (transform * Point::ORIGIN, self.text.len());
            // A line that runs over the edge is kept whole. What is cropped away is not.
            let continues = !std::ptr::eq(glyph, &run.glyphs()[0])
                && self.letters.last().is_some_and(|last| last.origin.y == origin.y);
            let Meaning { text, advance, .. } = meanings.of(glyph);
            if !(continues || self.bounds.contains(origin)) || !self.spell(glyph, text.as_ref()) {
                continue;
            }
            let (along, up) = axes(transform);
            let height = along.cross(up).abs() / along.length();
            let scale = if is_stretched { height } else { along.length() };
            let width = advance.map_or(EM / 2.0, f64::from).abs() * scale;
            let mut letter = Letter {
                text: start..self.text.len(),
                origin,
                // A Type 3 font may give itself any size.
                size: (height * EM).max(width / 1.5).max(0.1),
                width,
                turns: match along.x.abs() >= along.y.abs() {
                    true => 2 * u8::from(along.x < 0.0),
                    false => 1 + 2 * u8::from(along.y < 0.0),
                },
                is_after_space: std::mem::take(&mut self.is_after_space),
            };
            if run.writing_mode() == WritingMode::Vertical {
                letter.set_vertically();
            }
            if (letter.size + width + origin.x).is_finite() {
                self.letters.push(letter);
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let size = props.transform.transform_rect_bbox(path.control_box()).size();
        let is_box = matches!(mode, DrawMode::Fill(_)) && size.min_side() > 3.0;
        let lines = if is_box { &mut self.edges } else { &mut self.lines };
        for segment in path.segments() {
            match props.transform * segment {
                PathSeg::Line(line) if lines.len() < MOST_LINES => {
                    let Vec2 { x, y } = line.p1 - line.p0;
                    if x.abs().min(y.abs()) < 0.5 && x.abs().max(y.abs()) > 3.0 {
                        lines.push(line);
                    }
                }
                PathSeg::Line(_) => {}
                PathSeg::Quad(_) | PathSeg::Cubic(_) => self.curves += 1,
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.picture_area +=
            props.transform.transform_rect_bbox(pixels).intersect(self.bounds).area();
    }

    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }

    fn pop_transparency_group(&mut self) {}

    fn push_clip_path(&mut self, _: &ClipPath) {}

    fn pop_clip(&mut self) {}
}
