//! Which of a text's labelled values is a field's. Where the words do not tell, the model is asked.

use super::field::Field;
use crate::flow::checks::Evidence;
use crate::text::names;
use crate::text::values::{Form, Labelled, Mention};
use crate::text::words::{COMMON, KEYS, KINDS};

/// A menu has to fit a small window, whatever the size of the text.
const MOST_CHOICES: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::flow) struct FieldQuestion {
    /// In words, as "due date".
    pub field: String,
    pub about: About,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::flow) enum About {
    /// Does this label mean the field? A small model answers that better than it declines a menu.
    Label(String),
    /// Which of these values, each after its label, is the field's?
    Choices(Vec<String>),
}

/// Each question with the label that was confirmed, or the choice that was made.
pub(in crate::flow) type FieldReplies = Vec<(FieldQuestion, Option<String>)>;

pub(super) enum Reading<'t> {
    Stated(&'t Mention),
    NotStated,
    Unasked(FieldQuestion),
}

impl Field<'_> {
    pub(super) fn read<'t>(
        &self,
        form: Form,
        values: &'t [Labelled],
        all: &[Field<'_>],
        evidence: &Evidence<'_>,
    ) -> Reading<'t> {
        // An id may be all digits.
        let is_of_form = |value: &&Labelled| {
            value.mention.form() == form
                || (form == Form::Id
                    && value.mention.text.bytes().all(|it| it.is_ascii_digit())
                    && self.is_labelled_by(&value.label))
        };
        let is_anothers = |value: &Labelled| {
            all.iter().any(|other| {
                other.pointer != self.pointer
                    && other.is(&value.mention)
                    && other.is_labelled_by(&value.label)
            })
        };
        let mut choices: Vec<_> = values.iter().filter(is_of_form).collect();
        // "Total due" suits `total_due` better than "Total before tax" does.
        let best = choices.iter().map(|value| self.words_in(&value.label)).max().unwrap_or(0);
        let is_best = |label: &str| best < 2 || self.words_in(label) == best;
        if let Some(own) = choices.iter().find(|Labelled { label, mention }| {
            self.is(mention) && (label.is_empty() || self.is_labelled_by(label)) && is_best(label)
        }) {
            return Reading::Stated(&own.mention);
        }
        choices.retain(|value| !is_anothers(value) && is_best(&value.label));
        choices.sort_by_key(|value| (!self.is_labelled_by(&value.label), !self.is(&value.mention)));
        choices.truncate(MOST_CHOICES);

        let reply = |about: About| {
            let question = FieldQuestion { field: self.name.replace(['_', '-'], " "), about };
            let mut replies = evidence.follow_ups.fields.iter();
            replies
                .find(|(asked, _)| *asked == question)
                .map(|(_, reply)| reply.as_deref())
                .ok_or(question)
        };
        let fits =
            |value: &Labelled| match self.is_labelled_by(&value.label) || value.label.is_empty() {
                true => Ok(true),
                false => reply(About::Label(value.label.clone())).map(|reply| reply.is_some()),
            };
        let line =
            |value: &Labelled| format!("{} {}", value.label, value.mention.text).trim().to_owned();
        let mut settle = || {
            let has_named_choice = choices.iter().any(|value| self.is_labelled_by(&value.label));
            let own = choices.iter().position(|value| self.is(&value.mention));
            if let Some(own) =
                own.filter(|own| !has_named_choice && !self.has_rival_in(&choices[*own].label))
            {
                if fits(choices[own])? {
                    return Ok(Some(choices[own]));
                }
                choices.remove(own);
            }
            if choices.is_empty() {
                return Ok(None);
            }
            let chosen = reply(About::Choices(choices.iter().map(|value| line(value)).collect()))?;
            match choices.iter().find(|value| Some(line(value).as_str()) == chosen) {
                Some(value) => Ok(fits(value)?.then_some(*value)),
                None => Ok(None),
            }
        };
        match settle() {
            Ok(Some(value)) => Reading::Stated(&value.mention),
            Ok(None) => Reading::NotStated,
            Err(question) => Reading::Unasked(question),
        }
    }

    /// Whether the label has a word that sets this field apart, from its name or its description.
    fn is_labelled_by(&self, label: &str) -> bool {
        let is_telling =
            |word: &String| ![KEYS, KINDS, COMMON].iter().any(|idle| idle.contains(&word.as_str()));
        let mut own = names::words(self.name);
        if own.iter().any(is_telling) {
            own.extend(names::words(self.schema["description"].as_str().unwrap_or_default()));
            own.retain(is_telling);
        }
        let starts_alike =
            |one: &str, other: &str| one == other || (other.len() >= 3 && one.starts_with(other));
        names::words(label).iter().any(|word| own.iter().any(|own| starts_alike(word, own)))
    }

    /// How many words of the field's name the label has.
    fn words_in(&self, label: &str) -> usize {
        let label = names::words(label);
        names::words(self.name).iter().filter(|word| label.contains(word)).count()
    }

    /// "Customer no." is a number of something else than the field "policy number" is.
    fn has_rival_in(&self, label: &str) -> bool {
        let is_of = |kind: &[&str], name: &str| matches!(&names::words(name)[..], [.., _, last] if kind.contains(&last.as_str()));
        [KEYS, KINDS].iter().any(|kind| is_of(kind, label) && is_of(kind, self.name))
    }
}
