//! What a column of cells holds. It is numbers or dates only if every cell reads as one, in one way.

use rusqlite::types::ValueRef;

use super::numbers::Number;
use crate::live::documents::NO_RESULT;
use crate::live::tools::sql::catalogue::Column;
use crate::live::tools::sql::{dates, quoted};
use crate::text::csv::{DateOrder, DecimalMark, TableSettings};

/// What people write in a column of numbers where they have none.
const NO_VALUE: [&str; 9] = ["-", "–", "—", "−", "?", "n/a", "na", "null", "#n/a"];

/// What the cells so far leave possible.
#[derive(Clone)]
pub(super) struct Survey {
    with_point: Option<Numbers>,
    with_comma: Option<Numbers>,
    day_first: bool,
    month_first: bool,
    is_empty: bool,
    /// A number that means different things under the two marks.
    marked: Option<String>,
    /// A date that is not in ISO form, and one that means different days in the two orders.
    spelt_date: Option<String>,
    two_days: Option<String>,
    lacks_results: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Numbers {
    unit: Option<char>,
    has_fractions: bool,
    /// Where all are in parentheses, those are no minus.
    has_unbracketed: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Numbers(Numbers, DecimalMark),
    Dates(DateOrder),
    Text,
}

/// Where a table's cells come from.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// runner wrote their numbers, from a workbook or a tool's result.
    Values,
    Text,
    /// These are used where the comma is the decimal mark, but not only there.
    TextWithSemicolons,
}

/// How a table writes what a column alone leaves open. `None` if nothing tells.
#[derive(Clone, Copy)]
pub(super) struct Conventions {
    decimal: Option<DecimalMark>,
    dates: Option<DateOrder>,
}

impl Survey {
    pub fn new() -> Self {
        Self {
            with_point: Some(Numbers::default()),
            with_comma: Some(Numbers::default()),
            day_first: true,
            month_first: true,
            is_empty: true,
            marked: None,
            spelt_date: None,
            two_days: None,
            lacks_results: false,
        }
    }

    pub fn add(&mut self, cell: &str) {
        self.lacks_results |= cell == NO_RESULT;
        let may_be_dates = self.day_first || self.month_first;
        if !(self.may_be_numbers() || may_be_dates) || is_missing(cell) || cell == NO_RESULT {
            return;
        }
        let is_first = std::mem::take(&mut self.is_empty);
        let as_point = self.with_point.and_then(|_| Number::read(cell, DecimalMark::Point));
        let as_comma = match as_point {
            Some(number) if !number.has_mark => as_point,
            _ => self.with_comma.and_then(|_| Number::read(cell, DecimalMark::Comma)),
        };
        if self.marked.is_none() && as_point.or(as_comma).is_some_and(|number| number.has_mark) {
            self.marked = Some(cell.into());
        }
        for (known, number) in [(&mut self.with_point, as_point), (&mut self.with_comma, as_comma)]
        {
            *known = known
                .zip(number)
                .filter(|(known, new)| is_first || known.unit == new.unit)
                .map(|(known, new)| Numbers {
                    unit: new.unit,
                    has_fractions: known.has_fractions || new.has_fraction,
                    has_unbracketed: known.has_unbracketed || !new.is_bracketed,
                });
        }
        if may_be_dates && !dates::is_iso(cell) {
            let [by_day, by_month] =
                [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| dates::read(cell, order));
            self.day_first &= by_day.is_some();
            // Nobody writes the month first with points, where the day could be meant.
            self.month_first &= by_month.is_some()
                && !(cell.contains('.') && by_day.is_some() && by_day != by_month);
            self.spelt_date.get_or_insert_with(|| cell.into());
            if by_day != by_month {
                self.two_days.get_or_insert_with(|| cell.into());
            }
        }
    }

    fn may_be_numbers(&self) -> bool {
        self.with_point.or(self.with_comma).is_some()
    }

    pub fn holds_numbers(&self) -> bool {
        !self.is_empty && self.may_be_numbers()
    }

