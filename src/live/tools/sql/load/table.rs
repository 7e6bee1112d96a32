//! Copying rows of cells into one table.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};

use super::Loaded;
use super::columns::{Conventions, Kind, Origin, Survey};
use super::header::{self, Cells};
use super::totals::Totals;
use crate::live::tools::sql::catalogue::Table;
use crate::live::tools::sql::quoted;
use crate::text::csv::TableSettings;
use crate::text::cut_middle;

/// A row's line and cells.
pub(super) type Row<'t> = Result<(usize, Cells<'t>), String>;

pub(super) struct Copier<'c> {
    pub connection: &'c Connection,
    pub settings: &'c TableSettings,
    pub origin: Origin,
    pub notes: &'c mut Vec<String>,
}

impl Copier<'_> {
    /// `rows` start with the header. They are read twice: for their types, and to be stored.
    pub fn table<'t, R: Iterator<Item = Row<'t>>>(
        &mut self,
        name: String,
        rows: impl Fn() -> R,
    ) -> Loaded<Table> {
        let (lines, top): (Vec<_>, Vec<_>) =
            rows().take(header::SAMPLE).collect::<Result<_, _>>()?;
        let header_line = *lines.first().ok_or("it has no header")?;
        let height = self.settings.header_rows.unwrap_or_else(|| {
            let is_double = header::takes_two_rows(&top);
            self.notes.extend(is_double.then(|| {
                format!(
                    "line {} was taken as a second row of the header; say whether it is with \
                     `header_rows: 2` or `header_rows: 1`",
                    lines[1]
                )
            }));
            1 + usize::from(is_double)
        });
        let names = header::names(&top[..height.min(top.len())]);
        let surveys = self.survey(rows().skip(height), names.len(), header_line)?;
        let conventions = Conventions::of(&surveys, self.settings, self.origin);
        let (kinds, columns): (Vec<_>, Vec<_>) = surveys
            .iter()
            .zip(names)
            .map(|(survey, name)| survey.settle(name, conventions))
            .unzip();

        let declared = columns.iter().zip(&kinds);
        let declared =
            declared.map(|(it, kind)| format!("{} {}", quoted(&it.name), kind.declaration()));
        let (table, blanks) = (quoted(&name), vec!["?"; kinds.len()].join(", "));
        let writing = self.connection.unchecked_transaction()?;
        writing.execute(
            &format!("CREATE TABLE {table} ({})", Vec::from_iter(declared).join(", ")),
            [],
        )?;
        let mut insert = writing.prepare(&format!("INSERT INTO {table} VALUES ({blanks})"))?;
        let mut totals = Totals::new(kinds.len());
        for row in rows().skip(height) {
            let (line, cells) = row?;
            let values = values_of(&kinds, &cells);
            if totals.admit(line, &values) {
                insert.execute(params_from_iter(values))?;
            }
        }
        drop(insert);
        if top
            .get(height)
            .is_some_and(|first| totals.is_on_top(lines[height], &values_of(&kinds, first)))
        {
            writing.execute(&format!("DELETE FROM {table} WHERE _rowid_ = 1"), [])?;
            totals.left_out.insert(0, lines[height]);
            totals.unexplained = None;
        }
        writing.commit()?;
        self.note_totals(&totals);
        Ok(Table { schema: "main".into(), name, is_hidden: false, columns })
    }

    fn survey<'t>(
        &mut self,
        rows: impl Iterator<Item = Row<'t>>,
        width: usize,
        header_line: usize,
    ) -> Loaded<Vec<Survey>> {
        let (mut surveys, mut short) = (vec![Survey::new(); width], None);
        for row in rows {
            let (line, cells) = row?;
            if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                return Err(format!(
                    "line {line} has more cells than the header on line {header_line}; quote values \
                     that hold the separator, or set `sep` and `skip`"
                )
                .into());
            }
            surveys.iter_mut().zip(&cells).for_each(|(survey, cell)| survey.add(cell));
            short = short.or((cells.len() < width).then_some(line));
        }
        self.notes.extend(short.map(|line| {
            format!("line {line} has fewer cells than the header, and the rest were taken as empty")
        }));
        Ok(surveys)
    }

    fn note_totals(&mut self, totals: &Totals) {
        let lines: Vec<_> = totals.left_out.iter().map(usize::to_string).collect();
        self.notes.extend(match &lines[..] {
            [] => None,
            [line] => Some(format!("line {line} is a row of totals, and was left out")),
            _ => Some(format!(
                "lines {} are rows of totals, and were left out",
                cut_middle(&lines.join(", "), 100).replace('\n', " ")
            )),
        });
        self.notes.extend(totals.unexplained.map(|line| {
            format!(
                "line {line} is named like a row of totals, but adds up no column, so it was kept"
            )
        }));
    }
}

fn values_of<'c>(kinds: &[Kind], cells: &'c Cells<'_>) -> Vec<ValueRef<'c>> {
    let cells = cells.iter().map(|cell| &**cell).chain(std::iter::repeat(""));
    kinds.iter().zip(cells).map(|(kind, cell)| kind.stored(cell)).collect()
}
