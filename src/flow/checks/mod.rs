//! What code can check in a reply. In every flow, a local agent's reply goes through [`judge`].
//! Each check is a file.

mod admission;
mod citation;
mod expect;
pub(super) mod facts;
mod grounding;
mod language;
mod problem;
mod quote;
mod results;
mod shape;

use serde_json::Value;

use super::run::{Run, Scope};
use super::tools::ToolUse;
use crate::host::Stop;
use crate::model::Reply;
use crate::text::json::text_of;
use crate::text::values::Mention;
use crate::workflow::{Agent, Grounding};
pub(super) use admission::admission_in;
use citation::Citation;
use facts::Facts;
pub(super) use language::language_of_answer;
pub(super) use problem::{Problem, describe};

/// What a reply is held against.
pub(super) struct Subject<'s> {
    pub agent: &'s Agent,
    pub grounding: Grounding,
    /// False for a participant, whose work others go on from.
    pub is_final: bool,
    /// The calls of the turn, or of the whole team if its manager is answering.
    pub uses: &'s [ToolUse],
    pub facts: Vec<&'s Facts<'s>>,
}

/// A reply, checked.
#[derive(Default)]
pub(super) struct Verdict {
    /// Text, or a value under `output_schema`. Null if there is nothing that may be printed.
    pub answer: Value,
    pub text: String,
    pub problems: Vec<Problem>,
    /// The values and names in the answer that no source has.
    pub unsupported: Vec<Mention>,
    pub citations: Vec<Citation>,
}

impl Verdict {
    /// The problems that writing the reply again could cure.
    pub fn curable(&self) -> Vec<Problem> {
        self.problems.iter().filter(|problem| problem.is_curable()).cloned().collect()
    }

    /// Whether the reply gave no answer, and another reply could.
    pub fn lacks_shape(&self) -> bool {
        self.answer.is_null() && self.problems.iter().any(Problem::is_curable)
    }
}

pub(super) async fn judge<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    subject: &Subject<'_>,
    reply: &Reply,
) -> Result<Verdict, Stop> {
    let (answer, mut problems) = shape::read(subject.agent, reply);
    let mut verdict = Verdict { text: reply.text.clone(), ..Verdict::default() };
    if let Some(answer) = answer {
        let text = text_of(&answer);
        let unsupported = grounding::unsupported(&run.sources, subject, &answer);
        // The checks on what the answer says.
        problems.extend(expect::check(&mut run.renderer(scope), subject, &answer).await?);
        problems.extend(quote::check(scope, subject, &text));
        problems.extend(grounding::check(subject, &unsupported));
        problems.extend(admission::check(&run.sources, subject, &text));
        problems.extend(language::check(scope, subject, &text));
        let (citations, uncited) = citation::check(&run.sources, subject, &scope.task, &text);
        // An answer that admits a gap has nothing to cite.
        if !problems.iter().any(Problem::needs_a_call) {
            problems.extend(uncited);
        }
        verdict = Verdict { answer, text, problems: Vec::new(), unsupported, citations };
    }
    // The checks on the work behind it.
    problems.extend(subject.facts.iter().flat_map(|known| facts::check(known)));
    problems.extend(results::check(scope, &run.sources, subject, &verdict.unsupported));
    Ok(Verdict { problems, ..verdict })
}
