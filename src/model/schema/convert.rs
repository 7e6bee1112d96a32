//! Converting what has the wrong type, wherever the schema leaves one meaning. It goes by the
//! validator's objections, so it follows every keyword that the validator does.

use std::collections::BTreeMap;

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ValidationError, Validator};
use serde_json::Value;

use crate::text::json::{self, Literal};

/// A string may turn into an object, whose fields are converted in the next round.
const MAX_ROUNDS: usize = 8;

/// New values by their JSON pointers. `None` leaves a field out.
type Edits = BTreeMap<String, Option<Value>>;

/// The one reading of `literal` that fits, if there is one.
pub(super) fn convert(literal: &Literal, validator: &Validator) -> Option<Value> {
    let mut value = literal.value.clone();
    for _ in 0..MAX_ROUNDS {
        let errors: Vec<_> = validator.iter_errors(&value).collect();
        if errors.is_empty() {
            return Some(value);
        }
        for (pointer, edit) in mend_all(&errors, literal)? {
            match edit {
                Some(reading) => *value.pointer_mut(&pointer)? = reading,
                None => {
                    let (parent, key) = pointer.rsplit_once('/')?;
                    let key = key.replace("~1", "/").replace("~0", "~");
                    value.pointer_mut(parent)?.as_object_mut()?.shift_remove(&key);
                }
            }
        }
    }
    None
}

fn mend_all(errors: &[ValidationError<'_>], literal: &Literal) -> Option<Edits> {
    let mut edits = Edits::new();
    for error in errors {
        let pointer = error.instance_path().to_string();
        match mend(error, literal) {
            Some(more) => edits.extend(more),
            // Models write these for an argument that they mean to leave out. If it is required,
            // the next round objects.
            None if is_blank(error.instance()) => {
                edits.entry(pointer).or_insert(None);
            }
            None => return None,
        }
    }
    Some(edits)
}

fn is_blank(value: &Value) -> bool {
    value == "" || value == "null"
}

fn mend(error: &ValidationError<'_>, literal: &Literal) -> Option<Edits> {
    let pointer = error.instance_path().to_string();
    if let Kind::AnyOf { context } | Kind::OneOfNotValid { context } = error.kind() {
        let mut choices: Vec<Edits> =
            context.iter().filter_map(|errors| mend_all(errors, literal)).collect();
        choices.retain(|edits| edits.get(&pointer) != Some(&None));
        choices.dedup();
        return if choices.len() == 1 { choices.pop() } else { None };
    }
    let reading = other_reading(error.instance(), literal.spellings.get(&pointer))?;
    let fits = match error.kind() {
        Kind::Type { kind: TypeKind::Single(only) } => is_of(*only, &reading),
        Kind::Type { kind: TypeKind::Multiple(any) } => any.iter().any(|one| is_of(one, &reading)),
        Kind::Enum { options } => options.as_array()?.contains(&reading),
        Kind::Constant { expected_value } => **expected_value == reading,
        _ => false,
    };
    fits.then(|| Edits::from([(pointer, Some(reading))]))
}

/// The value that a string spells, or the string that spells a value.
fn other_reading(value: &Value, spelling: Option<&String>) -> Option<Value> {
    match value {
        Value::String(text) => {
            let truth = || text.trim().to_lowercase().parse().ok().map(Value::Bool);
            json::whole(text).filter(|reading| !reading.is_string()).or_else(truth)
        }
        // Without its spelling, nobody knows whether 1.1 was written as 1.10.
        Value::Number(number) if number.is_f64() => spelling.cloned().map(Value::from),
        Value::Number(_) | Value::Bool(_) => {
            Some(spelling.cloned().unwrap_or_else(|| value.to_string()).into())
        }
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

fn is_of(wanted: JsonType, value: &Value) -> bool {
    match wanted {
        JsonType::Array => value.is_array(),
        JsonType::Boolean => value.is_boolean(),
        JsonType::Integer => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        JsonType::Null => value.is_null(),
        JsonType::Number => value.is_number(),
        JsonType::Object => value.is_object(),
        JsonType::String => value.is_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::model::Schema;

    fn accept(field: &Value, written: &Value) -> Option<Value> {
        let size = json!({"type": "object", "properties": {"mm": {"type": "integer"}}});
        let schema = json!({"properties": {"x": field}, "$defs": {"size": size}});
        Schema::compile(schema).unwrap().accept(json!({"x": written})).ok()
    }

    #[test]
    fn a_wrong_type_with_one_meaning_is_converted() {
        let (size, nothing) = (json!({"$ref": "#/$defs/size"}), json!({"type": "null"}));
        let word = json!({"type": "string", "pattern": "^[a-z]+$"});
        for (field, written, meant) in [
            (json!({"type": ["integer", "null"]}), json!("7"), json!(7)),
            (json!({"type": ["integer", "null"]}), json!("null"), json!(null)),
            (json!({"oneOf": [{"type": "boolean"}, nothing]}), json!("True"), json!(true)),
            (json!({"anyOf": [size, nothing]}), json!(r#"{"mm": "7"}"#), json!({"mm": 7})),
            (json!({"allOf": [size]}), json!({"mm": ""}), json!({})),
            (json!({"anyOf": [word, {"type": "integer"}]}), json!("7"), json!(7)),
            (json!({"items": {"type": "string"}}), json!([7, "a"]), json!(["7", "a"])),
            (json!({"enum": [1, 2]}), json!("2"), json!(2)),
            (json!({"type": ["string", "integer"]}), json!("7"), json!("7")),
        ] {
            assert_eq!(accept(&field, &written), Some(json!({"x": meant})), "{field} {written}");
        }
        assert_eq!(accept(&word, &json!("")), Some(json!({})));
    }

    #[test]
    fn what_would_be_a_guess_is_refused() {
        let typed = |a, b| json!({"properties": {"a": {"type": a}, "b": {"type": b}}});
        let either = json!({"anyOf": [typed("integer", "string"), typed("string", "integer")]});
        for (field, written) in [
            (json!({"type": "string"}), json!(1.1)),
            (json!({"type": "integer"}), json!("007")),
            (json!({"type": "integer"}), json!("123456789012345678901234")),
            (json!({"type": "number"}), json!("1,000")),
            (json!({"items": {"type": "integer"}}), json!([1, ""])),
            (
                json!({"required": ["a"], "properties": {"a": {"type": "integer"}}}),
                json!({"a": ""}),
            ),
            (either, json!({"a": "1", "b": "2"})),
        ] {
            assert_eq!(accept(&field, &written), None, "{field} {written}");
        }
    }
}
