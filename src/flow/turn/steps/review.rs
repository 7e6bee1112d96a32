//! Asking a model whether the results so far give all that the task asks for.

use serde_json::{Value, json};

use super::question::{Question, closed_object, request_in, with_tool_list};
use crate::flow::Halt;
use crate::flow::checks::Review;
use crate::flow::run::Run;
use crate::flow::turn::state::Turn;
use crate::host::Purpose;
use crate::template::TemplateContext;
use crate::text::words::{BLANKS, NOTHING, SOMETHING};
use crate::text::{cut_middle, json, names};
use crate::workflow::Prompt;

/// A reply that cannot be read asks for nothing. The answer's claims are still checked.
pub(super) async fn ask<'a>(run: &mut Run<'a>, turn: &mut Turn<'a, '_>) -> Result<(), Halt> {
    let entries = with_tool_list(run, turn).await?;
    let question = Question {
        purpose: Purpose::Review,
        prompt: Prompt::Review,
        names: TemplateContext::of("request", request_in(&entries, turn)),
        entries,
        schema: closed_object(json!({"still_needed": {"type": ["string", "null"]}})),
    };
    let review = question.ask(run, turn, read).await?;
    if review.is_some() {
        turn.thread.mark_results_read();
    }
    turn.follow_ups.review = Some(review.unwrap_or(Review::Complete));
    Ok(())
}

fn read(reply: &Value) -> Option<Review> {
    let mut needs = json::leaves(reply.get("still_needed")?);
    let is_blank = |need: &String| BLANKS.contains(&need.trim());
    let is_among = |words: &[&str], need: &String| words.contains(&&*names::letters(need));
    needs.retain(|need| is_blank(need) || !is_among(NOTHING, need));
    let is_named = needs.iter().any(|need| !is_blank(need) && !is_among(SOMETHING, need));
    Some(match needs[..] {
        [] => Review::Complete,
        _ => Review::Incomplete(is_named.then(|| cut_middle(&needs.join("; "), 500))),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_may_be_spelt_in_many_ways() {
        let review = |needed: Value| read(&json!({"still_needed": needed}));
        for nothing in json!([null, "null", "None.", "N/A", "", [], false]).as_array().unwrap() {
            assert_eq!(review(nothing.clone()), Some(Review::Complete), "{nothing}");
        }
        assert_eq!(review(json!(["a", "b"])), Some(Review::Incomplete(Some("a; b".into()))));
        for unnamed in ["Yes", "…", "..."] {
            assert_eq!(review(json!(unnamed)), Some(Review::Incomplete(None)), "{unnamed}");
        }
        assert_eq!(read(&json!({"answer": "Four."})), None);
    }
}
