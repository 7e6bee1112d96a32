//! How much of a pass rate, and of a drop in one, may be chance.

/// The normal quantile that leaves 2.5% on each side.
const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Share {
    pub passed: u64,
    pub runs: u64,
}

impl Share {
    /// Wilson's 95% interval, which holds up for few runs and for rates near 0 and 1.
    pub fn interval(self) -> [f64; 2] {
        if self.runs == 0 {
            return [0.0, 1.0];
        }
        let (passed, runs) = (self.passed as f64, self.runs as f64);
        let middle = passed + Z * Z / 2.0;
        let reach = Z * (passed * (runs - passed) / runs + Z * Z / 4.0).sqrt();
        let ends = [middle - reach, middle + reach].map(|end| end / (runs + Z * Z));
        ends.map(|end| (end.clamp(0.0, 1.0) * 1e4).round() / 1e4)
    }
}

/// The probability of so few passes now, had nothing changed since before. This is Fisher's exact
/// test within each case, so that hard and easy cases do not blur each other.
pub(super) fn chance_of_drop(cases: &[(Share, Share)]) -> f64 {
    let (mut odds, mut passed) = (vec![1.0], 0);
    for &(before, now) in cases {
        let (fewest, own) = passes_by_chance(before, now);
        let mut sums = vec![0.0; odds.len() + own.len() - 1];
        for (so_far, a) in odds.iter().enumerate() {
            for (more, b) in own.iter().enumerate() {
                sums[so_far + more] += a * b;
            }
        }
        (odds, passed) = (sums, passed + now.passed - fewest);
    }
    odds.iter().zip(0..=passed).map(|(odds, _)| odds).sum::<f64>().min(1.0)
}

/// Deals a case's passes out at random between then and now. Gives the fewest that can fall to now,
/// and the probability of each count from there on.
fn passes_by_chance(before: Share, now: Share) -> (u64, Vec<f64>) {
    let passes = before.passed + now.passed;
    let (fewest, most) = (passes.saturating_sub(before.runs), passes.min(now.runs));
    // In logarithms, since the weights themselves overflow.
    let mut weights = vec![0.0];
    for count in fewest..most {
        let up = (passes - count) as f64 * (now.runs - count) as f64;
        let down = (count + 1) as f64 * (before.runs + count + 1 - passes) as f64;
        weights.push(weights[weights.len() - 1] + (up / down).ln());
    }
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let weights: Vec<f64> = weights.iter().map(|weight| (weight - largest).exp()).collect();
    let total: f64 = weights.iter().sum();
    (fewest, weights.iter().map(|weight| weight / total).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(passed: u64, runs: u64) -> Share {
        Share { passed, runs }
    }

    #[test]
    fn intervals_are_wilsons() {
        assert_eq!(share(3, 4).interval(), [0.3006, 0.9544]);
        assert_eq!(share(0, 10).interval(), [0.0, 0.2775]);
        assert_eq!(share(81, 263).interval(), [0.2553, 0.3662]);
    }

    #[test]
    fn a_drop_is_weighed_within_each_case() {
        let steady = (share(3, 3), share(3, 3));
        for (cases, expected) in [
            // Fisher's tea tasting.
            (vec![(share(3, 4), share(1, 4))], 17.0 / 70.0),
            (vec![(share(4, 4), share(0, 4))], 1.0 / 70.0),
            (vec![(share(4, 4), share(0, 4)), steady, steady], 1.0 / 70.0),
            (vec![(share(1, 1), share(0, 1)); 5], 1.0 / 32.0),
            (vec![(share(0, 3), share(3, 3))], 1.0),
            (vec![(share(5000, 5000), share(4999, 5000))], 0.5),
        ] {
            assert!((chance_of_drop(&cases) - expected).abs() < 1e-9, "{cases:?}");
        }
    }
}
