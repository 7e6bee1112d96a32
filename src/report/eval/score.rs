//! The sum of some runs.

use serde_json::{Value, json};

use super::Attempt;
use super::chance::Share;
use crate::host::{Status, Usage};
use crate::report::summary::usage_json;
use crate::report::text::duration;

pub(super) const COLUMNS: [&str; 8] =
    ["passed", "rate", "95% interval", "declined", "wrong", "calls/run", "tokens/run", "time/run"];

#[derive(Default)]
pub(super) struct Score {
    pub share: Share,
    declined: u64,
    wrong: u64,
    usage: Usage,
}

#[derive(Clone, Copy)]
pub(crate) enum Grade {
    Passed,
    /// It failed its case, and its exit code said so.
    Declined,
    /// It failed its case with exit 0.
    Wrong,
}

impl Grade {
    pub fn of_failure(status: Status) -> Self {
        if status == Status::Answered { Self::Wrong } else { Self::Declined }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Declined => "declined",
            Self::Wrong => "wrong",
        }
    }
}

impl Score {
    pub fn of<'a>(attempts: impl IntoIterator<Item = &'a Attempt>) -> Self {
        let mut score = Self::default();
        for attempt in attempts {
            score.share.runs += 1;
            score.usage.add(attempt.usage);
            match attempt.grade {
                Grade::Passed => score.share.passed += 1,
                Grade::Declined => score.declined += 1,
                Grade::Wrong => score.wrong += 1,
            }
        }
        score
    }

    pub fn rate(&self) -> f64 {
        self.share.passed as f64 / self.share.runs.max(1) as f64
    }

    pub fn cells(&self) -> [String; COLUMNS.len()] {
        let (usage, Share { passed, runs }) = (self.usage, self.share);
        let [low, high] = self.share.interval().map(|end| end * 100.0);
        let each = runs.max(1);
        [
            format!("{passed}/{runs}"),
            format!("{}%", passed * 100 / each),
            format!("{low:.0}-{high:.0}%"),
            self.declined.to_string(),
            self.wrong.to_string(),
            format!("{:.1}", usage.model_calls as f64 / each as f64),
            (usage.tokens() / each).to_string(),
            duration(usage.ms / each),
        ]
    }

    /// For one case of one variant: `1/3, 2 wrong`.
    pub fn in_short(&self) -> String {
        match (self.share, self.wrong) {
            (Share { runs: 0, .. }, _) => "-".into(),
            (Share { passed, runs }, 0) => format!("{passed}/{runs}"),
            (Share { passed, runs }, wrong) => format!("{passed}/{runs}, {wrong} wrong"),
        }
    }

    pub fn json(&self) -> Value {
        json!({
            "runs": self.share.runs,
            "passed": self.share.passed,
            "declined": self.declined,
            "wrong": self.wrong,
            "pass_rate": self.rate(),
            "interval": self.share.interval(),
            "usage": usage_json(self.usage),
        })
    }
}
