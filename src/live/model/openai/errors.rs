//! A server's error, in whichever shape it came, and the figures that its words state.

use std::time::Duration;

use serde_json::Value;

use super::finish::Finish;
use super::response::{finish_reason, message_of};
use crate::model::ToolSpec;
use crate::text::cut_middle;
use crate::text::json::{count, text_of, without_half_characters};

/// A lower cap than this leaves no room for a reply, so it is the prompt that has to shrink.
const LEAST_CAP: u64 = 256;

#[derive(Debug)]
pub(in crate::live::model) struct ServerError {
    pub status: u16,
    pub message: String,
    /// The whole error in lower case, since the telling part may be a code or a nested field.
    detail: String,
}

impl ServerError {
    pub fn new(status: u16, body: &str) -> Self {
        let value = serde_json::from_str(&without_half_characters(body)).unwrap_or(Value::Null);
        let value = value.get(0).unwrap_or(&value);
        let places =
            [&value["error"]["message"], &value["error"], &value["message"], &value["detail"]];
        let said = places.into_iter().map(text_of).find(|text| !text.is_empty());
        // An error inside a 200 may state the status that it would have had.
        let stated = count(&value["error"]["code"]).or(count(&value["code"]));
        let stated = stated.filter(|code| status < 300 && (400..600).contains(code));
        Self {
            status: stated.map_or(status, |code| code as u16),
            message: cut_middle(said.as_deref().unwrap_or(body).trim(), 2000),
            detail: body.to_lowercase().replace("\\\"", "\""),
        }
    }

    /// The error that a body or a chunk holds although its status said success.
    pub fn inside(body: &Value) -> Option<Self> {
        let states_error = match &body["error"] {
            Value::Null | Value::Bool(false) => body["object"] == "error",
            Value::String(text) => !text.is_empty(),
            Value::Object(fields) => fields.values().any(|value| !value.is_null() && value != ""),
            Value::Array(items) => !items.is_empty(),
            _ => true,
        };
        states_error.then(|| Self::new(200, &body.to_string()))
    }

    /// The error that a whole response amounts to, by the way it ended.
    pub fn at_end(response: &Value) -> Option<Self> {
        let ended = format!("the reply ended with finish_reason {}", finish_reason(response));
        let refusal = message_of(response)["refusal"].as_str().unwrap_or_default();
        let words = match Finish::of(finish_reason(response)) {
            _ if !refusal.is_empty() => format!("the model refused (content_filter): {refusal}"),
            Finish::Whole | Finish::OutOfRoom => return None,
            Finish::Filtered if ended.contains("content_filter") => ended,
            Finish::Filtered => format!("{ended} (content_filter)"),
            Finish::Interrupted => ended,
        };
        Some(Self::new(200, &words))
    }

    /// Where the earliest of these lower-case phrases stands.
    pub(super) fn position_of(&self, phrases: &[&str]) -> Option<usize> {
        phrases.iter().filter_map(|phrase| self.detail.find(phrase)).min()
    }

    pub fn stated_window(&self) -> Option<u64> {
        self.number_after(&[
            "\"n_ctx\":",
            "n_ctx:",
            "context size (",
            "context length is",
            "context length of only",
            "context length of",
            "only supports",
            "configured limit of",
            "`max_new_tokens` must be <=",
            ": limit ",
        ])
    }

    /// `cap` is that of the refused request, which some totals include.
    pub fn stated_prompt(&self, cap: u64) -> Option<u64> {
        let alone = self.number_after(&[
            "\"n_prompt_tokens\":",
            "request (",
            "request has",
            "input has",
            "keep the first",
            "resulted in",
            "contains at least",
            "prompt contains",
            "tokens (",
        ]);
        alone.or_else(|| self.number_after(&[", requested "])?.checked_sub(cap))
    }

    /// The highest cap that the server would take, if it says so and `cap` is over it.
    pub fn highest_cap(&self, cap: u64) -> Option<u64> {
        // A limit on tokens a minute counts the prompt and the cap together.
        let within_total = || {
            let requested = self.number_after(&[", requested "])?;
            cap.checked_sub(requested.checked_sub(self.number_after(&[": limit "])?)?)
        };
        let leads = ["at most", "less than or equal to", "<=", " > ", "is [1,", "maximum of"];
        let highest = within_total().or_else(|| self.number_after(&leads));
        highest.filter(|highest| (LEAST_CAP..cap).contains(highest))
    }

