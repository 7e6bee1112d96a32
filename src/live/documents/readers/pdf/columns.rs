//! The order in which a page is read. Where a gutter runs down through some lines, they are either
//! columns, which are read one after the other, or a table, which is read across.

use super::spans::{CELL_GAP, Line, Page, Span, lines_of};
use super::{prose, table};

/// A gutter must show within so many lines, though one column starts higher than the other.
const HEAD_START: usize = 12;
/// No page has columns within columns deeper than this.
const DEEPEST: usize = 24;

/// From left to right.
type Gutter = (f64, f64);

pub(super) fn in_reading_order(page: &Page) -> String {
    let mut reading = Reading { page, blocks: Vec::new(), body_size: prose::body_size(page) };
    reading.region(&lines_of(&page.spans), 0);
    reading.blocks.join("\n\n")
}

struct Reading<'p> {
    page: &'p Page,
    body_size: f64,
    blocks: Vec<String>,
}

impl Reading<'_> {
    fn region(&mut self, lines: &[Line<'_>], depth: usize) {
        // The lines from `plain` on are prose that is still to be written.
        let (mut plain, mut start) = (0, 0);
        while start < lines.len() {
            let (length, gutters) = section(&lines[start..]);
            let section = &lines[start..start + length];
            let parting = gutters.iter().find(|gutter| self.parts_columns(section, gutter.0));
            if let Some((edge, _)) = parting.filter(|_| depth < DEEPEST) {
                self.prose(&lines[plain..start]);
                let (left, right): (Vec<&Span>, Vec<_>) =
                    section.iter().flatten().partition(|span| span.left < *edge);
                let is_leftward = right.iter().any(|span| span.text.contains(prose::runs_leftward));
                for column in if is_leftward { [right, left] } else { [left, right] } {
                    self.region(&lines_of(column), depth + 1);
                }
                (plain, start) = (start + length, start + length);
            } else if let rows @ 2.. = table::length(&lines[start..]) {
                self.prose(&lines[plain..start]);
                self.blocks.push(table::written(&lines[start..start + rows], self.page));
                (plain, start) = (start + rows, start + rows);
            } else {
                start += 1;
            }
        }
        self.prose(&lines[plain..]);
    }

    fn prose(&mut self, lines: &[Line<'_>]) {
        self.blocks.extend(prose::paragraphs(lines, self.body_size));
    }

    /// The signs are the look of each side, lines drawn across the gutter, and the order of drawing:
    /// columns are drawn one after the other, and most tables row by row.
    fn parts_columns(&self, section: &[Line<'_>], edge: f64) -> bool {
        let (mut left, mut right, mut pairs) = (Vec::new(), Vec::new(), 0);
        for line in section {
            let (before, after) = line.split_at(line.partition_point(|span| span.left < edge));
            left.extend(before.last().copied());
            right.extend(after.first().copied());
            let pair = before.last().zip(after.first());
            pairs += usize::from(
                pair.is_some_and(|(a, b)| (a.baseline - b.baseline).abs() < 0.2 * a.size),
            );
        }
        let mut drawn: Vec<_> =
            section.iter().flatten().map(|it| (it.order, it.left < edge)).collect();
        drawn.sort_unstable();
        let crossings = drawn.windows(2).filter(|two| two[0].1 != two[1].1).count();
        let fewer = left.len().min(right.len());
        let is_level = pairs * 2 >= fewer;
        let is_above = |a: &[&Span], b: &[&Span]| {
            a.last().zip(b.first()).is_some_and(|(a, b)| a.baseline + a.size < b.baseline)
        };
        let is_ruled = || table::rules_between(section, self.page, edge) >= 2;
        let is_figures =
            |side: &[&Span]| side.iter().filter(|it| it.is_figure()).count() * 2 > side.len();
        let are_wordy = prose::is_wordy(&left) && prose::is_wordy(&right);
        match (prose::is_flowing(&left), prose::is_flowing(&right)) {
            _ if are_wordy && !is_level && crossings * 2 < fewer && !is_ruled() => true,
            // Recognised text is often drawn straight across both columns.
            (true, true) => crossings <= 4 || !(is_ruled() || (9..fewer).contains(&crossings)),
            _ if crossings > 4 || is_ruled() => false,
            _ if is_above(&left, &right) || is_above(&right, &left) => false,
            // An indented line also leaves a gutter, but is drawn in its turn.
            _ if !is_level => crossings == 1 || crossings * 2 < fewer,
            (true, false) => crossings < fewer && !is_figures(&right),
            (false, true) => crossings < fewer && !is_figures(&left),
            (false, false) => crossings <= 2 && are_wordy && pairs < left.len().max(right.len()),
        }
    }
}

/// How many of the lines have a gutter in common, and the gutters that those have.
fn section(lines: &[Line<'_>]) -> (usize, Vec<Gutter>) {
    let (mut free, mut found) = (vec![(f64::MIN, f64::MAX)], (1, Vec::new()));
    for (length, line) in (1..).zip(lines) {
        for span in line {
            let around = |&(left, right): &Gutter| match span.overlaps(left, right) {
                true => [Some((left, span.left)), Some((span.right, right))],
                false => [Some((left, right)), None],
            };
            let is_wide = |(left, right): &Gutter| right - left > CELL_GAP * span.size.min(8.0);
            free = free.iter().flat_map(around).flatten().filter(is_wide).collect();
        }
        match &free[..] {
            [_, gutters @ .., _] if !gutters.is_empty() => found = (length, gutters.to_vec()),
            _ if !found.1.is_empty() || length > HEAD_START => break,
            _ => {}
        }
    }
    found
}
