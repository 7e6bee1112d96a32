//! Dates, and times of day.

use super::Reading;
use super::scanner::{Scanner, is_digit, is_latin};
use super::units::Unit;
use crate::text::words::MONTHS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Date {
    pub year: Option<u16>,
    pub month: Option<u8>,
    pub day: Option<u8>,
}

impl Date {
    pub fn new(year: Option<u16>, month: u8, day: u8) -> Option<Self> {
        (month <= 12).then_some(Self { year, month: Some(month), day: Some(day) })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Time {
    pub hour: u8,
    pub minute: u8,
    pub second: Option<u8>,
}

pub(super) fn date(scanner: &mut Scanner<'_>) -> Option<Vec<Reading>> {
    let single = [year_first, japanese_date, day_first, month_first];
    let dates = match single.into_iter().find_map(|reader| scanner.attempt(reader)) {
        Some(date) => vec![date],
        None => year_last(scanner)?,
    };
    Some(dates.into_iter().map(Reading::Date).collect())
}

/// 2026-05-05 or 2026/5/5.
fn year_first(scanner: &mut Scanner<'_>) -> Option<Date> {
    let year = year(scanner)?;
    let mark = scanner.any(&["-", "/", "."])?;
    let month = scanner.small(1, 12)?;
    scanner.eat(mark)?;
    Date::new(Some(year), month, scanner.small(1, 31)?)
}

/// 5/6/2026, in which either number may be the month. With full stops the day comes first.
fn year_last(scanner: &mut Scanner<'_>) -> Option<Vec<Date>> {
    let first = scanner.small(1, 31)?;
    let mark = scanner.any(&["-", "/", "."])?;
    let second = scanner.small(1, 31)?;
    scanner.eat(mark)?;
    let year = match year(scanner) {
        Some(year) => year,
        None if mark == "/" => 2000 + scanner.digits(2, 2)?.parse::<u16>().ok()?,
        None => return None,
    };
    let by_day = Date::new(Some(year), second, first);
    let by_month = Date::new(Some(year), first, second).filter(|_| mark != "." || by_day.is_none());
    Some(by_month.into_iter().chain(by_day).collect::<Vec<_>>()).filter(|dates| !dates.is_empty())
}

/// 2026年5月5日, with or without its year and its day.
fn japanese_date(scanner: &mut Scanner<'_>) -> Option<Date> {
    let year = scanner.attempt(|ahead| {
        let year = year(ahead).or_else(|| era_year(ahead))?;
        ahead.spaced(|ahead| ahead.eat("年"))?;
        ahead.eat(" ");
        Some(year)
    });
    let month = counted(scanner, 1, 12, "月")?;
    let day = scanner.spaced(|ahead| counted(ahead, 1, 31, "日"));
    Some(Date { year, month: Some(month), day })
}

fn era_year(scanner: &mut Scanner<'_>) -> Option<u16> {
    let eras = [("令和", 2018), ("平成", 1988), ("昭和", 1925)];
    let (_, start) = eras.into_iter().find(|(era, _)| scanner.eat(era).is_some())?;
    Some(start + u16::from(scanner.small(1, 64).or_else(|| scanner.eat("元").map(|()| 1))?))
}

/// 5 May 2026, or the 5th of May.
fn day_first(scanner: &mut Scanner<'_>) -> Option<Date> {
    let day = day(scanner)?;
    scanner.any(&[" of ", " de ", ". ", " ", "-"])?;
    let month = month(scanner)?;
    // In "12 May 5, 2026" the first number is something else.
    if scanner.clone().spaced(day_of_month).is_some() {
        return None;
    }
    Date::new(later_year(scanner), month, day)
}

/// May 5, 2026, with or without its year or its day.
fn month_first(scanner: &mut Scanner<'_>) -> Option<Date> {
    let month = month(scanner)?;
    scanner.eat(".");
    let day = scanner.spaced(day_of_month);
    let year = later_year(scanner);
    (day.is_some() || year.is_some()).then_some(Date { year, month: Some(month), day })
}

fn day_of_month(scanner: &mut Scanner<'_>) -> Option<u8> {
    let day = day(scanner)?;
    let is_more = scanner.continues_with(&['.', ':']) || scanner.clone().spaced(meridiem).is_some();
    (!is_more && Unit::read(&mut scanner.clone()).is_none()).then_some(day)
}

fn day(scanner: &mut Scanner<'_>) -> Option<u8> {
    let day = scanner.small(1, 31)?;
    scanner.any(&["st", "nd", "rd", "th", "er"]);
    Some(day)
}

fn month(scanner: &mut Scanner<'_>) -> Option<u8> {
    let word = scanner.take_while(is_latin);
    let is_named = |names: &&[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(word));
    let is_verb = matches!(word, "may" | "march" | "mar");
    if is_verb { None } else { MONTHS.iter().position(is_named).map(|place| place as u8 + 1) }
}

fn year(scanner: &mut Scanner<'_>) -> Option<u16> {
    scanner.attempt(|ahead| {
        ahead.digits(4, 4)?.parse().ok().filter(|year| (1000..2400).contains(year))
    })
}

fn later_year(scanner: &mut Scanner<'_>) -> Option<u16> {
    scanner.attempt(|ahead| {
        ahead.any(&[", ", " of ", " de ", " ", ",", "-"]).and_then(|_| year(ahead))
    })
}

/// A small number and the word that counts it, such as 5月.
fn counted(scanner: &mut Scanner<'_>, least: u8, most: u8, counter: &str) -> Option<u8> {
    scanner.attempt(|ahead| {
        let count = ahead.small(least, most)?;
        ahead.spaced(|ahead| ahead.eat(counter))?;
        (!ahead.rest().starts_with('間')).then_some(count)
    })
}

/// Reads 21:00, 9 pm or 午後9時. The first reading is the time as it is written.
pub(super) fn time(scanner: &mut Scanner<'_>) -> Option<Vec<Reading>> {
    // The T of a timestamp.
    if scanner.before().ends_with(is_digit) {
        scanner.eat("T");
    }
    let early = scanner
        .any(&["午前", "朝", "午後", "夕方", "夜"])
        .map(|word| !matches!(word, "午前" | "朝"));
    if early.is_some() {
        scanner.eat(" ");
    }
    let is_padded = scanner.rest().starts_with('0');
    let mut time = scanner.attempt(japanese_time).or_else(|| clock_time(scanner))?;
    let is_afternoon = early.or_else(|| scanner.spaced(meridiem));
    let mut readings = Vec::new();
    match is_afternoon {
        Some(is_afternoon) if time.hour <= 12 => {
            time.hour = time.hour % 12 + if is_afternoon { 12 } else { 0 };
        }
        None if time.hour < 12 && !is_padded => {
            readings.push(Reading::Time(Time { hour: time.hour + 12, ..time }));
        }
        _ => time.hour %= 24,
    }
    readings.insert(0, Reading::Time(time));
    Some(readings)
}

/// The time that a number such as 9.40 may be, as `time` would read 9:40.
pub(super) fn dotted_time(number: &str) -> Option<Vec<Reading>> {
    let (hour, minute) = number.split_once('.')?;
    let is_time = matches!((hour.len(), minute.len()), (1 | 2, 2));
    is_time.then(|| time(&mut Scanner::new(&format!("{hour}:{minute}"), 0)))?
}

fn japanese_time(scanner: &mut Scanner<'_>) -> Option<Time> {
    let hour = counted(scanner, 0, 24, "時")?;
    let half = scanner.eat("半").map(|()| 30);
    let minute = half.or_else(|| scanner.spaced(|ahead| counted(ahead, 0, 59, "分")));
    let second = scanner.spaced(|ahead| counted(ahead, 0, 59, "秒"));
    Some(Time { hour, minute: minute.unwrap_or(0), second })
}

fn clock_time(scanner: &mut Scanner<'_>) -> Option<Time> {
    let sixtieths = |scanner: &mut Scanner<'_>, mark| {
        scanner.attempt(|ahead| {
            ahead.eat(mark)?;
            // 9:0 is a time without its padding, but 3:2 is a ratio or a score.
            let digits = ahead.digits(1, 2).filter(|digits| digits.len() == 2 || *digits == "0")?;
            digits.parse().ok().filter(|count| *count < 60)
        })
    };
    let hour = scanner.small(0, 24)?;
    if let Some(minute) = sixtieths(scanner, ":") {
        let second = sixtieths(scanner, ":");
        if second.is_some() {
            scanner.attempt(|ahead| ahead.eat(".").and_then(|()| ahead.digits(1, 9)));
        }
        return Some(Time { hour, minute, second });
    }
    let minute = sixtieths(scanner, ".").unwrap_or(0);
    let is_time = scanner.eat(" o'clock").is_some() || scanner.clone().spaced(meridiem).is_some();
    is_time.then_some(Time { hour, minute, second: None })
}

/// Reads am or pm, and tells whether it was pm.
fn meridiem(scanner: &mut Scanner<'_>) -> Option<bool> {
    scanner.any(&["am", "a.m.", "a.m", "pm", "p.m.", "p.m"]).map(|word| word.starts_with('p'))
}

/// Whether the number after `before` ends a range of days, as in "May 5-7".
pub(super) fn is_last_day(before: &str) -> bool {
    let Some(first) = before.strip_suffix('-').filter(|first| first.ends_with(is_digit)) else {
        return false;
    };
    let lead = first.trim_end_matches(is_digit).trim_end_matches(' ');
    month(&mut Scanner::new(lead, lead.trim_end_matches(is_latin).len())).is_some()
}

/// The times that the 5 of "5-9 pm" may be.
pub(super) fn start_of_hours(mut scanner: Scanner<'_>) -> Vec<Reading> {
    let hour = scanner.attempt(|ahead| {
        let hour = ahead.small(0, 24)?;
        ahead.any(&["-", " - ", " to ", " and ", " for ", "~", "〜"])?;
        time(ahead).map(|_| hour)
    });
    let hours = hour.into_iter().flat_map(|hour| [hour, if hour < 12 { hour + 12 } else { hour }]);
    hours.map(|hour| Reading::Time(Time { hour, minute: 0, second: None })).collect()
}
