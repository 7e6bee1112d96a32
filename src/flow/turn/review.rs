//! Asking a model whether the results so far give all that the task asks for.

use serde::Serialize;
use serde_json::{Value, json};

use super::calls::{OwnedTool, tools_on_offer};
use super::converse::mark_read;
use super::schema_calls::{closed_object, with_tool_list};
use super::{Turn, providers, written_call};
use crate::flow::Halt;
use crate::flow::checks::{Problem, admission_in, language_of_answer};
use crate::flow::model::ReplyForm;
use crate::flow::run::{Run, Spending};
use crate::flow::tools::ToolUse;
use crate::host::Purpose;
use crate::model::{Entry, Priority, Reply, ReplySchema, Role};
use crate::template::TemplateContext;
use crate::text::values::{self, Index, MentionKind};
use crate::text::{cut_middle, json, names};
use crate::workflow::Prompt;

/// What models write in place of null.
const NOTHING: [&str; 8] = ["", "null", "none", "nothing", "na", "no", "false", "なし"];
/// What they write in place of naming what is needed.
const SOMETHING: [&str; 4] = ["yes", "true", "はい", "あり"];

pub(super) enum Review {
    Complete {
        answer: String,
    },
    /// Without `still_needed` if the model did not name it.
    Incomplete {
        still_needed: Option<String>,
        answer: String,
    },
    Unreadable,
}

impl Review {
    pub fn still_needed(&self) -> Option<&str> {
        match self {
            Self::Incomplete { still_needed, .. } => still_needed.as_deref(),
            Self::Complete { .. } | Self::Unreadable => None,
        }
    }

    /// Empty if none was asked for, or none given.
    pub fn answer(&self) -> &str {
        match self {
            Self::Complete { answer } | Self::Incomplete { answer, .. } => answer,
            Self::Unreadable => "",
        }
    }

    /// A weak model says that nothing is needed, and then writes the next call as its answer.
    fn minding_calls_to(self, tools: &[OwnedTool<'_>], uses: &[ToolUse]) -> Self {
        match written_call::tool_in(self.answer(), tools, uses) {
            Some(tool) => Self::Incomplete {
                still_needed: Some(self.still_needed().unwrap_or(tool).to_owned()),
                answer: String::new(),
            },
            None => self,
        }
    }

    pub fn problem(&self) -> Option<Problem> {
        match self {
            Self::Complete { .. } => None,
            Self::Incomplete { still_needed, .. } => {
                Some(Problem::StillNeeded(still_needed.clone()))
            }
            Self::Unreadable => Some(Problem::Unreviewed),
        }
    }
}

/// What the model is to write after `still_needed`.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Wanted {
    /// The turn's answer.
    Answer,
    /// The answer in a few words. A model that has to name it shows whether it has it.
    Gist,
    Nothing,
}

/// `still_needed` comes before the answer, so that the model looks before it writes.
pub(super) async fn ask<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    entries: Vec<Entry>,
    tools: &[OwnedTool<'a>],
    wanted: Wanted,
) -> Result<Review, Halt> {
    let mut properties = json!({"still_needed": {"type": ["string", "null"]}});
    if wanted != Wanted::Nothing {
        properties["answer"] = json!({"type": "string"});
    }
    let schema = ReplySchema { name: "review".into(), schema: closed_object(properties) };
    let form = ReplyForm::DescribedJson(schema);
    let mut review = ask_once(run, turn, entries.clone(), wanted, form).await?;
    // A long answer may have been cut off, or the server may garble under a schema.
    if matches!(review, Review::Unreadable) && turn.is_checked() && turn.is_final() {
        review = ask_once(run, turn, entries, Wanted::Nothing, ReplyForm::Words).await?;
    }
    Ok(review.minding_calls_to(tools, &turn.uses))
}

