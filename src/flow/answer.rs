//! What a flow, a step or a turn comes to.

use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub(super) struct Answer {
    /// Text, a value under a schema, or null.
    pub value: Value,
    pub fault: Option<Fault>,
    pub origin: AnswerOrigin,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum AnswerOrigin {
    #[default]
    Work,
    /// A step under `may_fail` that did fail, with its error.
    Failure(Box<str>),
    /// A `stop` step, so nothing may follow it.
    Stop,
}

/// Why an answer cannot be relied on, from the mildest to the gravest. Whatever causes a fault also
/// makes the run fall short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    /// Part of the work behind it was left undone.
    Incomplete,
    /// It failed its checks.
    Failed,
    /// It comes from a loop that could not tell whether `until` holds, so no later step may run.
    Unguarded,
}

impl Answer {
    pub fn new(value: Value, fault: Option<Fault>) -> Self {
        Self { value, fault, origin: AnswerOrigin::Work }
    }

    pub fn ends_run(&self) -> bool {
        self.origin == AnswerOrigin::Stop
    }

    pub fn missing(fault: Fault) -> Self {
        Self::new(Value::Null, Some(fault))
    }

    /// Keeps the graver of its own fault and this one.
    pub fn with_fault(self, fault: Option<Fault>) -> Self {
        Self { fault: self.fault.max(fault), ..self }
    }
}
