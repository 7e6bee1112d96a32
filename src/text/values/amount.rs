//! Exact amounts, and what each may be a rounding of.

use super::scanner::{Scanner, ends_with_any};
use super::units::Unit;
use crate::text::words::{FLOORS, HEDGES, LATE_FLOORS, LATE_HEDGES};

/// Amounts are fixed-point, since a float would take two long order numbers for the same.
const DECIMALS: u32 = 16;
pub(super) const ONE: i128 = 10_i128.pow(DECIMALS);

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

    /// Whether this is `value`, or a rounding of it.
    pub fn admits(self, value: f64) -> bool {
        let slack = 1e-9 * value.abs().max(1.0);
        (real(self.stands_for.0) - slack..=real(self.stands_for.1) + slack).contains(&value)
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
    pub fn of(whole: &str, decimals: &str, is_grouped: bool) -> Option<Self> {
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
    pub fn stands_for(self, before: &str, mut after: Scanner<'_>) -> (i128, i128) {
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

pub(super) fn real(amount: i128) -> f64 {
    amount as f64 / ONE as f64
}