/// Reviews the results behind a reply that has passed every other check. Such a reply may say no
/// more than that it does not know.
pub(super) async fn of_reply<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    reply: &str,
) -> Result<Review, Halt> {
    let input =
        providers::assemble_input(&mut run.renderer(turn.scope), turn.agent, turn.thread).await?;
    let tools = tools_on_offer(run, turn, &input.tools).await?;
    if let Some(tool) = written_call::tool_in(reply, &tools, &turn.uses) {
        return Ok(Review::Incomplete { still_needed: Some(tool.into()), answer: String::new() });
    }
    let entries = with_tool_list(run, turn, input.entries, &tools).await?;
    let review = ask(run, turn, entries, &tools, Wanted::Gist).await?;
    let in_reply = Index::of(reply);
    let invented = values::unsupported(review.answer(), |mention| {
        in_reply.supports(mention) || run.sources.support(mention)
    });
    let has_invented = invented.iter().any(|mention| mention.kind == MentionKind::Value);
    let has_admitted = admission_in(review.answer(), &run.sources, &turn.uses).is_some();
    Ok(match review {
        Review::Complete { .. } if has_invented || has_admitted => {
            Review::Incomplete { still_needed: None, answer: String::new() }
        }
        Review::Complete { .. } => Review::Complete { answer: String::new() },
        Review::Incomplete { still_needed, .. } => {
            Review::Incomplete { still_needed, answer: String::new() }
        }
        Review::Unreadable => Review::Unreadable,
    })
}

async fn ask_once<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    mut entries: Vec<Entry>,
    wanted: Wanted,
    form: ReplyForm,
) -> Result<Review, Halt> {
    let names = TemplateContext::of("wanted", wanted)
        .with("request", cut_middle(&request_in(&entries, &turn.thread.question()), 600))
        .with("language", language_of_answer(turn.scope, turn.agent));
    entries.push(Entry::user(turn.prompt(run, Prompt::Review, &names).await?, Priority::Essential));
    let reply = turn.call_model(run, Purpose::Review, Spending::Work, entries, form).await?;
    mark_read(turn, &reply);
    Ok(read(&reply))
}

/// What the turn is to answer: its `input`, and what providers have put beside it or in its place.
fn request_in(entries: &[Entry], input: &str) -> String {
    let added = entries.iter().filter(|entry| entry.apart && entry.message.role == Role::User);
    let mut parts: Vec<_> = added.map(|entry| entry.message.text()).collect();
    if parts.is_empty() || entries.iter().any(|entry| !entry.apart && entry.message.text() == input)
    {
        parts.insert(0, input.into());
    }
    parts.join("\n")
}

fn read(reply: &Reply) -> Review {
    let values = json::values_in(reply.json_text());
    let Some(fields) = values.iter().rfind(|value| value.get("still_needed").is_some()) else {
        return Review::Unreadable;
    };
    let mut needs = json::leaves(&fields["still_needed"]);
    needs.retain(|need| !NOTHING.contains(&&*names::letters(need)));
    let answer = match &fields["answer"] {
        Value::String(text) if text.trim() == "null" => String::new(),
        other => json::text_of(other).trim().to_owned(),
    };
    if needs.is_empty() {
        Review::Complete { answer }
    } else if needs.iter().all(|need| SOMETHING.contains(&&*names::letters(need))) {
        Review::Incomplete { still_needed: None, answer }
    } else {
        Review::Incomplete { still_needed: Some(cut_middle(&needs.join("; "), 500)), answer }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_may_be_spelt_in_many_ways() {
        let review = |text: &str| read(&Reply { text: text.into(), ..Reply::default() });
        for nothing in ["null", r#""null""#, r#""None.""#, r#""N/A""#, r#""""#, "[]", "false"] {
            let text = format!(r#"{{"still_needed": {nothing}, "answer": "Four."}}"#);
            assert!(
                matches!(review(&text), Review::Complete { answer } if answer == "Four."),
                "{nothing}"
            );
        }
        assert_eq!(review(r#"{"still_needed": ["a", "b"]}"#).still_needed(), Some("a; b"));
        let yes = review(r#"{"still_needed": "Yes", "answer": "I need the city."}"#);
        assert!(matches!(yes, Review::Incomplete { still_needed: None, .. }));
        assert!(matches!(review(r#"{"answer": "Four."}"#), Review::Unreadable));
    }
}
