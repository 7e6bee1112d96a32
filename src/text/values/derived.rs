//! Arithmetic that an answer shows: sums, differences and percentages.

use super::Mention;
use super::amount::{Number, real};
use super::units::Unit;

/// Only so many numbers to each side are tried in pairs. Among many, some pair gives anything.
const NEARBY: usize = 4;
/// The most numbers that one total adds up.
const LONGEST_SUM: usize = 50;

/// The supported numbers of an answer, each with its place, in order.
pub(crate) struct Operands(Vec<(usize, Number)>);

impl Operands {
    pub fn of<'m>(given: impl IntoIterator<Item = &'m Mention>) -> Self {
        Self(given.into_iter().filter_map(|it| Some((it.range.start, it.number()?))).collect())
    }

    /// Whether `mention` follows from the numbers around it. If so, later ones may follow from it.
    pub fn derive(&mut self, mention: &Mention) -> bool {
        let Some(result) = mention.number() else { return false };
        let place = self.0.partition_point(|(at, _)| *at < mention.range.start);
        let (before, after) = self.0.split_at(place);
        let nearby = &self.0[place.saturating_sub(NEARBY)..self.0.len().min(place + NEARBY)];
        let from_a_pair = nearby.iter().any(|(at, one)| {
            nearby.iter().any(|(other_at, other)| at != other_at && follows(result, *one, *other))
        });
        let is_derived =
            from_a_pair || is_total(result, before.iter().rev()) || is_total(result, after.iter());
        if is_derived {
            self.0.insert(place, (mention.range.start, result));
        }
        is_derived
    }
}

fn follows(result: Number, one: Number, other: Number) -> bool {
    let are_alike = Unit::agree(one.unit, other.unit);
    let is_in_their_unit =
        Unit::agree(result.unit, one.unit) && Unit::agree(result.unit, other.unit);
    if are_alike
        && is_in_their_unit
        && (is(result, one.amount + other.amount) || is(result, (one.amount - other.amount).abs()))
    {
        return true;
    }
    let (a, b) = (real(one.amount), real(other.amount));
    let percentages = if result.unit == Some(Unit::PERCENT) && are_alike {
        [a / b * 100.0, (a - b) / b * 100.0, (b - a) / b * 100.0]
    } else if other.unit == Some(Unit::PERCENT) && Unit::agree(result.unit, one.unit) {
        [a * b / 100.0, a + a * b / 100.0, a - a * b / 100.0]
    } else {
        return false;
    };
    percentages.iter().any(|value| result.admits(*value))
}

/// Whether the first few of `numbers` that are in the unit of `total` add up to it.
fn is_total<'a>(total: Number, numbers: impl Iterator<Item = &'a (usize, Number)>) -> bool {
    let mut sum = 0;
    numbers.take(LONGEST_SUM).filter(|(_, number)| number.unit == total.unit).any(|(_, number)| {
        sum += number.amount;
        is(total, sum)
    })
}

fn is(number: Number, amount: i128) -> bool {
    (number.stands_for.0..=number.stands_for.1).contains(&amount)
}
