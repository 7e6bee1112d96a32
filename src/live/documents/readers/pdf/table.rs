//! Lines of a page that are a table, with each cell in its own row and column.

use super::rows::{self, Cell, Row};
use super::spans::{Line, Page};
use crate::live::documents::readers::grid;

/// In letter sizes, from one baseline to the next.
const TALLEST_ROW: f64 = 4.0;
/// Lines that are closer than this cannot be two of one cell, so some cells are centred beside others.
const HALF_A_ROW: f64 = 0.9;
/// So many lines may be the header.
const HEADER: usize = 2;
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
        // A page's running head, with a caption between it and a table.
        let starts_anew = rows == 1 && length + 1 < position && line.len() > fullest.len();
        if step > TALLEST_ROW || (straddles && step > 2.2) || starts_anew {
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
    let mut grid: Vec<Row> =
        lines.iter().enumerate().map(|(at, line)| cells(line, &columns, at < HEADER)).collect();
    join_halves(&mut grid);

    let is_parted = |a: &Line<'_>, b: &Line<'_>| has_rule(a, b, page, b[0].left + 1.0);
    let step =
        |a: &Line<'_>, b: &Line<'_>| (b[0].baseline - a[0].baseline) / a[0].size.min(b[0].size);
    let is_ruled = lines.windows(2).filter(|two| is_parted(&two[0], &two[1])).count() >= 2;
    let placed: Vec<_> = lines.iter().zip(grid).collect();
    let (mut rows, mut above) = (Vec::<Row>::new(), None);
    for group in placed.chunk_by(|a, b| step(a.0, b.0) < HALF_A_ROW) {
        let (first, last) = (group[0].0, group[group.len() - 1].0);
        let is_close =
            above.replace(last).is_some_and(|it| step(it, first) < 1.6 && !is_parted(it, first));
        match (rows.last_mut(), group) {
            (Some(row), [(_, line)]) if is_close && rows::wraps(row, line, is_ruled) => {
                rows::append(row, line)
            }
            _ => rows.extend(rows::of_staggered(group.iter().map(|(_, row)| row).collect())),
        }
    }
    let texts = |row: Row| row.into_iter().map(|cell| cell.text).collect();
    grid::table(rows.into_iter().map(texts).collect())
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
fn cells(line: &Line<'_>, columns: &[(f64, f64)], is_on_top: bool) -> Row {
    let mut cells = vec![Cell::default(); columns.len()];
    for span in line {
        let is_under =
            |at: &usize| span.overlaps(columns[*at].0, columns[*at].1.max(columns[*at].0 + 0.01));
        let is_heading = is_on_top && grid::is_label(&span.text) && line.len() > 1;
        for at in (0..columns.len()).filter(is_under).take(if is_heading { usize::MAX } else { 1 })
        {
            let end = columns.get(at + 1).map_or(columns[at].1, |next| next.0 - span.size);
            cells[at].append(&Cell::of(span, end - columns[at].0));
        }
    }
    cells
}

/// A heading may stand to one side of its figures, and a currency sign far from its amount.
fn join_halves(grid: &mut [Row]) {
    for right in (1..grid[0].len()).rev() {
        let is_blank = |cell: &Cell| matches!(&*cell.text, "" | "$" | "€" | "£" | "¥");
        let is_only_heading =
            |at: usize| grid.iter().skip(HEADER.min(grid.len() - 1)).all(|row| is_blank(&row[at]));
        let fills_one = |row: &Row| is_blank(&row[right - 1]) || row[right].is_empty();
        if (is_only_heading(right - 1) || is_only_heading(right)) && grid.iter().all(fills_one) {
            for row in grid.iter_mut() {
                let cell = row.remove(right);
                row[right - 1].append(&cell);
            }
        }
    }
}
