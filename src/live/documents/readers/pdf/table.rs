//! Lines of a page that are a table, with each cell in its own row and column.

use super::prose::in_spoken_order;
use super::spans::{Line, Page, Span};
use crate::live::documents::readers::grid;

/// In letter sizes, from one baseline to the next.
const TALLEST_ROW: f64 = 4.0;
/// More spans in a line than this are a drawing.
const MOST_COLUMNS: usize = 200;

/// How many of the lines, from the first, are one table. 0 if they start none.
pub(super) fn length(lines: &[Line<'_>]) -> usize {
    if !has_cells(&lines[0]) {
        return 0;
    }
    let (mut fullest, mut rows, mut length) = (&lines[0], 1, 1);
    for (position, two) in (2..).zip(lines.windows(2)) {
        let (above, line) = (&two[0], &two[1]);
        let step = (line[0].baseline - above[0].baseline) / line[0].size;
        let straddles = line.iter().any(|span| {
            fullest.iter().filter(|cell| cell.overlaps(span.left, span.right)).count() > 1
        });
        let is_larger = line[0].size > 1.12 * fullest[0].size;
        // Such as a remark under a row.
        let is_between_rows = length + 1 == position
            && lines.get(position).is_some_and(|next| {
                next.len() == fullest.len()
                    && next.len() > 2
                    && next.iter().zip(fullest).all(|(a, b)| a.overlaps(b.left, b.right))
            });
        if step > TALLEST_ROW || (straddles && step > 2.2) {
            break;
        } else if has_cells(line) {
            (rows, length) = (rows + 1, position);
            fullest = if line.len() >= fullest.len() { line } else { fullest };
        } else if is_larger || (straddles && !is_between_rows) {
            break;
        } else if length + 1 == position && step < 1.6 && line[0].left > fullest[0].right {
            // The end of a wrapped cell.
            length = position;
        }
    }
    if rows > 1 { length } else { 0 }
}

/// A list's item is no row, though its mark stands apart.
fn has_cells(line: &Line<'_>) -> bool {
    (2..MOST_COLUMNS).contains(&line.len()) && !(line.len() == 2 && line[0].is_mark_of(line[1]))
}

/// How many of the spaces between these lines have a rule at `x`.
pub(super) fn rules_between(lines: &[Line<'_>], page: &Page, x: f64) -> usize {
    lines.windows(2).filter(|two| has_rule(&two[0], &two[1], page, x + 2.0)).count()
}

fn has_rule(above: &Line<'_>, below: &Line<'_>, page: &Page, x: f64) -> bool {
    let from = |y: f64| page.rules.partition_point(|rule| rule.y0 < y);
    let rules =
        &page.rules[from(above[0].baseline)..from(below[0].baseline).max(from(above[0].baseline))];
    rules.iter().any(|rule| (rule.x0..rule.x1).contains(&x))
}

pub(super) fn written(lines: &[Line<'_>], page: &Page) -> String {
    let columns = columns(lines);
    let mut grid: Vec<Vec<Cell>> =
        lines.iter().enumerate().map(|(at, line)| cells(line, &columns, at < 2)).collect();
    join_halves(&mut grid);

    let is_parted = |two: &[Line<'_>]| has_rule(&two[0], &two[1], page, two[1][0].left + 1.0);
    let is_ruled = lines.windows(2).filter(|two| is_parted(two)).count() >= 2;
    let mut rows = vec![grid.remove(0)];
    for (cells, two) in grid.into_iter().zip(lines.windows(2)) {
        let is_close = two[1][0].baseline - two[0][0].baseline < 1.6 * two[1][0].size;
        match rows.last_mut() {
            Some(row) if is_close && !is_parted(two) && wraps(row, &cells, is_ruled) => {
                row.iter_mut().zip(cells).for_each(|(above, cell)| above.append(cell));
            }
            _ => rows.push(cells),
        }
    }
    let texts = |row: Vec<Cell>| row.into_iter().map(|cell| cell.text).collect();
    grid::table(rows.into_iter().map(texts).collect())
}

#[derive(Clone, Default)]
struct Cell {
    text: String,
    is_figure: bool,
}

impl Cell {
    fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    fn append(&mut self, more: Self) {
        if !more.is_empty() {
            self.text.extend((!self.is_empty()).then_some(' '));
            self.text.push_str(&more.text);
            self.is_figure = more.is_figure;
        }
    }
}

/// The left and right of each. The fullest lines set them, so that a heading over two joins neither.
fn columns(lines: &[Line<'_>]) -> Vec<(f64, f64)> {
    let mut lines: Vec<_> = lines.iter().collect();
    lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
    let mut columns: Vec<(f64, f64)> = Vec::new();
    for span in lines.into_iter().flatten() {
        let mut under = columns.iter_mut().filter(|(left, right)| span.overlaps(*left, *right));
        match (under.next(), under.next()) {
            (None, _) => columns.push((span.left, span.right)),
            (Some(one), None) => *one = (one.0.min(span.left), one.1.max(span.right)),
            (Some(_), Some(_)) => {}
        }
    }
    columns.sort_by(|a, b| a.0.total_cmp(&b.0));
    columns
}

/// A heading over several columns is repeated in each.
fn cells(line: &Line<'_>, columns: &[(f64, f64)], is_on_top: bool) -> Vec<Cell> {
    let mut cells = vec![Cell::default(); columns.len()];
    let mut put = |span: &Span| {
        let cell = Cell { text: in_spoken_order(span.text.clone()), is_figure: span.is_figure() };
        let under = cells
            .iter_mut()
            .zip(columns)
            .filter(|(_, it)| span.overlaps(it.0, it.1.max(it.0 + 0.01)));
        let most =
            if is_on_top && grid::is_label(&cell.text) && line.len() > 1 { usize::MAX } else { 1 };
        under.take(most).for_each(|(place, _)| place.append(cell.clone()));
    };
    line.iter().for_each(|span| put(span));
    cells
}

/// Two neighbours are one column if no line fills both, as with a heading on the left of its figures.
/// So are currency signs and their amounts.
fn join_halves(grid: &mut [Vec<Cell>]) {
    for right in (1..grid[0].len()).rev() {
        let is_sign = |cell: &Cell| matches!(&*cell.text, "$" | "€" | "£" | "¥");
        let fills_one = |row: &Vec<Cell>| {
            row[right - 1].is_empty() || row[right].is_empty() || is_sign(&row[right - 1])
        };
        if grid.iter().all(fills_one) {
            for row in grid.iter_mut() {
                let cell = row.remove(right);
                row[right - 1].append(cell);
            }
        }
    }
}

/// Whether `line` only goes on with the cells of `row`.
fn wraps(row: &[Cell], line: &[Cell], is_ruled: bool) -> bool {
    let pairs = || row.iter().zip(line);
    let has_new_figure =
        pairs().any(|(above, cell)| cell.is_figure && (above.is_figure || !is_ruled));
    let is_as_full = pairs().all(|(above, cell)| above.is_empty() == cell.is_empty());
    let goes_on = |cell: &Cell| cell.is_empty() || cell.text.starts_with(char::is_lowercase);
    let is_under_text = pairs().all(|(above, cell)| cell.is_empty() || !above.is_empty());
    !has_new_figure && !is_as_full && (is_ruled || (is_under_text && goes_on(&line[0])))
}
