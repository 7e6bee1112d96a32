//! Asking a model whether the results so far give all that the task asks for.

use serde_json::{Value, json};

use super::Turn;
use super::converse::mark_read;
use crate::flow::Halt;
use crate::flow::checks::{Problem, language_of_answer};
use crate::flow::model::ReplyForm;
use crate::flow::run::{Run, Spending};
use crate::host::Purpose;
use crate::model::{Entry, Priority, Reply, ReplySchema, Role};
use crate::template::TemplateContext;
use crate::text::{cut_middle, json, names};
use crate::workflow::Prompt;

/// What models write in place of null.
const NOTHING: [&str; 8] = ["", "null", "none", "nothing", "na", "no", "false", "なし"];

pub(super) enum Review {
    Complete { answer: String },
    Incomplete { still_needed: String, answer: String },
    Unreadable,
}

impl Review {
    pub fn still_needed(&self) -> Option<&str> {
        match self {
            Self::Incomplete { still_needed, .. } => Some(still_needed),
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
    pub fn minding_calls_to<'n>(self, mut tools: impl Iterator<Item = &'n str>) -> Self {
        let answer = self.answer();
        // A name such as `forecast` is an ordinary word too.
        let is_named = |tool: &str| {
            answer.contains(&format!("{tool}(")) || (tool.contains('_') && answer.contains(tool))
        };
        match tools.find(|tool| is_named(tool)) {
            Some(tool) => Self::Incomplete {
                still_needed: self.still_needed().unwrap_or(tool).to_owned(),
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

/// `still_needed` comes before the answer, so that the model looks before it writes.
pub(super) async fn ask<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    entries: Vec<Entry>,
    wants_answer: bool,
) -> Result<Review, Halt> {
    let mut properties = json!({"still_needed": {"type": ["string", "null"]}});
    if wants_answer {
        properties["answer"] = json!({"type": "string"});
    }
    let required: Vec<_> =
        properties.as_object().into_iter().flatten().map(|(name, _)| name).collect();
    let schema = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    let form = ReplyForm::DescribedJson(ReplySchema { name: "review".into(), schema });
    match ask_once(run, turn, entries.clone(), wants_answer, form).await? {
        // A long answer may have been cut off, or the server may garble under a schema.
        Review::Unreadable if turn.is_checked() && turn.is_final() => {
            ask_once(run, turn, entries, false, ReplyForm::Words).await
        }
        review => Ok(review),
    }
}

async fn ask_once<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    mut entries: Vec<Entry>,
    wants_answer: bool,
    form: ReplyForm,
) -> Result<Review, Halt> {
    let names = TemplateContext::of("wants_answer", wants_answer)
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
    } else {
        Review::Incomplete { still_needed: cut_middle(&needs.join("; "), 500), answer }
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
        assert!(matches!(review(r#"{"answer": "Four."}"#), Review::Unreadable));
    }
}
