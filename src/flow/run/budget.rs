//! Calls, tokens and time, with a reserve of each kept back for the answer.

use std::fmt;
use std::time::Duration;

use crate::host::Usage;
use crate::workflow::Limits;

/// With less room than this for its reply, a call is not worth making.
const LEAST_USEFUL_CAP: u64 = 64;
/// The answer gets this much room even if that overdraws the budget.
const LEAST_ANSWER_CAP: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::flow) enum Limit {
    Rounds,
    Stalls,
    Resets,
    ToolRounds,
    ModelCalls,
    Tokens,
    Time,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rounds => "max_rounds",
            Self::Stalls => "max_stalls",
            Self::Resets => "max_resets",
            Self::ToolRounds => "max_tool_rounds",
            Self::ModelCalls => "max_model_calls",
            Self::Tokens => "max_total_tokens",
            Self::Time => "timeout",
        })
    }
}

/// Whether a call may draw on the reserve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::flow) enum Spending {
    Work,
    Answer,
}

#[derive(Debug, Default, PartialEq)]
pub(in crate::flow) struct Allowance {
    pub cap: Option<u64>,
    pub deadline: Option<Duration>,
}

#[derive(Clone, Debug, Default)]
pub(in crate::flow) struct Budget {
    calls: u64,
    tokens: Option<u64>,
    ms: Option<u64>,
    pub spent: Usage,
    largest_call: u64,
    longest_call: u64,
    /// An answer has been tried, so running over is no longer allowed.
    answered: bool,
    /// This is one share of a budget that was divided so many ways.
    ways: Option<usize>,
    calls_are_shared: bool,
    /// The tokens left for the latest call were fewer than it asked for.
    is_short_of_tokens: bool,
}