    /// A point between threes, as an address has too, does not show that a comma is the decimal mark.
    fn decimal_mark(&self) -> Option<DecimalMark> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(numbers)) if numbers.has_fractions => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    fn date_order(&self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (true, false) => Some(DateOrder::DayFirst),
            (false, true) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    pub fn settle(&self, name: String, table: Conventions) -> (Kind, Column) {
        let mut column = Column::named(name);
        let decimal = self.decimal_mark().or(table.decimal);
        let has_comma = self.marked.as_ref().is_some_and(|cell| cell.contains(','));
        let mark =
            decimal.unwrap_or(if has_comma { DecimalMark::Comma } else { DecimalMark::Point });
        let numbers = match mark {
            DecimalMark::Comma => self.with_comma,
            DecimalMark::Point => self.with_point,
        };
        let name = quoted(&column.name);
        let kind = if let Some(numbers) = numbers.filter(|numbers| numbers.has_unbracketed) {
            column.unit = numbers.unit;
            column.doubt = self.marked.as_ref().filter(|_| decimal.is_none()).map(|cell| {
                format!(
                    "{name} holds {cell}, whose separator may be for thousands or for decimals; \
                     say which is the decimal one with `decimal: \",\"` or `decimal: \".\"`"
                )
            });
            Kind::Numbers(numbers, mark)
        } else if self.spelt_date.is_some() && (self.day_first || self.month_first) {
            let order = self.date_order().or(table.dates);
            column.spelt_date.clone_from(&self.spelt_date);
            column.doubt_in_order = self.two_days.as_ref().filter(|_| order.is_none()).map(|cell| {
                format!(
                    "{name} holds dates such as {cell}, which may start with the day or the month; \
                     say which with `dates: day_first` or `dates: month_first`"
                )
            });
            Kind::Dates(order.unwrap_or(DateOrder::MonthFirst))
        } else {
            Kind::Text
        };
        if self.lacks_results {
            column.doubt = Some(format!(
                "{name} has a formula that was never worked out; open the file in a spreadsheet \
                 program, and save it"
            ));
        }
        column.declared = kind.declared().into();
        (kind, column)
    }
}

impl Conventions {
    /// What the author says comes first, then what the other columns show, then what is usual.
    pub fn of(surveys: &[Survey], settings: &TableSettings, origin: Origin) -> Self {
        let shown = settings.decimal.or(agreed(surveys.iter().filter_map(Survey::decimal_mark)));
        let decimal = match origin {
            Origin::Values => Some(DecimalMark::Point),
            Origin::Text => shown.or(Some(DecimalMark::Point)),
            Origin::TextWithSemicolons => shown,
        };
        Self {
            decimal,
            dates: settings.dates.or(agreed(surveys.iter().filter_map(Survey::date_order))),
        }
    }
}

fn agreed<T: PartialEq>(mut signs: impl Iterator<Item = T>) -> Option<T> {
    signs.next().filter(|first| signs.all(|other| other == *first))
}

impl Kind {
    fn declared(self) -> &'static str {
        match self {
            Self::Numbers(Numbers { has_fractions: false, .. }, _) => "INTEGER",
            Self::Numbers(..) => "REAL",
            Self::Dates(_) | Self::Text => "TEXT",
        }
    }

    pub fn declaration(self) -> String {
        match self {
            Self::Numbers(..) => self.declared().into(),
            Self::Dates(order) => format!("TEXT COLLATE {}", dates::collation(order)),
            Self::Text => "TEXT COLLATE NOCASE".into(),
        }
    }

    pub fn stored(self, cell: &str) -> ValueRef<'_> {
        let number =
            if let Self::Numbers(_, mark) = self { Number::read(cell, mark) } else { None };
        match (self, number) {
            (_, Some(number)) => number.stored(),
            (Self::Text, _) if !cell.is_empty() => cell.into(),
            (Self::Dates(_), _) if !is_missing(cell) => cell.into(),
            _ => ValueRef::Null,
        }
    }
}

fn is_missing(cell: &str) -> bool {
    cell.is_empty()
        || (cell.len() <= 4 && NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(cell)))
}
