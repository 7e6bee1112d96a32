//! Numbers in words, English and Japanese.

use super::Reading;
use super::amount::{Magnitude, Number, ONE};
use super::calendar::Time;
use super::scanner::{Scanner, is_latin};
use super::units::Unit;
use crate::text::words::{KANJI_DIGITS, ORDINALS, SMALL, TENS};

const MYRIAD: i128 = 10_000;
/// The English words that [`casual`] reads besides numbers.
pub(super) const IN_PASSING: &[&str] = &["dozen", "noon", "midday", "midnight"];

/// Reads "twenty-four" or 二十四.
pub(super) fn read(scanner: &mut Scanner<'_>) -> Option<Magnitude> {
    if scanner.rest().starts_with(is_latin) { english(scanner) } else { japanese(scanner) }
}

/// Whether a number in words states a value. "Two reasons", "one day" and 十分 are only prose,
/// but nobody says "forty-seven" or 四十七個 in passing.
pub(super) fn is_claim(written: &str, unit: Option<Unit>, after: &str) -> bool {
    let is_exact = written.contains('-') || after.starts_with(['個', '件', '台', '枚', '名', '冊']);
    (unit.is_some() || is_exact)
        && written.chars().count() > 1
        && !written.eq_ignore_ascii_case("one")
}

/// Reads a word that gives a value in passing.
pub(super) fn casual(scanner: &mut Scanner<'_>) -> Option<Vec<Reading>> {
    let whole = |n| Reading::Number(Number::exactly(n, None));
    let hour = |hour| Reading::Time(Time { hour, minute: 0, second: None });
    let reading = if let Some(Magnitude { amount, .. }) = scanner.attempt(read) {
        Reading::Number(Number { amount, unit: None, stands_for: (amount, amount) })
    } else if let Some(place) = position(scanner, ORDINALS) {
        whole(place + 1)
    } else if scanner.eat("dozen").is_some() {
        whole(12)
    } else if scanner.any(&["noon", "midday", "正午"]).is_some() {
        hour(12)
    } else {
        scanner.eat("midnight")?;
        hour(0)
    };
    Some(vec![reading])
}

/// Reads "million" and the like. A lone `m` or `b` is a scale only in a sum of money.
pub(super) fn english_scale(scanner: &mut Scanner<'_>, is_money: bool) -> Option<i128> {
    let thousands = scanner.attempt(|ahead| {
        if let Some(place) = position(ahead, &["k", "m", "b"]) {
            let is_scale = place == 0 || is_money || ahead.before().ends_with('M');
            return is_scale.then_some(place);
        }
        ahead.any(&[" ", "-"]);
        position(ahead, &["thousand", "million", "billion", "trillion"])
            .or_else(|| ahead.eat("bn").map(|()| 2))
    })?;
    Some(1000_i128.pow(thousands + 1))
}

fn position(scanner: &mut Scanner<'_>, words: &[&str]) -> Option<u32> {
    words.iter().position(|word| scanner.eat(word).is_some()).map(|place| place as u32)
}

fn whole(n: u32) -> Magnitude {
    Magnitude { amount: i128::from(n) * ONE, step: ONE, is_grouped: false }
}

fn english(scanner: &mut Scanner<'_>) -> Option<Magnitude> {
    let mut count = below_hundred(scanner)?;
    if scanner.eat(" hundred").is_some() {
        let rest =
            scanner.attempt(|ahead| ahead.any(&[" and ", " "]).and_then(|_| below_hundred(ahead)));
        count = count * 100 + rest.unwrap_or(0);
    }
    whole(count).times(english_scale(scanner, false).unwrap_or(1))
}

fn below_hundred(scanner: &mut Scanner<'_>) -> Option<u32> {
    let Some(tens) = position(scanner, TENS) else { return position(scanner, SMALL) };
    let ones =
        scanner.attempt(|ahead| ahead.any(&["-", " "]).and_then(|_| position(ahead, &SMALL[..10])));
    Some((tens + 2) * 10 + ones.unwrap_or(0))
}

fn japanese(scanner: &mut Scanner<'_>) -> Option<Magnitude> {
    let mut total = KanjiSum::default();
    loop {
        let digits = scanner.take_while(|c| KANJI_DIGITS.contains(c));
        let mut count = 0_u32;
        for digit in digits.chars() {
            let value = KANJI_DIGITS.chars().position(|known| known == digit)?;
            count = count.checked_mul(10)?.checked_add(value as u32)?;
        }
        if digits.is_empty() && !scanner.rest().starts_with(['十', '百', '千']) {
            return total.finish(None);
        }
        let part = whole(if digits.is_empty() { 1 } else { count });
        if total.add(part, scanner).is_none() {
            return total.finish(Some(part));
        }
    }
}

/// A number such as 1億2千500万, as far as it has been read.
#[derive(Default)]
pub(super) struct KanjiSum {
    /// The parts that 万, 億 or 兆 has closed.
    closed: i128,
    open: i128,
    step: Option<i128>,
}

impl KanjiSum {
    /// Reads the scale that follows `part`, if one does, and adds the two.
    pub fn add(&mut self, part: Magnitude, scanner: &mut Scanner<'_>) -> Option<()> {
        scanner.attempt(|ahead| {
            let small = position(ahead, &["十", "百", "千"]).map(|place| 10_i128.pow(place + 1));
            let large = ahead.spaced(|ahead| position(ahead, &["万", "億", "兆"]));
            let large = large.map(|place| MYRIAD.pow(place + 1));
            small.or(large)?;
            let part = part.times(small.unwrap_or(1))?;
            let sum =
                Magnitude { amount: self.open + part.amount, ..part }.times(large.unwrap_or(1))?;
            if large.is_some() {
                (self.closed, self.open) = (self.closed.checked_add(sum.amount)?, 0);
            } else {
                self.open = sum.amount;
            }
            self.step = Some(sum.step);
            Some(())
        })
    }

    /// The whole number, given the last part if that had no scale.
    pub fn finish(self, last: Option<Magnitude>) -> Option<Magnitude> {
        let Some(step) = self.step else { return last };
        let (rest, step) = last.map_or((0, step), |last| (last.amount, last.step));
        let amount = self.closed.checked_add(self.open + rest)?;
        Magnitude { amount, step, is_grouped: true }.times(1)
    }
}
