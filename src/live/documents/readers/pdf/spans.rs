//! From letters to spans: stretches of one line with no wide gap, such as a cell or a line of prose.
//! Distances that are not coordinates are in letter sizes.

use hayro_interpret::kurbo::{self, Point, Rect};

use super::canvas::{Canvas, Letter};
use crate::live::documents::readers::shifts::{LOWERED, RAISED, STRUCK};
use crate::text::terms::is_unspaced;

const WORD_GAP: f64 = 0.15;
/// A wider gap parts two cells or two columns.
pub(super) const CELL_GAP: f64 = 0.9;
/// Figures stand closer than words do, in a dense table.
const FIGURE_GAP: f64 = 0.62;

/// A page, turned so that most of its text runs to the right.
pub(super) struct Page {
    pub spans: Vec<Span>,
    /// Horizontal lines, from the top down.
    pub rules: Vec<Rect>,
}

#[derive(Clone)]
pub(super) struct Span {
    /// From left to right, whatever its script.
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// Its place in the order of drawing.
    pub order: usize,
}

/// Spans that stand side by side, from the left.
pub(super) type Line<'p> = Vec<&'p Span>;

impl Span {
    pub fn overlaps(&self, left: f64, right: f64) -> bool {
        self.left < right && left < self.right
    }

    /// Whether it is only the bullet or the number of a list's item, whose text is `next`.
    pub fn is_mark_of(&self, next: &Self) -> bool {
        let is_mark = match self.text.chars().count() {
            1 => !self.text.contains(char::is_alphanumeric),
            2..=5 => {
                (self.text.ends_with(['.', ')', ']']) || self.text.starts_with('.'))
                    && self.is_figure()
            }
            _ => false,
        };
        is_mark && (!next.is_figure() || self.text.contains(['•', '●', '▪', '◦']))
    }

    /// Whether it is a number, a mark or the like, and no words.
    pub fn is_figure(&self) -> bool {
        self.text.chars().filter(|c| c.is_alphabetic()).map(char::len_utf8).sum::<usize>() <= 3
    }
}

pub(super) fn lines_of<'p>(spans: impl IntoIterator<Item = &'p Span>) -> Vec<Line<'p>> {
    let mut spans: Vec<_> = spans.into_iter().collect();
    spans.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut lines: Vec<Line<'_>> = Vec::new();
    for span in spans {
        match lines.last_mut() {
            Some(line) if span.baseline - line[0].baseline < 0.45 * span.size.min(line[0].size) => {
                line.push(span);
            }
            _ => lines.push(vec![span]),
        }
    }
    lines.iter_mut().for_each(|line| line.sort_by(|a, b| a.left.total_cmp(&b.left)));
    lines
}

impl Page {
    pub fn of(mut canvas: Canvas) -> Self {
        find_vertical_text(&mut canvas);
        let Canvas { text, mut letters, lines, edges, .. } = canvas;
        let count = |turns: &u8| letters.iter().filter(|letter| letter.turns == *turns).count();
        let main = (0..4).rev().max_by_key(count).unwrap_or(0);
        let turned = |it: &kurbo::Line| Rect::from_points(turn(it.p0, main), turn(it.p1, main));
        let mut strokes: Vec<_> =
            lines.iter().map(turned).filter(|it| it.width() > it.height()).collect();
        strokes.sort_by(|a, b| a.y0.total_cmp(&b.y0));
        let lines = lines.iter().chain(&edges).map(turned);
        let (mut rules, walls): (Vec<_>, Vec<_>) = lines.partition(|it| it.width() > it.height());
        rules.sort_by(|a, b| a.y0.total_cmp(&b.y0));
        letters.iter_mut().for_each(|letter| letter.origin = turn(letter.origin, letter.turns));
        // Bold is sometimes each letter drawn twice.
        letters.dedup_by(|b, a| {
            a.origin.distance(b.origin) < 0.2 * a.width
                && text[a.text.clone()] == text[b.text.clone()]
        });

        let reader = Reader { text: &text, strokes: &strokes, walls: &walls, main };
        let runs = letters.chunk_by(|a, b| reader.continues(a, b));
        let drawn: Vec<_> = runs.enumerate().map(|(order, run)| reader.span(run, order)).collect();
        let spans = lines_of(&drawn).iter().flat_map(|line| reader.joined(line)).collect();
        Self { spans, rules }
    }
}

/// Where a point is, once text with these turns runs to the right.
fn turn(point: Point, turns: u8) -> Point {
    (0..turns % 4).fold(point, |Point { x, y }, _| Point::new(y, -x))
}

/// Many programs set a column of Japanese or Chinese one upright letter at a time.
fn find_vertical_text(Canvas { text, letters, .. }: &mut Canvas) {
    let steps_down = |a: &Letter, b: &Letter| {
        let step = (b.origin - a.origin) / a.size;
        a.turns == 0 && b.turns == 0 && step.x.abs() < 0.7 && (0.3..1.7).contains(&step.y)
    };
    for column in letters.chunk_by_mut(steps_down).filter(|column| column.len() >= 3) {
        let pitch = (column[1].origin.y - column[0].origin.y) / column[0].size;
        let unspaced = column.iter().filter(|it| text[it.text.clone()].contains(is_unspaced));
        // The rows of a table stand further apart.
        if pitch < 1.15 && unspaced.count() * 2 > column.len() {
            column.iter_mut().for_each(Letter::set_vertically);
        }
    }
}

struct Reader<'r> {
    text: &'r str,
    /// Horizontal lines that are no edge of a box, from the top down.
    strokes: &'r [Rect],
    /// Vertical lines.
    walls: &'r [Rect],
    main: u8,
}

