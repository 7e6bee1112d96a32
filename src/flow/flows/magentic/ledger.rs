//! Reading a progress ledger leniently: a value counts in any form that has one clear meaning.

use serde_json::{Map, Value, json};

use crate::host::Ledger;
use crate::text::{json, names};
use crate::workflow::{LEDGER_FIELDS, Schema};

/// The last ledger in `text`, since a model may restate the format before it answers.
pub(super) fn read(text: &str, schema: &Value, team: &[&str]) -> Option<Ledger> {
    let values = json::values_in(text);
    let written = values.iter().rev().find_map(find)?;
    let mut fields = blank(schema);
    for (name, slot) in fields.as_object_mut()? {
        let Some(value) = field(written, name) else { continue };
        if LEDGER_FIELDS.contains(&name.as_str()) {
            if value.is_object() {
                overlay(slot, value);
            }
            slot["answer"] = answer_of(value).clone();
        } else {
            overlay(slot, value);
            json::coerce(slot, &schema["properties"][name]);
        }
    }

    let [satisfied, in_loop, progress, speaker, instruction] =
        LEDGER_FIELDS.map(|name| fields[name]["answer"].clone());
    let [satisfied, in_loop, progress] =
        [satisfied, in_loop, progress].map(|answer| truth(&answer));
    let speaker =
        speaker.as_str().and_then(|written| names::closest(written, team)).map(str::to_owned);
    let is_instruction =
        |text: &&str| !["", "null", "none", "na", "string"].contains(&&*names::letters(text));
    let instruction =
        instruction.as_str().filter(is_instruction).map(|text| text.trim().to_owned());
    for (name, truth) in LEDGER_FIELDS.iter().zip([satisfied, in_loop, progress]) {
        fields[name]["answer"] = truth.into();
    }
    Some(Ledger { satisfied, in_loop, progress, speaker, instruction, fields })
}

/// The object that holds a ledger's fields, however it is wrapped.
fn find(value: &Value) -> Option<&Map<String, Value>> {
    match value {
        Value::Object(fields) if LEDGER_FIELDS.iter().any(|name| field(fields, name).is_some()) => {
            Some(fields)
        }
        Value::Object(fields) => fields.values().find_map(find),
        Value::Array(items) => items.iter().find_map(find),
        _ => None,
    }
}

fn field<'v>(fields: &'v Map<String, Value>, name: &str) -> Option<&'v Value> {
    let name = names::letters(name);
    let is_named =
        |key: &str| [Some(&*name), name.strip_prefix("is")].contains(&Some(&names::letters(key)));
    fields.iter().find(|(key, _)| is_named(key)).map(|(_, value)| value)
}

fn answer_of(value: &Value) -> &Value {
    match value {
        Value::Object(fields) => ["answer", "value", "name"]
            .iter()
            .find_map(|key| field(fields, key))
            .map_or(&Value::Null, answer_of),
        Value::Array(items) if items.len() == 1 => answer_of(&items[0]),
        bare => bare,
    }
}

fn truth(answer: &Value) -> Option<bool> {
    let text = json::text_of(answer);
    let clause = text.split([',', '.', '!', ':', ';', '(', '、', '。', '（', '—']).next()?;
    match names::letters(clause).as_str() {
        "true" | "yes" | "y" | "1" | "はい" => Some(true),
        "false" | "no" | "n" | "notyet" | "いいえ" => Some(false),
        "0" if json::count(answer) == Some(0) && !text.contains(|c| matches!(c, '1'..='9')) => {
            Some(false)
        }
        _ => None,
    }
}

/// A ledger with every field null, so that a template never meets an undefined one.
pub(super) fn blank(schema: &Value) -> Value {
    match schema["properties"].as_object() {
        Some(properties) => {
            properties.iter().map(|(name, property)| (name, blank(property))).collect()
        }
        None => Value::Null,
    }
}

/// Whether an added field says something that its schema allows. Its reason does not matter.
pub(super) fn is_usable(field: &Value, schema: &Value) -> bool {
    let (value, schema) = schema["properties"]
        .get("answer")
        .map_or((field, schema), |answer| (&field["answer"], answer));
    *value != blank(schema)
        && Schema::compile(schema.clone()).ok().is_none_or(|schema| schema.check(value).is_ok())
}

fn overlay(slot: &mut Value, value: &Value) {
    match (slot, value) {
        (Value::Object(slots), Value::Object(values)) => {
            values
                .iter()
                .for_each(|(name, value)| overlay(slots.entry(name).or_insert(Value::Null), value));
        }
        (Value::Object(slots), bare) => {
            slots.get_mut("answer").into_iter().for_each(|answer| *answer = bare.clone())
        }
        (slot, value) => *slot = value.clone(),
    }
}

/// The fields as the prompt lists them. An added field comes with its schema.
pub(super) fn field_list(schema: &Value) -> Vec<Value> {
    let describe = |(name, field): (&String, &Value)| {
        let own_schema = (!LEDGER_FIELDS.contains(&name.as_str())).then_some(field);
        json!({"name": name, "description": field["description"], "schema": own_schema})
    };
    schema["properties"].as_object().into_iter().flatten().map(describe).collect()
}

/// A past ledger as the manager's history keeps it: the answers, without their reasons.
pub(super) fn answers(ledger: &Ledger) -> String {
    let mut fields = ledger.fields.clone();
    if let Some(speaker) = &ledger.speaker {
        fields["next_speaker"]["answer"] = speaker.as_str().into();
    }
    for field in fields
        .as_object_mut()
        .into_iter()
        .flat_map(Map::values_mut)
        .filter_map(Value::as_object_mut)
    {
        field.shift_remove("reason");
    }
    fields.to_string()
}

pub(super) fn summary(ledger: &Ledger) -> String {
    let line = |name: &str| {
        let [answer, reason] =
            ["answer", "reason"].map(|key| json::text_of(&ledger.fields[name][key]));
        format!("- {name}: {answer} ({reason})")
    };
    LEDGER_FIELDS.map(line).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<Ledger> {
        let schema =
            serde_json::from_str(include_str!("../../../../schemas/progress_ledger.json")).unwrap();
        super::read(text, &schema, &["WeatherAgent"])
    }

    #[test]
    fn any_clear_form_counts() {
        for text in [
            r#"{"is_request_satisfied": {"answer": "False"}, "next_speaker": {"Answer": "weather agent"}}"#,
            r#"{"ledger": {"isRequestSatisfied": 0, "Next Speaker": ["WeatherAgent"]}}"#,
            "Like {\"is_request_satisfied\": true}:\n[{request_satisfied: 'No, not yet', next_speaker: {name: 'Weather'}}]",
        ] {
            let ledger = read(text).unwrap();
            assert_eq!(
                (ledger.satisfied, ledger.speaker.as_deref()),
                (Some(false), Some("WeatherAgent")),
                "{text}"
            );
        }
    }

    #[test]
    fn junk_is_not_a_value() {
        let junk = r#"{"is_request_satisfied": "no idea", "is_in_loop": 0.5, "next_speaker": "?",
            "instruction_or_question": {"answer": "..."}}"#;
        let ledger = read(junk).unwrap();
        assert_eq!(ledger, Ledger { fields: ledger.fields.clone(), ..Ledger::default() });
        assert_eq!(read(r#"{"answer": true}"#), None);
    }
}
