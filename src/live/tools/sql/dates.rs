//! Dates that are kept as they were written, and still compare by time. Each order of day and month
//! is a collation.

use std::cmp::Ordering;

use rusqlite::Connection;

use crate::text::csv::DateOrder;
use crate::text::words::MONTHS;

/// A two-digit year under this is of the 21st century, as in a spreadsheet.
const PIVOT: u32 = 30;

/// From the year down to the second.
type Moment = [u32; 6];

pub(super) fn collation(order: DateOrder) -> &'static str {
    match order {
        DateOrder::DayFirst => "day_first",
        DateOrder::MonthFirst => "month_first",
    }
}

pub(super) fn register(connection: &Connection) -> rusqlite::Result<()> {
    [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter().try_for_each(|order| {
        connection.create_collation(collation(order), move |one, other| {
            match (bound(one, order), bound(other, order)) {
                (Some(one), Some(other)) => one.cmp(&other),
                (None, None) => one.cmp(other),
                (None, Some(_)) => Ordering::Less,
                (Some(_), None) => Ordering::Greater,
            }
        })
    })
}

/// A query may also compare with a year, or with a year and a month.
fn bound(text: &str, order: DateOrder) -> Option<Moment> {
    read(text, order).or_else(|| {
        let (year, month) = text.split_once('-').unwrap_or((text, "0"));
        Some([year.parse().ok()?, month.parse().ok()?, 0, 0, 0, 0])
    })
}

/// `order` matters only where both the day and the month are in figures, before the year.
pub(super) fn read(text: &str, order: DateOrder) -> Option<Moment> {
    let text = text.trim();
    let is_gap = |c| " /.,-:年月日".contains(c) || (c == 'T' && is_iso(text));
    let mut parts: Vec<_> = text.split(is_gap).filter(|part| !part.is_empty()).take(9).collect();
    let half = parts.pop_if(|last| ["am", "pm"].iter().any(|it| it.eq_ignore_ascii_case(last)));
    let figure = |part: &str| {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| part.strip_suffix(ending));
        Some(digits.unwrap_or(part)).filter(|it| it.len() <= 4)?.parse::<u32>().ok()
    };
    let named = |part: &str| {
        let is_it = |names: &&[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(part));
        MONTHS.iter().position(is_it).map(|position| position as u32 + 1)
    };
    let (year, month, day) = match parts[..] {
        [month, year] if year.len() == 4 => (year, named(month)?, 1),
        [year, month, day, ..] if year.len() == 4 && year.ends_with(char::is_numeric) => {
            (year, named(month).or(figure(month))?, figure(day)?)
        }
        [first, second, year, ..] => match (named(first), named(second), order) {
            (Some(month), ..) => (year, month, figure(second)?),
            (_, Some(month), _) => (year, month, figure(first)?),
            // A version, a score or a time has three short figures too.
            _ if year.len() < 4 && !text.contains('/') => return None,
            (.., DateOrder::DayFirst) => (year, figure(second)?, figure(first)?),
            (.., DateOrder::MonthFirst) => (year, figure(first)?, figure(second)?),
        },
        _ => return None,
    };
    let year = match (year.len(), figure(year)?) {
        (4, year) => year,
        (2, year) => year + if year < PIVOT { 2000 } else { 1900 },
        _ => return None,
    };
    let mut moment = [year, month, day, 0, 0, 0];
    for (position, part) in parts.iter().enumerate().skip(3) {
        *moment.get_mut(position)? = figure(part)?;
    }
    if let Some(half) = half {
        moment[3] = moment[3] % 12 + 12 * u32::from(half.eq_ignore_ascii_case("pm"));
    }
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(moment)
}

/// Such a date sorts by time as it is, and SQLite's functions take it.
pub(super) fn is_iso(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [b'1' | b'2', _, _, _, b'-', _, _, b'-', b'0'..=b'3', b'0'..=b'9', ..]
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_in_its_usual_spellings() {
        let third_of_february = Some([2024, 2, 3, 0, 0, 0]);
        for text in
            ["2/3/2024", "02/03/24", "2024/2/3", "2024年2月3日", "Feb 3rd, 2024", "3-FEB-24"]
        {
            assert_eq!(read(text, DateOrder::MonthFirst), third_of_february, "{text}");
        }
        assert_eq!(read("3.2.2024 1:05 PM", DateOrder::DayFirst), Some([2024, 2, 3, 13, 5, 0]));
        for text in ["13/2/2024", "1.2.10", "3-2-11", "10:11:12", "May", "May 3"] {
            assert_eq!(read(text, DateOrder::MonthFirst), None, "{text}");
        }
    }
}
