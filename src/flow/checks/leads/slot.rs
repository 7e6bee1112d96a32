//! How well a value suits one parameter of one tool.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::naming::{gives_argument, required, telling_words};
use super::values::{self, Candidate};
use super::{Fit, Lead, LeadValue};
use crate::flow::tools::{Offered, ToolUse};
use crate::model::ToolSpec;
use crate::text::json::leaves;
use crate::text::names;
use crate::text::terms::stems;

/// A menu has to fit a small window, whatever the size of the results.
const MOST_VALUES: usize = 12;

/// A parameter that could take a lead.
pub(super) struct Slot<'s> {
    tool: &'s Offered<'s>,
    parameter: &'s str,
    schema: &'s Value,
    /// The tool needs no other argument.
    is_alone: bool,
    /// What a field would be called that holds such a value.
    words: Vec<String>,
    /// What it has been given so far.
    tried: Vec<String>,
    has_answered: bool,
}

impl<'s> Slot<'s> {
    pub fn all_of(tool: &'s Offered<'s>, uses: &[ToolUse]) -> Vec<Self> {
        let properties = tool.spec.parameters["properties"].as_object();
        let needed: Vec<_> = required(&tool.spec).collect();
        let is_alone = needed.len() == 1 || properties.is_some_and(|all| all.len() == 1);
        let own = || uses.iter().filter(|used| used.tool == tool.key);
        let slot = |(parameter, schema): (&'s String, &'s Value)| {
            let mut words = telling_words(parameter);
            if words.is_empty() && is_alone {
                words = telling_words(&tool.spec.name);
            }
            let tried =
                own().flat_map(|used| leaves(&used.args[parameter])).map(|it| names::fold(&it));
            let has_answered = own().any(|used| used.result.is_ok());
            Self { tool, parameter, schema, is_alone, words, tried: tried.collect(), has_answered }
        };
        let is_needed =
            |(name, _): &(&String, &Value)| needed.is_empty() || needed.contains(&name.as_str());
        properties.into_iter().flatten().filter(is_needed).map(slot).collect()
    }

    pub fn is_named_by(&self, candidate: &Candidate) -> bool {
        let example = format!("{} {}", self.tool.spec.description, self.schema);
        candidate.label.iter().any(|word| self.words.contains(word))
            || (candidate.is_id && values::has_id_like(&example, &candidate.text))
    }

    pub fn fit(
        &self,
        candidate: &Candidate,
        giver: Option<&ToolSpec>,
        asked: &IndexSet<String>,
        uses: &[ToolUse],
    ) -> Option<Fit> {
        let text = names::fold(&candidate.text);
        if self.tried.contains(&text) || self.typed(candidate).is_none() {
            return None;
        }
        let is_spent =
            uses.iter().any(|used| used.result.is_ok() && candidate.is_argument_of(used));
        let is_from_the_task = candidate.from.is_none();
        if self.has_answered {
            // A task may name two things of one kind, and the model look up only the first.
            let is_paired = self.tried.iter().any(|tried| candidate.partners.contains(tried));
            return (self.is_alone && is_paired && !is_spent).then_some(Fit::Likely);
        } else if self.is_named_by(candidate) {
            return Some(if is_from_the_task { Fit::Likely } else { Fit::Named });
        } else if !self.is_alone || is_spent || !candidate.is_key {
            return None;
        } else if is_from_the_task {
            return Some(Fit::Possible);
        }
        let own = telling_words(self.parameter);
        let takes_a_name = names::words(self.parameter) == ["name"];
        let is_likely = match own.is_empty() {
            true => takes_a_name != candidate.is_id,
            false => giver.is_some_and(|giver| gives_argument(giver, &self.tool.spec)),
        };
        let is_asked_for =
            !stems(&telling_words(&self.tool.spec.name).join(" ")).is_disjoint(asked);
        Some(if is_likely || is_asked_for { Fit::Likely } else { Fit::Possible })
    }

    /// The value as the parameter's type, if it can be one.
    fn typed(&self, candidate: &Candidate) -> Option<Value> {
        let text = Value::from(candidate.text.as_str());
        match (self.schema["type"].as_str(), self.schema["enum"].as_array()) {
            (_, Some(choices)) => choices.contains(&text).then_some(text),
            (Some("integer" | "number"), _) => candidate.text.parse::<i64>().ok().map(Value::from),
            (Some("string") | None, _) => Some(text),
            (Some(_), _) => None,
        }
    }

    pub fn lead(
        &self,
        found: &[(Fit, &Candidate)],
        all: &[Candidate],
        uses: &[ToolUse],
    ) -> Option<Lead> {
        let is_passed_over = |candidate: &Candidate| {
            let Some(from) = candidate.from else { return false };
            let mut later =
                uses[from + 1..].iter().filter(|used| used.result.is_ok() && !used.is_runners);
            later.any(|used| {
                all.iter().any(|other| other.from == Some(from) && other.is_argument_of(used))
            })
        };
        let passed: Vec<_> = {
            // Those of one result are all passed over, or none is.
            let mut known = IndexMap::new();
            found
                .iter()
                .map(|(_, it)| *known.entry(it.from).or_insert_with(|| is_passed_over(it)))
                .collect()
        };
        let rank = |((fit, _), is_passed): (&(Fit, &Candidate), &bool)| {
            (!*is_passed && *fit >= Fit::Likely, *fit)
        };
        let best = found.iter().zip(&passed).map(rank).max()?;
        let mut chosen: Vec<_> = found
            .iter()
            .zip(&passed)
            .filter(|it| rank(*it) == best)
            .map(|((_, it), _)| *it)
            .collect();
        // The task may ask about another city than the one that a result names.
        let is_rival = |other: &&Candidate| {
            other.from.is_none()
                && chosen.iter().any(|it| it.from.is_some() && it.is_of_a_kind_with(other))
        };
        let rivals: Vec<_> = found.iter().map(|(_, it)| *it).filter(is_rival).collect();
        chosen.extend(rivals);
        let mut values: Vec<LeadValue> = Vec::new();
        for candidate in chosen {
            let value = self.typed(candidate)?;
            if values.len() < MOST_VALUES && values.iter().all(|known| known.value != value) {
                values.push(LeadValue { value, marks: candidate.marks.clone() });
            }
        }
        let (tool, parameter) = (self.tool.key.clone(), self.parameter.to_owned());
        Some(Lead { tool, parameter, values, fit: best.1, is_passed_over: !best.0 })
    }
}