    /// As in `retry in 1.5s`, `try again in 1m20s` or `retry after 6 seconds`.
    pub fn stated_wait(&self) -> Option<Duration> {
        const UNITS: [(&str, f64); 5] =
            [("ms", 0.001), ("milli", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];
        let leads = ["retry in ", "try again in ", "retry after ", "\"retrydelay\":"];
        self.after(&leads).find_map(|mut rest| {
            let mut seconds = None;
            loop {
                let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
                let unit = UNITS.iter().find(|(name, _)| after.trim_start().starts_with(name));
                let number = rest[..rest.len() - after.len()].parse::<f64>();
                let (Ok(number), Some((name, factor))) = (number, unit) else { break };
                *seconds.get_or_insert(0.0) += number * factor;
                rest = &after.trim_start()[name.len()..];
            }
            Duration::try_from_secs_f64(seconds?).ok()
        })
    }

    /// The tools that the error names or numbers, or else all that have parameters.
    pub fn suspects<'t>(&self, tools: &'t [ToolSpec]) -> Vec<&'t str> {
        let leads = ["tools[", "tools.", "function_declarations["];
        let numbered =
            self.after(&leads).filter_map(|rest| tools.get(leading_number::<usize>(rest)?));
        let is_named = |tool: &&ToolSpec| {
            let mut words = self.message.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
            words.any(|word| word == tool.name)
        };
        let mut suspects: Vec<_> = numbered.take(1).collect();
        if suspects.is_empty() {
            suspects.extend(tools.iter().filter(is_named));
        }
        if suspects.is_empty() {
            suspects.extend(tools.iter().filter(|tool| tool.takes_arguments()));
        }
        suspects.into_iter().map(|tool| tool.name.as_str()).collect()
    }

    fn after<'s>(&'s self, leads: &'s [&str]) -> impl Iterator<Item = &'s str> {
        let rests = leads.iter().flat_map(|lead| self.detail.split(lead).skip(1));
        rests.map(|rest| rest.trim_start_matches([' ', '`', '"']))
    }

    fn number_after(&self, leads: &[&str]) -> Option<u64> {
        self.after(leads).filter_map(leading_number).find(|number| *number > 0)
    }
}

fn leading_number<T: std::str::FromStr>(text: &str) -> Option<T> {
    let digits = text.chars().filter(|c| *c != ',').take_while(char::is_ascii_digit);
    digits.collect::<String>().parse().ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn saying(message: &str) -> ServerError {
        ServerError::new(400, &json!({"error": message}).to_string())
    }

    #[test]
    fn overflow_gives_both_sizes_in_every_wording() {
        for message in [
            r#"Engine protocol predict request returned 400: {"error":{"type":"exceed_context_size_error","n_prompt_tokens":5000,"n_ctx":4096}}"#,
            "Input does not fit in context length. The input has 5000 tokens, but the context length only supports 4096 tokens.",
            "Trying to keep the first 5000 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens",
            "request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it",
            "This model's maximum context length is 4096 tokens. However, you requested 7000 tokens (5000 in the messages, 2000 in the completion).",
            "This model's maximum context length is 4,096 tokens. However, you requested 9 output tokens and your prompt contains at least 5000 input tokens",
            "This model's maximum context length is 4096 tokens and your request has 5000 input tokens (2000 > 4096 - 5000).",
            "Input tokens exceed the configured limit of 4096 tokens. Your messages resulted in 5000 tokens.",
            "Request too large on tokens per minute (TPM): Limit 4096, Requested 7000, please reduce it",
        ] {
            let error = saying(message);
            let sizes = (error.stated_window(), error.stated_prompt(2000));
            assert_eq!(sizes, (Some(4096), Some(5000)), "{message}");
        }
    }

    #[test]
    fn a_wait_is_read_from_the_words() {
        for (message, ms) in [
            ("Please retry in 1.5s.", Some(1500)),
            ("Please try again in 1m20s. Need more?", Some(80_000)),
            ("Please try again in 20ms.", Some(20)),
            ("Please retry after 6 seconds.", Some(6000)),
            (r#"{"retryDelay": "31s"}"#, Some(31_000)),
            ("Try again in a while, or in 3 tries", None),
        ] {
            assert_eq!(saying(message).stated_wait(), ms.map(Duration::from_millis), "{message}");
        }
    }
}
