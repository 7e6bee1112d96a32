//! Extraction. A field's value must stand in the text beside a label that fits the field, so an issue
//! date is no due date. Code, and not the model, then writes the value.

mod field;
mod labels;

use indexmap::IndexMap;
use serde_json::Value;

use super::{Evidence, FollowUp, Problem, Verdict};
use crate::text::json::text_of;
use crate::text::values::labelled;
use field::{Field, fields_of};
use labels::Reading;
pub(in crate::flow) use labels::{About, FieldQuestion, FieldReplies};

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
