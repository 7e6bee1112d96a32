//! Choosing the answer among the JSON values of a reply.

use serde_json::Value;

use super::{Mismatch, Schema};
use crate::text::json;

struct Candidate {
    /// `None` if it is broken.
    written: Option<Value>,
    reading: Result<Value, Mismatch>,
    stands_alone: bool,
}

/// The last try at an answer, since a model may quote an example first. An earlier try that
/// differs must be plainly the lesser one.
pub(super) fn read(text: &str, schema: &Schema) -> Result<Value, Mismatch> {
    if schema.json["type"] == "string" {
        return schema.accept(json::whole(text).filter(Value::is_string).unwrap_or(text.into()));
    }
    let candidate = |found: json::Found| Candidate {
        written: found.literal.as_ref().ok().map(|literal| literal.value.clone()),
        reading: found.literal.map_err(Mismatch::from).and_then(|it| schema.accept_literal(&it)),
        stands_alone: found.stands_alone,
    };
    let mut candidates: Vec<Candidate> = json::scan(text).into_iter().map(candidate).collect();
    if let Some(fitting) = candidates.iter().rev().find_map(|it| it.reading.clone().ok()) {
        candidates.retain(|other| other.is_rival_of(&fitting));
    }
    let last = candidates.pop().ok_or_else(Mismatch::no_json)?;
    if last.reading.is_ok() && !candidates.iter().all(|earlier| earlier.gives_way_to(&last)) {
        return Err(Mismatch::saying("it holds more than one JSON value; write only the answer"));
    }
    last.reading
}

impl Candidate {
    /// Whether this may be another try at the same answer.
    fn is_rival_of(&self, fitting: &Value) -> bool {
        match (&self.written, fitting) {
            _ if self.reading.is_ok() => true,
            (None, _) | (Some(Value::Array(_)), Value::Array(_)) => true,
            (Some(Value::Object(own)), Value::Object(other)) => {
                other.is_empty() || own.keys().any(|key| other.contains_key(key))
            }
            (Some(_), _) => self.stands_alone,
        }
    }

    fn gives_way_to(&self, last: &Self) -> bool {
        match &self.reading {
            Ok(_) => self.reading == last.reading || (last.stands_alone && !self.stands_alone),
            Err(_) => last.stands_alone || !self.stands_alone,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<Value, Mismatch> {
        let properties = json!({"n": {"type": "integer"}, "code": {"type": "string"}});
        let schema = json!({"items": {"type": "integer"}, "properties": properties});
        Schema::compile(schema).unwrap().read(text)
    }

    #[test]
    fn the_answer_is_told_from_remarks_and_examples() {
        for (text, meant) in [
            ("[2, 3]\nAs the table shows [7], [8].", json!([2, 3])),
            ("They are [2, 3], see [7].", json!([2, 3])),
            ("In the form {\"n\": 0}, it is:\n```json\n{\"n\": 5}\n```", json!({"n": 5})),
            ("The form is {\"n\": <count>}, so:\n{\"n\": 5}", json!({"n": 5})),
            ("{\"n\": 5}\nOnce more: {\"n\": 5}", json!({"n": 5})),
            ("{\"code\": 2.50}", json!({"code": "2.50"})),
            ("{\"code\": 123456789012345678901234}", json!({"code": "123456789012345678901234"})),
        ] {
            assert_eq!(read(text), Ok(meant), "{text}");
        }
    }

    #[test]
    fn an_answer_in_doubt_is_refused_with_the_reason() {
        for (text, reason) in [
            ("{\"n\": 1}\n{\"n\": 2}", "more than one"),
            ("[2, 3]\nSee [7, 8].", "more than one"),
            ("Like {\"n\": 0}:\n{\"n\": \"many\"}", "`n` must be an integer"),
            ("Like {\"n\": 0}:\n{\"n\": 5", "broken"),
            ("{\"n\": 1, \"n\": 2}", "two values"),
            ("{\"n\": 123456789012345678901234}", "digits"),
            ("I do not know [7].\n- [ ] ask again", "no JSON"),
        ] {
            let why = read(text).unwrap_err().to_string();
            assert!(why.contains(reason), "{text}: {why}");
        }
    }
}
