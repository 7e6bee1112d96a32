//! What code can check in a reply.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::run::Run;
use crate::host::{Event, Stop};
use crate::model::{Mismatch, Reply};
use crate::text::json;
use crate::workflow::{Agent, Prompt, TemplateContext};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
pub(super) enum Problem {
    Empty,
    CutShort,
    GarbledCall,
    Schema(String),
    Expect(String),
    /// A verified value that the answer lacks.
    Quote(String),
    /// A value of the kind that a tool should have given, and did not.
    Invented(String),
    Ledger(String),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("it is empty"),
            Self::CutShort => f.write_str("it was cut short by `max_tokens` or the window"),
            Self::GarbledCall => f.write_str("it is a tool call that cannot be run"),
            Self::Schema(why) => write!(f, "it does not fit `output_schema`: {why}"),
            Self::Expect(condition) => write!(f, "it fails `expect`: {condition}"),
            Self::Quote(value) => write!(f, "it lacks the verified value {value}"),
            Self::Invented(value) => write!(f, "it states {value}, which no tool gave"),
            Self::Ledger(why) => f.write_str(why),
        }
    }
}

pub(super) fn describe(problems: &[Problem]) -> String {
    problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

/// A reply, checked.
#[derive(Default)]
pub(super) struct Verdict {
    /// Text, or a value under `output_schema`. Null if there is nothing that may be printed.
    pub answer: Value,
    pub text: String,
    pub problems: Vec<Problem>,
}

/// A further check on the text of a reply.
pub(super) type Check<'a> = &'a dyn Fn(&str) -> Vec<Problem>;

impl Run<'_> {
    pub async fn judge(
        &mut self,
        agent: &Agent,
        reply: &Reply,
        check: Check<'_>,
    ) -> Result<Verdict, Stop> {
        let text = if agent.output_schema.is_some() { reply.json_text() } else { &reply.text };
        let mut problems: Vec<Problem> =
            reply.cut_short.then_some(Problem::CutShort).into_iter().collect();
        let answer = match &agent.output_schema {
            _ if text.is_empty() => {
                let is_call = reply.garbled_call || !reply.calls.is_empty();
                Err(if is_call { Problem::GarbledCall } else { Problem::Empty })
            }
            Some(schema) if !reply.cut_short => {
                schema.read(text).map_err(|why: Mismatch| Problem::Schema(why.in_validator_words()))
            }
            Some(_) => Err(Problem::Schema("the JSON is incomplete".into())),
            None => Ok(text.into()),
        };
        match &answer {
            Ok(answer) => {
                for condition in &agent.expect {
                    if !self.holds(condition, &TemplateContext::of("answer", answer)).await? {
                        problems.push(Problem::Expect(condition.source()));
                    }
                }
                problems.extend(check(&json::text_of(answer)));
            }
            Err(problem) => problems.push(problem.clone()),
        }
        let text = answer.as_ref().map_or_else(|_| reply.text.clone(), json::text_of);
        Ok(Verdict { answer: answer.unwrap_or_default(), text, problems })
    }

    /// Announces a correction, and words the request for it.
    pub async fn repair_prompt(
        &mut self,
        agent: &Agent,
        problems: &[Problem],
    ) -> Result<String, Stop> {
        let problem = describe(problems);
        self.emit(Event::Correction { agent: agent.name.clone(), problem: problem.clone() });
        self.prompt(
            Prompt::Repair,
            &TemplateContext::of("problems", problems).with("problem", problem),
        )
        .await
    }
}
