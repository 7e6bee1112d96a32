//! A reply must be whole, and under `output_schema` it must hold a value that fits. The agent's
//! `expect` conditions must hold of it.

use serde_json::Value;

use super::{Evidence, Problem, Verdict};
use crate::model::{Mismatch, Reply};
use crate::workflow::Agent;

/// Gives the answer that the other checks look at, if there is one.
pub(in crate::flow) fn read(agent: &Agent, reply: &Reply) -> (Option<Value>, Vec<Problem>) {
    let text = if agent.output_schema.is_some() { reply.json_text() } else { &reply.text };
    let misfit = |mismatch: Mismatch| Problem::Schema(mismatch.to_string());
    let answer = match &agent.output_schema {
        _ if text.is_empty() && (reply.garbled_call || !reply.calls.is_empty()) => {
            Err(Problem::GarbledCall)
        }
        _ if text.is_empty() => Err(Problem::Empty),
        Some(_) if reply.cut_short => Err(misfit(Mismatch::incomplete())),
        Some(schema) => schema.read(text).map_err(misfit),
        None => Ok(text.into()),
    };
    let mut problems = Vec::new();
    if reply.cut_short {
        problems.push(Problem::CutShort);
    }
    (answer.map_err(|problem| problems.push(problem)).ok(), problems)
}

pub(super) fn check_expects(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    verdict.problems.extend(evidence.failed_expects.iter().cloned().map(Problem::Expect));
}
