//! An earlier eval's `--json`, to hold this one against.

use serde::Deserialize;
use serde_json::{Value, json};

use super::chance::{Share, chance_of_drop};
use super::{Evaluation, Score, Variant};

/// A drop that chance gives no more often than this is taken as real. Three passes that become
/// three failures lie exactly on it, so rounding must not decide.
const UNLIKELY: f64 = 0.05 + 1e-9;

/// A whole eval, or one of its variants.
#[derive(Deserialize)]
pub(crate) struct Baseline {
    #[serde(default)]
    set: serde_json::Map<String, Value>,
    cases: Vec<CaseScore>,
    #[serde(default)]
    variants: Vec<Baseline>,
}

#[derive(Deserialize)]
struct CaseScore {
    name: String,
    runs: u32,
    passed: u32,
}

/// One variant against the baseline, on the cases that both have.
pub(crate) struct Comparison {
    variant: String,
    before: Share,
    now: Share,
    chance: f64,
    /// The cases that only one of the two has.
    unshared: usize,
}

impl Baseline {
    /// Objects unless each variant can be compared on at least one of `cases`.
    pub fn parse(text: &str, variants: &[Variant], cases: &[&str]) -> Result<Self, String> {
        let not_one = |why: &dyn std::fmt::Display| {
            format!("it is not what `runner eval --json` prints ({why})")
        };
        let baseline: Self = serde_json::from_str(text).map_err(|error| not_one(&error))?;
        for variant in variants {
            let earlier = baseline.matching(variant).ok_or_else(|| {
                let known = baseline.variants.iter().map(|earlier| json!(earlier.set).to_string());
                let known = known.collect::<Vec<_>>().join(", ");
                format!("it has other variants than this eval; give --vary as it had: {known}")
            })?;
            if earlier.cases.iter().any(|case| case.passed > case.runs) {
                return Err(not_one(&"a case has more passes than runs"));
            }
            if !earlier.cases.iter().any(|case| cases.contains(&case.name.as_str())) {
                return Err("it has no case of the same name as one of this eval".into());
            }
        }
        Ok(baseline)
    }

    /// A baseline without variants stands against each.
    fn matching(&self, variant: &Variant) -> Option<&Self> {
        if self.variants.is_empty() {
            return Some(self);
        }
        self.variants.iter().find(|earlier| earlier.set == variant.json())
    }

    pub fn compare(&self, evaluation: &Evaluation<'_>) -> Vec<Comparison> {
        let compare = |(position, variant): (usize, &Variant)| {
            let (earlier, cases) = (self.matching(variant)?, evaluation.by_case(Some(position)));
            let pair = |case: &CaseScore| {
                let before = Share { passed: case.passed.into(), runs: case.runs.into() };
                Some((before, Score::of(cases.get(case.name.as_str())?.iter().copied()).share))
            };
            let pairs: Vec<_> = earlier.cases.iter().filter_map(pair).collect();
            Some(Comparison {
                variant: variant.name(),
                before: sum(pairs.iter().map(|(before, _)| *before)),
                now: sum(pairs.iter().map(|(_, now)| *now)),
                chance: chance_of_drop(&pairs),
                unshared: (earlier.cases.len() + cases.len()).saturating_sub(2 * pairs.len()),
            })
        };
        evaluation.variants.iter().enumerate().filter_map(compare).collect()
    }
}

fn sum(shares: impl Iterator<Item = Share>) -> Share {
    shares.fold(Share::default(), |sum, share| Share {
        passed: sum.passed + share.passed,
        runs: sum.runs + share.runs,
    })
}

impl Comparison {
    pub fn has_dropped(&self) -> bool {
        self.chance <= UNLIKELY
    }

    pub fn line(&self) -> String {
        let Self { variant, before, now, chance, unshared } = self;
        let verdict = if self.has_dropped() {
            format!("a drop that chance does not explain (p = {chance:.3})")
        } else if now.passed * before.runs < before.passed * now.runs {
            format!("chance may explain that (p = {chance:.2})")
        } else {
            "no drop".into()
        };
        let lead = if variant.is_empty() { String::new() } else { format!(", {variant}") };
        let mut line = format!(
            "against the baseline{lead}: {}/{} passed then, {}/{} now; {verdict}",
            before.passed, before.runs, now.passed, now.runs
        );
        if *unshared > 0 {
            let cases = crate::report::counted(*unshared as u64, "case");
            line += &format!("; {cases} that only one has left out");
        }
        line + "\n"
    }

    pub fn json(&self) -> Value {
        json!({
            "variant": self.variant,
            "before": {"runs": self.before.runs, "passed": self.before.passed},
            "now": {"runs": self.now.runs, "passed": self.now.passed},
            "p": self.chance,
            "dropped": self.has_dropped(),
        })
    }
}
