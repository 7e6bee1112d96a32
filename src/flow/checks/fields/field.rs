//! The fields of a JSON answer, each with its part of the schema.

use serde_json::Value;

use crate::text::json::text_of;
use crate::text::names;
use crate::text::values::{Form, Mention, sole_value};
use crate::text::words::{KEYS, NOTHING};

/// A field of the answer that is no judgement of the model's.
pub(super) struct Field<'f> {
    pub pointer: String,
    pub name: &'f str,
    pub value: &'f Value,
    pub schema: &'f Value,
    /// The text has no such amount, though it may have the digits.
    pub is_misread: bool,
}

pub(super) fn fields_of<'f>(answer: &'f Value, root: &'f Value) -> Vec<Field<'f>> {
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

    pub(super) fn may_be_null(&self) -> bool {
        self.has_type("null")
    }

    pub(super) fn is_blank(&self) -> bool {
        self.value.as_str().map_or(self.value.is_null(), |text| {
            let text = names::letters(text);
            text == "notstated" || (NOTHING.contains(&&*text) && !["no", "false"].contains(&&*text))
        })
    }

    /// `None` for free text, whose claims are checked as those of any answer.
    pub(super) fn form(&self) -> Option<Form> {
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
    pub(super) fn is(&self, mention: &Mention) -> bool {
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

    /// The text's value in the field's type. A date is as the model wrote it, if that is the same date.
    pub(super) fn written(&self, mention: &Mention) -> Value {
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
