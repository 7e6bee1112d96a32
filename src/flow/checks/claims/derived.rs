//! A number that one step of arithmetic on the records gives. Among many such steps some would give
//! anything, so one counts only where a match by chance is unlikely.

use jiff::civil::{Date, Time};
use serde_json::Value;

use super::Basis;
use super::placed::Place;
use super::tables::Table;
use crate::text::json::text_of;
use crate::text::records::{List, Record};
use crate::text::values::{Form, Mention, sole_value};
use crate::text::without_float_noise;

const MOST_CHANCE: f64 = 1.0 / 50.0;
/// Steps within a record are tried for no more records than this, and no more of their fields.
const MOST_ROWS: usize = 3;
const MOST_FIELDS: usize = 20;

/// A value, and how it comes about.
type Step = (f64, String);

pub(super) fn basis_of(mention: &Mention, place: &Place, tables: &[Table]) -> Option<Basis> {
    let amount = mention.amount()?;
    let steps: Vec<_> = (tables.iter())
        .flat_map(|table| steps_in(&table.list, place).into_iter().map(move |step| (table, step)))
        .filter(|(_, (value, _))| (amount.abs() / 3.0..=amount.abs() * 3.0).contains(&value.abs()))
        .collect();
    // A guess lands somewhere within that factor of three, and each step covers a part of the range.
    let width = if mention.spread() > 0.0 { mention.spread() } else { last_digit(amount) };
    let chance = steps.len() as f64 * width / (amount.abs() * (3.0 - 1.0 / 3.0));
    let (table, (_, working)) = steps.into_iter().find(|(_, (value, _))| mention.admits(*value))?;
    (chance < MOST_CHANCE).then(|| Basis::Computed { tool: Some(table.from.clone()), working })
}

fn last_digit(amount: f64) -> f64 {
    let decimals = amount.to_string().split_once('.').map_or(0, |(_, digits)| digits.len());
    0.1_f64.powi(decimals as i32)
}

fn steps_in(list: &List, place: &Place) -> Vec<Step> {
    let (all, meant): (Vec<_>, _) = (list.rows.iter().collect(), place.rows_meant(list));
    let rows = if meant.is_empty() { &all } else { &meant };
    let mut steps = Vec::new();
    if rows.len() <= MOST_ROWS {
        steps.extend(rows.iter().flat_map(|row| within(row)));
    }
    if rows.len() > 1 {
        steps.push((rows.len() as f64, format!("the count of {} records", rows.len())));
        steps.extend(list.columns().into_iter().flat_map(|column| down(column, rows)));
    }
    steps
}

fn within(row: &Record) -> Vec<Step> {
    let cells = row.iter().filter_map(|(name, cell)| Some((name, cell, Quantity::of(cell)?)));
    let cells: Vec<_> = cells.take(MOST_FIELDS).collect();
    let mut steps = Vec::new();
    for (position, (name, cell, one)) in cells.iter().enumerate() {
        for (other_name, other_cell, other) in &cells[position + 1..] {
            let a = format!("{name} {}", text_of(cell));
            let b = format!("{other_name} {}", text_of(other_cell));
            if let (Quantity::Number(x), Quantity::Number(y)) = (*one, *other) {
                let ((small, less), (large, more)) =
                    if x < y { ((x, &a), (y, &b)) } else { ((y, &b), (x, &a)) };
                steps.extend([
                    (x * y, format!("{a} × {b}")),
                    (x + y, format!("{a} + {b}")),
                    (large - small, format!("{more} − {less}")),
                    (small / large * 100.0, format!("{less} as a share of {more}")),
                ]);
            } else {
                steps.extend(one.between(*other).map(|time| (time, format!("from {a} to {b}"))));
            }
        }
    }
    steps
}

fn down(column: &str, rows: &[&Record]) -> Vec<Step> {
    let cells = rows.iter().filter_map(|row| row.get(column).filter(|cell| !cell.is_null()));
    let numbers = cells.map(|cell| Quantity::of(cell)?.number()).collect::<Option<Vec<_>>>();
    let Some(numbers) = numbers.filter(|numbers| !numbers.is_empty()) else { return Vec::new() };
    let (count, total) = (numbers.len(), without_float_noise(numbers.iter().sum()));
    let least = numbers.iter().copied().fold(f64::INFINITY, f64::min);
    let most = numbers.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let steps =
        [("total", total), ("mean", total / count as f64), ("least", least), ("most", most)];
    steps
        .map(|(what, value)| (value, format!("the {what} of {column} over {count} records")))
        .into()
}

#[derive(Clone, Copy)]
enum Quantity {
    Number(f64),
    Date(Date),
    Time(Time),
}

impl Quantity {
    fn of(cell: &Value) -> Option<Self> {
        let Value::String(text) = cell else { return cell.as_f64().map(Self::Number) };
        let value = sole_value(text)?;
        match value.form() {
            Form::Number => value.amount().map(Self::Number),
            Form::Date => value.iso_dates().first()?.parse().ok().map(Self::Date),
            Form::Time => text.parse().ok().map(Self::Time),
            Form::Id | Form::Url | Form::Text => None,
        }
    }

    fn number(self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    /// In days between dates, and in minutes between times.
    fn between(self, other: Self) -> Option<f64> {
        match (self, other) {
            (Self::Date(one), Self::Date(other)) => {
                Some(one.duration_until(other).as_secs_f64().abs() / 86_400.0)
            }
            (Self::Time(one), Self::Time(other)) => {
                Some(one.duration_until(other).as_secs_f64().abs() / 60.0)
            }
            _ => None,
        }
    }
}