impl Reader<'_> {
    fn text_of(&self, letter: &Letter) -> &str {
        &self.text[letter.text.clone()]
    }

    /// Whether `b`, which was drawn next, stands right after `a`.
    fn continues(&self, a: &Letter, b: &Letter) -> bool {
        let (size, end) = (a.size.max(b.size), a.origin.x + a.width);
        let most_rise = if a.size.min(b.size) < 0.9 * size { 0.65 } else { 0.3 };
        a.turns == b.turns
            && (a.origin.y - b.origin.y).abs() < most_rise * size
            && b.origin.x > a.origin.x - 0.1 * size
            && !self.are_apart((self.text_of(a), end), (self.text_of(b), b.origin), size)
    }

    fn are_apart(
        &self,
        (before, end): (&str, f64),
        (after, start): (&str, Point),
        size: f64,
    ) -> bool {
        let gap = (start.x - end) / size;
        let is_between = |wall: &Rect| {
            (end..start.x).contains(&wall.x0)
                && (wall.y0..wall.y1).contains(&(start.y - size / 3.0))
        };
        let are_figures =
            || before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric);
        gap > CELL_GAP
            || (gap > FIGURE_GAP && are_figures())
            || (gap > WORD_GAP && self.walls.iter().any(is_between))
    }

    fn span(&self, run: &[Letter], order: usize) -> Span {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let is_word = |it: &&Letter| self.text_of(it).contains(char::is_alphanumeric);
        let largest = run.iter().filter(is_word).max_by(|a, b| a.size.total_cmp(&b.size));
        let Letter { size, origin: Point { y: baseline, .. }, .. } = *largest.unwrap_or(first);
        let (left, right) = (first.origin.x, last.origin.x + last.width);
        let mut span = Span { text: String::new(), left, right, baseline, size, order };
        span.text = self.spelt(run, &span);
        if first.turns != self.main {
            // A heading that is set on end stays over its column.
            let start = turn(Point::new(left, baseline - size / 3.0), 4 - first.turns + self.main);
            (span.left, span.right) = (start.x - size / 2.0, start.x + size / 2.0);
            span.baseline = start.y;
        }
        span
    }

    fn spelt(&self, run: &[Letter], span: &Span) -> String {
        let gap = |a: &Letter, b: &Letter| (b.origin.x - a.origin.x - a.width) / span.size;
        let gaps = run.windows(2).map(|two| gap(&two[0], &two[1]));
        let tracking = if run.len() > 3 { gaps.fold(f64::MAX, f64::min) } else { 0.0 };
        let strikes = self.strikes_through(span);
        let mut text = String::with_capacity(run.len() * 2);
        for (position, letter) in run.iter().enumerate() {
            let own = self.text_of(letter);
            if let Some(before) = run[..position].last() {
                let is_spaced_out = tracking < 0.35 && own.starts_with(char::is_alphabetic);
                let slack = if is_spaced_out { tracking.max(0.0) } else { 0.0 };
                let gap = gap(before, letter) - slack;
                let is_space = letter.is_after_space && gap > 0.03;
                text.extend(
                    (is_space || is_word_gap(self.text_of(before), own, gap)).then_some(' '),
                );
            }
            let rise = (span.baseline - letter.origin.y) / span.size;
            let middle = letter.origin.x + letter.width / 2.0;
            let mark = match letter.size < 0.9 * span.size {
                _ if strikes.iter().any(|it| (it.x0..it.x1).contains(&middle)) => Some(STRUCK),
                true if rise > 0.15 => Some(RAISED),
                true if rise < -0.08 => Some(LOWERED),
                _ => None,
            };
            text.extend(mark);
            // A ligature is turned round, since the whole of such a text will be.
            match own.chars().any(super::prose::runs_leftward) {
                true => text.extend(own.chars().rev()),
                false => text.push_str(own),
            }
            text.extend(mark);
        }
        text
    }

    /// A chart's grid also crosses text, but goes on past it.
    fn strikes_through(&self, span: &Span) -> Vec<&Rect> {
        let from =
            |rise: f64| self.strokes.partition_point(|it| it.y0 < span.baseline - rise * span.size);
        let is_within =
            |it: &&Rect| it.x0 > span.left - span.size && it.x1 < span.right + span.size;
        self.strokes[from(0.45)..from(0.17)].iter().filter(is_within).collect()
    }

    /// Joins the spans of a line that touch, though they were not drawn one after the other.
    fn joined(&self, line: &Line<'_>) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::new();
        for span in line {
            let start = (span.text.as_str(), Point::new(span.left, span.baseline));
            match spans.last_mut() {
                Some(last) if last.text == span.text && span.left - last.left < 0.2 * span.size => {
                }
                Some(last)
                    if !self.are_apart(
                        (&last.text, last.right),
                        start,
                        span.size.min(last.size),
                    ) =>
                {
                    let gap = (span.left - last.right) / span.size;
                    if is_word_gap(&last.text, &span.text, gap) || gap < -0.5 {
                        last.text.push(' ');
                    }
                    last.text.push_str(&span.text);
                    last.right = last.right.max(span.right);
                }
                Some(last) if last.is_mark_of(span) && span.left - last.right < 2.5 * span.size => {
                    *last = Span {
                        text: format!("{} {}", last.text, span.text),
                        left: last.left,
                        ..(*span).clone()
                    };
                }
                _ => spans.push((*span).clone()),
            }
        }
        spans
    }
}

fn is_word_gap(before: &str, after: &str, gap: f64) -> bool {
    gap > 2.0 * WORD_GAP
        || (gap > WORD_GAP && !(before.ends_with(is_unspaced) && after.starts_with(is_unspaced)))
}
