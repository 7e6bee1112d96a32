//! Numbers, with their sign, separators, scale and unit.

use super::calendar::{self, Date};
use super::scanner::{Scanner, ends_with_any, is_digit, is_latin, is_word};
use super::units::Unit;
use super::{Reading, numerals};

/// Amounts are fixed-point, since a float would take two long order numbers for the same.
const DECIMALS: u32 = 16;
pub(super) const ONE: i128 = 10_i128.pow(DECIMALS);

const HEDGES: &[&str] = &[
    "about",
    "around",
    "approximately",
    "approx.",
    "roughly",
    "nearly",
    "almost",
    "some",
    "~",
    "≈",
    "約",
    "およそ",
    "ほぼ",
];
const LATE_HEDGES: &[&str] = &["ほど", "程度", "前後", "くらい", "ぐらい", "近く", "弱"];
const FLOORS: &[&str] = &["over", "more than", "above", "at least"];
const LATE_FLOORS: &[&str] = &["以上", "超", "余り", "強", "+"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub amount: i128,
    pub unit: Option<Unit>,
    /// The least and the most amount of which this may be a rounding.
    pub stands_for: (i128, i128),
}

impl Number {
    pub fn exactly(whole: u32, unit: Option<Unit>) -> Self {
        let amount = i128::from(whole) * ONE;
        Self { amount, unit, stands_for: (amount, amount) }
    }
}

/// A number without sign or unit.
#[derive(Clone, Copy)]
pub(super) struct Magnitude {
    pub amount: i128,
    /// What the last digit is worth.
    pub step: i128,
    /// It has separators or a scale, as an amount has and a year or a phone number has not.
    pub is_grouped: bool,
}

impl Magnitude {
    fn of(whole: &str, decimals: &str, is_grouped: bool) -> Option<Self> {
        let decimals = &decimals[..decimals.len().min(DECIMALS as usize)];
        let step = ONE / 10_i128.pow(decimals.len() as u32);
        let amount = [whole, decimals].concat().parse::<i128>().ok()?.checked_mul(step)?;
        Self { amount, step, is_grouped }.times(1)
    }

    /// Leaves room to add amounts without overflow.
    pub fn times(self, scale: i128) -> Option<Self> {
        let scaled = |n: i128| n.checked_mul(scale).filter(|n| *n < i128::MAX / 100);
        let is_grouped = self.is_grouped || scale > 1;
        Some(Self { amount: scaled(self.amount)?, step: scaled(self.step)?, is_grouped })
    }

    /// What may be rounded to this. Unless the text says that it rounds, two digits must be left:
    /// 24 may be 23.7, but 5 is not 5.2, and 2020 is not 2023.
    fn stands_for(self, before: &str, mut after: Scanner<'_>) -> (i128, i128) {
        let before = before.trim_end_matches([' ', '*']);
        let is_floor = ends_with_any(before, FLOORS) || after.any(LATE_FLOORS).is_some();
        let is_hedged =
            is_floor || ends_with_any(before, HEDGES) || after.any(LATE_HEDGES).is_some();
        let least_digits = if is_hedged { 1 } else { 10 };
        let mut step = self.step;
        if self.amount / step < least_digits {
            return (self.amount, self.amount);
        }
        while (is_hedged || self.is_grouped)
            && self.amount % (step * 10) == 0
            && self.amount / (step * 10) >= least_digits
        {
            step *= 10;
        }
        if is_floor {
            (self.amount, self.amount + step - 1)
        } else {
            (self.amount - step / 2, self.amount + step / 2)
        }
    }
}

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
    if scanner.any(&["minus ", "negative ", "マイナス", "氷点下", "零下"]).is_some() {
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
