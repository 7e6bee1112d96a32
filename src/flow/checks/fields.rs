//! Extraction. A field's value must stand in the text beside a label that fits the field, so an issue
//! date is no due date. Code, and not the model, then writes the value.

use indexmap::IndexMap;
use serde_json::Value;

use super::{Evidence, FollowUp, Problem, Verdict};
use crate::text::json::text_of;
use crate::text::names;
use crate::text::values::{Form, Labelled, Mention, labelled, sole_value};
use crate::text::words::{COMMON, KEYS, KINDS, NOTHING};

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

/// A field of the answer that is no judgement of the model's.
struct Field<'f> {
    pointer: String,
    name: &'f str,
    value: &'f Value,
    schema: &'f Value,
    /// The text has no such amount, though it may have the digits.
    is_misread: bool,
}

enum Reading<'t> {
    Stated(&'t Mention),
    NotStated,
    Unasked(FieldQuestion),
}

/// The texts of a JSON answer that can hold claims. Those of one object are one row.
pub(super) fn stated(answer: &Value, schema: &Value) -> Vec<String> {
    let mut rows = IndexMap::<String, Vec<String>>::new();
    for field in fields_of(answer, schema).iter().filter(|field| !field.value.is_null()) {
        let parent = field.pointer.rsplit_once('/').map_or("", |(parent, _)| parent);
        rows.entry(parent.into()).or_default().push(text_of(field.value));
    }
    rows.values().map(|cells| cells.join(" | ")).collect()
}

/// The answer with null in each field that has one of these claims, if they all may be null.
pub(in crate::flow) fn without(answer: &Value, schema: &Value, claims: &[&str]) -> Option<Value> {
    let mut left = answer.clone();
    for field in fields_of(answer, schema) {
        if claims.iter().any(|claim| text_of(field.value).contains(claim)) {
            *left.pointer_mut(&field.pointer).filter(|_| field.may_be_null())? = Value::Null;
        }
    }
    Some(left)
}

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    let Some(schema) = evidence.agent.output_schema.as_ref().filter(|_| evidence.is_checked())
    else {
        return;
    };
    let is_extraction = evidence.uses.is_empty() && evidence.tools.is_empty();
    let (before, mut answer) = (verdict.answer.clone(), verdict.answer.clone());
    let mut fields = fields_of(&before, &schema.json);
    // The items of a list have their labels elsewhere, as in the head of a table.
    let is_listed =
        |field: &Field<'_>| field.pointer.split('/').any(|key| key.parse::<usize>().is_ok());
    let wanted = |field: &Field<'_>| field.form().filter(|_| is_extraction && !is_listed(field));
    let values = if fields.iter().any(|field| wanted(field).is_some()) {
        labelled(evidence.text)
    } else {
        Vec::new()
    };
    for field in &mut fields {
        field.is_misread = !values.iter().any(|value| field.is(&value.mention));
    }
    for field in &fields {
        let value = match wanted(field).map(|form| field.read(form, &values, &fields, evidence)) {
            Some(Reading::Stated(mention)) => field.written(mention),
            Some(Reading::Unasked(question)) => {
                verdict.ask(FollowUp::Field(question));
                continue;
            }
            Some(Reading::NotStated) if field.may_be_null() => Value::Null,
            Some(Reading::NotStated) => {
                // One that the text lacks may yet be worked out. One that it has is another thing's.
                if values.iter().any(|value| field.is(&value.mention)) {
                    verdict.add(Problem::Unsupported(text_of(field.value)));
                }
                continue;
            }
            None if field.is_blank() && field.may_be_null() => Value::Null,
            None => continue,
        };
        if let Some(place) = answer.pointer_mut(&field.pointer) {
            *place = value;
        }
    }
    if answer != before && schema.check(&answer).is_ok() {
        verdict.set_answer(answer);
    }
}

