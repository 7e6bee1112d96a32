//! The order of a column's cells.

use serde_json::Value;

use crate::text::values::{Form, sole_value};

#[derive(PartialEq, PartialOrd)]
pub(crate) enum Rank {
    Amount(f64),
    /// In a form that sorts as text.
    Moment(String),
}

impl Rank {
    pub fn of(cell: &Value) -> Option<Self> {
        cell.as_str().map_or_else(|| cell.as_f64().map(Self::Amount), Self::of_text)
    }

    pub fn of_text(text: &str) -> Option<Self> {
        if text.get(..10).is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok()) {
            return Some(Self::Moment(text.into()));
        }
        let value = sole_value(text)?;
        match (value.form(), &value.iso_dates()[..]) {
            (Form::Number, _) => value.amount().map(Self::Amount),
            (Form::Date, [date]) => Some(Self::Moment(date.clone())),
            (Form::Time, _) => {
                text.parse::<jiff::civil::Time>().ok().map(|it| Self::Moment(it.to_string()))
            }
            _ => None,
        }
    }
}
