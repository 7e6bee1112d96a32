//! Numbers, with their sign, separators, scale and unit.

use super::amount::{Magnitude, Number};
use super::calendar::{self, Date};
use super::scanner::{Scanner, is_digit, is_latin, is_word};
use super::units::Unit;
use super::{Reading, numerals};
use crate::text::words::MINUS;

/// Reads a number with all that belongs to it.
pub(super) fn quantity(scanner: &mut Scanner<'_>) -> Option<Vec<Reading>> {
    let start = *scanner;
    let mut is_negative = minus(scanner).is_some();
    let leading = Unit::read_leading(scanner);
    if leading.is_some() {
        scanner.eat(" ");
        is_negative |= scanner.eat("-").is_some();
    }
    let numeral = *scanner;
    let is_in_digits = scanner.rest().starts_with(is_digit) || scanner.continues_with(&['.']);
    let magnitude = if is_in_digits { scaled(scanner, leading)? } else { numerals::read(scanner)? };
    let written = &numeral.rest()[..scanner.at - numeral.at];
    let is_ordinal = is_in_digits && scanner.any(&["st", "nd", "rd", "th"]).is_some();
    let trailing = scanner.attempt(|ahead| {
        ahead.any(&[" ", "-"]);
        Unit::read(ahead).filter(|unit| !is_ordinal && Unit::agree(leading, Some(*unit)))
    });
    let unit = leading.or(trailing).or_else(|| Unit::of_key(start.before()));
    if !is_in_digits && !numerals::is_claim(written, unit, scanner.rest()) {
        return None;
    }
    is_negative |= scanner.any(&[" below zero", " below freezing"]).is_some();

    let (amount, (least, most)) =
        (magnitude.amount, magnitude.stands_for(start.before(), *scanner));
    let mut readings = vec![Reading::Number(if is_negative {
        Number { amount: -amount, unit, stands_for: (-most, -least) }
    } else {
        Number { amount, unit, stands_for: (least, most) }
    })];
    if (is_ordinal || scanner.before().ends_with('日') || calendar::is_last_day(start.before()))
        && let Ok(day @ 1..=31) = written.parse()
    {
        readings.push(Reading::Date(Date { year: None, month: None, day: Some(day) }));
    }
    if unit.is_none() && !is_negative {
        readings.extend(calendar::start_of_hours(numeral));
        // "3,5" may as well be two numbers.
        if !magnitude.is_grouped && written.contains(',') {
            readings.extend(each_number(written.split(',')));
        }
    }
    Some(readings)
}

/// Reads `4/5`, which may be two numbers, a fraction or a day of the year.
pub(super) fn fraction(scanner: &mut Scanner<'_>) -> Option<Vec<Reading>> {
    let above = scanner.small(1, 31)?;
    scanner.eat("/")?;
    let below = scanner.small(1, 31)?;
    if scanner.continues_with(&['.', ',', '/']) || scanner.clone().spaced(Unit::read).is_some() {
        return None;
    }
    let both = [above, below].map(|n| Reading::Number(Number::exactly(n.into(), None)));
    let days = [(above, below), (below, above)].map(|(month, day)| Date::new(None, month, day));
    let days = days.into_iter().flatten().map(Reading::Date);
    Some(std::iter::once(Reading::All(both.into())).chain(days).collect())
}

/// All of `parts` as whole numbers, if that is what they are.
fn each_number<'a>(parts: impl Iterator<Item = &'a str>) -> Option<Reading> {
    let numbers =
        parts.map(|part| Some(Reading::Number(Number::exactly(part.parse().ok()?, None))));
    numbers.collect::<Option<_>>().map(Reading::All)
}

fn minus(scanner: &mut Scanner<'_>) -> Option<()> {
    if scanner.any(MINUS).is_some() {
        scanner.take_while(|c| c == ' ');
        return Some(());
    }
    if scanner.before().ends_with(|c| is_word(c) || c == '-') { None } else { scanner.eat("-") }
}

/// Reads digits with their scale: `1.2 million`, `$5k`, `3億2000万`.
fn scaled(scanner: &mut Scanner<'_>, leading: Option<Unit>) -> Option<Magnitude> {
    let first = decimal(scanner, leading)?;
    if let Some(scale) = numerals::english_scale(scanner, leading.is_some_and(Unit::is_currency)) {
        return first.times(scale);
    }
    let mut total = numerals::KanjiSum::default();
    let mut part = first;
    while total.add(part, scanner).is_some() {
        match scanner.attempt(|ahead| decimal(ahead, leading)) {
            Some(next) => part = next,
            None => return total.finish(None),
        }
    }
    total.finish(Some(part))
}

/// Reads `1,234.5`, `1.234,5` or `1.2e3`.
fn decimal(scanner: &mut Scanner<'_>, leading: Option<Unit>) -> Option<Magnitude> {
    // In a row of CSV or a JSON array, a comma parts two numbers.
    let before = scanner.before().trim_end_matches('-');
    let is_in_row = before.ends_with([',', '[']);
    let is_euros =
        |mut after: Scanner<'_>| leading.or(after.spaced(Unit::read)) == Some(Unit::EURO);
    for (separator, point) in [(",", "."), ("'", "."), ("'", ","), (".", ",")] {
        let found = scanner.attempt(|ahead| {
            let mut whole = ahead.digits(1, 3).filter(|head| !head.starts_with('0'))?.to_owned();
            let mut groups = 0;
            while let Some(group) =
                ahead.attempt(|a| a.eat(separator).and_then(|()| a.digits(3, 3)))
            {
                whole.push_str(group);
                groups += 1;
            }
            let decimals = decimals(ahead, point);
            let is_a_point =
                separator == "." && groups == 1 && decimals.is_empty() && !is_euros(*ahead);
            if groups == 0 || is_a_point || is_in_row || row_goes_on(*ahead) {
                return None;
            }
            Magnitude::of(&whole, decimals, true)
        });
        if found.is_some() {
            return found;
        }
    }
    if scanner.rest().starts_with('.') && !(before.is_empty() || before.ends_with([' ', '(', '$']))
    {
        return None;
    }
    let whole = scanner.take_while(is_digit);
    let after_comma = scanner.attempt(|ahead| {
        ahead.eat(",")?;
        let digits = ahead.digits(1, if whole == "0" { 9 } else { 2 })?;
        let goes_on = row_goes_on(*ahead) || ahead.continues_with(&['.', '-', ':', '/']);
        (!is_in_row && !goes_on).then_some(digits)
    });
    let decimals = after_comma.unwrap_or_else(|| decimals(scanner, "."));
    let plain = Magnitude::of(whole, decimals, false)?;
    Some(scanner.attempt(|ahead| exponent(ahead, plain)).unwrap_or(plain))
}

fn row_goes_on(after: Scanner<'_>) -> bool {
    after.rest().strip_prefix(',').is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}

fn decimals<'a>(scanner: &mut Scanner<'a>, point: &str) -> &'a str {
    scanner
        .attempt(|ahead| ahead.eat(point).and_then(|()| ahead.digits(1, usize::MAX)))
        .unwrap_or("")
}

fn exponent(scanner: &mut Scanner<'_>, base: Magnitude) -> Option<Magnitude> {
    scanner.eat("e")?;
    let is_negative = scanner.any(&["-", "+"]) == Some("-");
    let power = 10_i128.pow(scanner.small(0, 20)?.into());
    if scanner.rest().starts_with(is_latin) {
        None
    } else if is_negative {
        Some(Magnitude { amount: base.amount / power, step: (base.step / power).max(1), ..base })
    } else {
        base.times(power)
    }
}