fn fields_of<'f>(answer: &'f Value, root: &'f Value) -> Vec<Field<'f>> {
    let (mut fields, mut open) = (
        Vec::new(),
        vec![Field {
            pointer: String::new(),
            name: "",
            value: answer,
            schema: root,
            is_misread: false,
        }],
    );
    while let Some(Field { pointer, name, value, schema, is_misread }) = open.pop() {
        let target = schema["$ref"].as_str().and_then(|path| root.pointer(path.strip_prefix('#')?));
        let schema = target.unwrap_or(schema);
        let inner = |key: &str| {
            branches(schema).map(|it| &it[key]).find(|it| !it.is_null()).unwrap_or(&Value::Null)
        };
        let has = |keys: &[&str]| keys.iter().any(|key| !inner(key).is_null());
        match value {
            Value::Object(members) => open.extend(members.iter().rev().map(|(name, value)| {
                let pointer = format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
                Field { pointer, name, value, schema: &inner("properties")[name], is_misread }
            })),
            Value::Array(items) => {
                open.extend(items.iter().enumerate().rev().map(|(index, value)| Field {
                    pointer: format!("{pointer}/{index}"),
                    name,
                    value,
                    schema: inner("items"),
                    is_misread,
                }))
            }
            Value::Bool(_) => {}
            _ if has(&["enum", "const", "maximum", "exclusiveMaximum"]) => {}
            _ => fields.push(Field { pointer, name, value, schema, is_misread }),
        }
    }
    fields
}

/// A schema, and each of its alternatives.
fn branches(schema: &Value) -> impl Iterator<Item = &Value> {
    let alternatives = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array());
    std::iter::once(schema).chain(alternatives.flatten())
}

impl Field<'_> {
    fn has_type(&self, name: &str) -> bool {
        let mut types = branches(self.schema).map(|branch| &branch["type"]);
        types.any(|it| it == name || it.as_array().is_some_and(|all| all.contains(&name.into())))
    }

    fn may_be_null(&self) -> bool {
        self.has_type("null")
    }

    fn is_blank(&self) -> bool {
        self.value.as_str().map_or(self.value.is_null(), |text| {
            let text = names::letters(text);
            text == "notstated" || (NOTHING.contains(&&*text) && !["no", "false"].contains(&&*text))
        })
    }

    /// `None` for free text, whose claims are checked as those of any answer.
    fn form(&self) -> Option<Form> {
        let words = names::words(self.name);
        let last = words.last()?.as_str();
        if self.has_type("number") || self.has_type("integer") {
            Some(Form::Number)
        } else if !self.is_blank() {
            sole_value(self.value.as_str()?)
                .map(|value| value.form())
                .filter(|form| *form != Form::Text)
        } else if last == "date" || self.schema["format"] == "date" {
            Some(Form::Date)
        } else {
            (KEYS.contains(&last) && last != "name").then_some(Form::Id)
        }
    }

    /// Whether the model wrote this value of the text, rightly or with its separators misread.
    fn is(&self, mention: &Mention) -> bool {
        let (text, digits) = (text_of(self.value), |text: &str| {
            text.replace(|c: char| !c.is_ascii_digit(), "").trim_end_matches('0').to_owned()
        });
        let own = sole_value(&text);
        match mention.form() {
            Form::Number if self.is_misread => {
                !self.is_blank() && digits(&text) == digits(&mention.text)
            }
            Form::Number => own.is_some_and(|own| own.amount() == mention.amount()),
            Form::Date => {
                own.is_some_and(|own| {
                    own.iso_dates().iter().any(|date| mention.iso_dates().contains(date))
                }) || names::fold(&text) == names::fold(&mention.text)
            }
            _ => names::letters(&text) == names::letters(&mention.text),
        }
    }

    fn read<'t>(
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

    /// The text's value in the field's type. A date is as the model wrote it, if that is the same date.
    fn written(&self, mention: &Mention) -> Value {
        let dates = mention.iso_dates();
        let wants_iso = self.schema["format"] == "date"
            || self.schema["description"].as_str().is_some_and(|it| it.contains("YYYY-MM-DD"));
        let own = text_of(self.value);
        let is_iso = own.parse::<jiff::civil::Date>().is_ok();
        match (mention.amount(), &dates[..]) {
            (Some(amount), _) if self.has_type("number") || self.has_type("integer") => {
                if self.value.as_f64() == Some(amount) {
                    self.value.clone()
                } else if amount.fract() == 0.0 && amount.abs() < 9e15 {
                    (amount as i64).into()
                } else {
                    amount.into()
                }
            }
            (_, [date]) if wants_iso || is_iso => date.as_str().into(),
            (None, _) if self.is(mention) => self.value.clone(),
            (Some(amount), _)
                if sole_value(&own).is_some_and(|own| own.amount() == Some(amount)) =>
            {
                self.value.clone()
            }
            _ => mention.text.as_str().into(),
        }
    }
}