fn millis(duration: Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        Self {
            calls: limits.max_model_calls,
            tokens: limits.max_total_tokens,
            ms: limits.timeout.map(millis),
            ..Self::default()
        }
    }

    fn calls_left(&self) -> u64 {
        self.calls.saturating_sub(self.spent.model_calls)
    }

    fn tokens_left(&self) -> Option<u64> {
        self.tokens.map(|tokens| tokens.saturating_sub(self.spent.tokens()))
    }

    fn ms_left(&self) -> Option<u64> {
        self.ms.map(|ms| ms.saturating_sub(self.spent.ms))
    }

    /// The answer reads about as much as the largest call so far, and writes more.
    fn tokens_for_work(&self, prompt: u64) -> Option<u64> {
        let reserve = self.largest_call.max(prompt).saturating_mul(2);
        Some(self.tokens_left()?.saturating_sub(reserve.max((self.tokens? / 5).min(2000))))
    }

    fn ms_for_work(&self) -> Option<u64> {
        let reserve = self.longest_call.saturating_mul(2).clamp(self.ms? / 5, self.ms? / 2);
        Some(self.ms_left()?.saturating_sub(reserve))
    }

    /// How long a tool may take. A step's has no answer after it to keep time for.
    pub fn time_for_tool(&self, is_step: bool) -> Duration {
        (if is_step { self.ms_left() } else { self.ms_for_work() })
            .map_or(Duration::MAX, Duration::from_millis)
    }

    /// An equal part of what is left, which may not be overdrawn.
    pub fn share(&self, ways: usize) -> Self {
        let part = |left: u64| left / ways.max(1) as u64;
        let (tokens, ms) = (self.tokens_left().map(part), self.ms_left().map(part));
        let (calls, ways) = (part(self.calls_left()), Some(ways).filter(|ways| *ways > 1));
        Self { calls, tokens, ms, answered: true, ways, calls_are_shared: true, ..Self::default() }
    }

    /// Says so if this is a share that has run out, since the limit itself may be far away.
    pub fn used_up_share(&self) -> Option<String> {
        let (limit, share) = match (self.ms, self.tokens) {
            (Some(ms), _) if self.ms_for_work() == Some(0) => {
                (Limit::Time, format!("{:?}", Duration::from_millis(ms)))
            }
            (_, Some(tokens)) if self.is_short_of_tokens => {
                (Limit::Tokens, format!("{tokens} tokens"))
            }
            _ if self.calls_are_shared && self.calls_left() <= 1 => {
                (Limit::ModelCalls, format!("{} calls", self.calls))
            }
            _ => return None,
        };
        Some(format!(
            "what is left of `{limit}` is divided equally {} ways, so its share was only {share}",
            self.ways?
        ))
    }

    /// Under `each`, the limit on calls is for one item.
    pub fn share_for_item(&self, items: usize, limits: &Limits) -> Self {
        Self { calls: limits.max_model_calls, calls_are_shared: false, ..self.share(items) }
    }

    /// Items' calls count in the usage, and not against this budget.
    pub fn allow_more_calls(&mut self, calls: u64) {
        self.calls = self.calls.saturating_add(calls);
    }

    /// A nested workflow's budget: its own limits, within what its caller can spare.
    pub fn lend(&self, limits: &Limits, keeps_reserve: bool) -> Self {
        let (own, reserve) = (Self::new(limits), u64::from(keeps_reserve));
        let (tokens, ms) = if keeps_reserve {
            (self.tokens_for_work(0), self.ms_for_work())
        } else {
            (self.tokens_left(), self.ms_left())
        };
        let least = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).min();
        Self {
            calls: own.calls.min(self.calls_left().saturating_sub(reserve)),
            tokens: least(own.tokens, tokens),
            ms: least(own.ms, ms),
            answered: self.answered || tokens.or(ms).is_some(),
            ..own
        }
    }

    /// As [`Self::admit`], for a call that is about to be made. Its cap is at most `cap`.
    pub fn grant(
        &mut self,
        spending: Spending,
        prompt: u64,
        cap: Option<u64>,
    ) -> Result<Allowance, Limit> {
        let granted = self.admit(spending, prompt).map(|allowance| Allowance {
            cap: cap.into_iter().chain(allowance.cap).min(),
            ..allowance
        });
        self.is_short_of_tokens = match &granted {
            Ok(allowance) => allowance.cap != cap,
            Err(limit) => *limit == Limit::Tokens,
        };
        granted
    }

    pub fn admit(&self, spending: Spending, prompt: u64) -> Result<Allowance, Limit> {
        let is_work = spending == Spending::Work;
        if self.calls_left() <= u64::from(is_work) {
            return Err(Limit::ModelCalls);
        }
        let (tokens, ms) = if is_work {
            (self.tokens_for_work(prompt), self.ms_for_work())
        } else {
            (self.tokens_left(), self.ms_left())
        };
        let cap = tokens.map(|tokens| tokens.saturating_sub(prompt));
        if !is_work && !self.answered {
            let cap = cap.map(|cap| cap.max(LEAST_ANSWER_CAP));
            return Ok(Allowance { cap, deadline: self.ms.map(Duration::from_millis) });
        }
        match (cap, ms) {
            (Some(..LEAST_USEFUL_CAP), _) => Err(Limit::Tokens),
            (_, Some(0)) => Err(Limit::Time),
            _ => Ok(Allowance { cap, deadline: ms.map(Duration::from_millis) }),
        }
    }

    /// Whether that many more calls, each like the largest so far, would fit.
    pub fn affords(&self, calls: u64) -> bool {
        let fits = |left: Option<u64>, each: u64| {
            left.is_none_or(|left| left >= each.saturating_mul(calls))
        };
        self.calls_left() >= calls
            && fits(self.tokens_left(), self.largest_call)
            && fits(self.ms_left(), self.longest_call)
    }

    pub fn spend_time(&mut self, took: Duration) {
        self.spent.add(Usage { ms: millis(took), ..Usage::default() });
    }

    /// The call's time has already been spent, as every effect's is.
    pub fn spend_call(&mut self, spending: Spending, call: Usage) {
        self.largest_call = self.largest_call.max(call.tokens());
        self.longest_call = self.longest_call.max(call.ms);
        self.answered |= spending == Spending::Answer;
        self.spent.add(Usage { ms: 0, ..call });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_may_overdraw_once_and_work_never() {
        let mut budget = Budget::new(&Limits { max_total_tokens: Some(1000), ..Limits::default() });
        assert_eq!(budget.admit(Spending::Work, 100).unwrap().cap, Some(700));
        let call = Usage { model_calls: 1, prompt_tokens: 400, ..Usage::default() };
        budget.spend_call(Spending::Work, call);
        assert_eq!(budget.admit(Spending::Work, 100), Err(Limit::Tokens));
        assert_eq!(budget.admit(Spending::Answer, 900).unwrap().cap, Some(LEAST_ANSWER_CAP));
        budget.spend_call(Spending::Answer, call);
        assert_eq!(budget.admit(Spending::Answer, 900), Err(Limit::Tokens));
    }
}
