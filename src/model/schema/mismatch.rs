//! Why a value does not fit its schema. The words are runner's own, because they reach a model,
//! and a new release of the validator must not change a request.

use std::fmt;

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;

use crate::text::cut_middle;
use crate::text::json::Flaw;

const MAX_PROBLEMS: usize = 5;
const MAX_PROBLEM: usize = 300;
const MAX_SHOWN_VALUE: usize = 80;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mismatch(String);

impl Mismatch {
    /// `None` if there are no errors.
    pub(super) fn of<'a>(errors: impl Iterator<Item = ValidationError<'a>>) -> Option<Self> {
        let problems: Vec<_> = errors.take(MAX_PROBLEMS).map(|error| in_words(&error)).collect();
        (!problems.is_empty()).then(|| Self(problems.join("; ")))
    }

    /// For a text in which there is no one value to check.
    pub(super) fn saying(words: &str) -> Self {
        Self(words.into())
    }

    pub fn incomplete() -> Self {
        Self::saying("the JSON is incomplete")
    }

    pub(super) fn no_json() -> Self {
        Self::saying("no JSON was found in it")
    }
}

impl From<Flaw> for Mismatch {
    fn from(flaw: Flaw) -> Self {
        Self(cut_middle(&flaw.to_string(), MAX_PROBLEM))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn in_words(error: &ValidationError<'_>) -> String {
    let field = error.instance_path().to_string().trim_start_matches('/').replace('/', ".");
    let subject = if field.is_empty() { "the value".into() } else { format!("`{field}`") };
    let inside = |name: &str| match field.as_str() {
        "" => format!("`{name}`"),
        field => format!("`{field}.{name}`"),
    };
    let words = match error.kind() {
        Kind::Required { property } => {
            format!("{} is missing", inside(property.as_str().unwrap_or_default()))
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let names: Vec<String> = unexpected.iter().map(|name| inside(name)).collect();
            format!("{} must be left out", names.join(" and "))
        }
        Kind::FalseSchema => format!("{subject} must be left out"),
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let firsts = context.iter().filter_map(|errors| errors.first());
            // A choice that takes this type of value, and objects to its inside, says the most.
            let (at_top, inner): (Vec<_>, Vec<_>) = firsts.partition(|first| {
                first.instance_path() == error.instance_path() && demand(first.kind()).is_some()
            });
            if inner.is_empty() {
                let demands: Vec<_> = at_top.iter().filter_map(|e| demand(e.kind())).collect();
                format!("{subject} must {}, and is {}", demands.join(" or "), shown(error))
            } else {
                inner.into_iter().map(in_words).collect::<Vec<_>>().join(", or else ")
            }
        }
        kind => match demand(kind) {
            Some(demand) => format!("{subject} must {demand}, and is {}", shown(error)),
            None => format!("{subject} breaks the schema's `{}`", kind.keyword()),
        },
    };
    cut_middle(&words, MAX_PROBLEM)
}

fn shown(error: &ValidationError<'_>) -> String {
    cut_middle(&error.instance().to_string(), MAX_SHOWN_VALUE)
}

/// What a value must do, for the keywords that can be put in a few words.
fn demand(kind: &Kind) -> Option<String> {
    let counted = |bound: &str, limit: &u64, noun: &str| {
        format!("have at {bound} {limit} {noun}{}", if *limit == 1 { "" } else { "s" })
    };
    Some(match kind {
        Kind::Type { kind: TypeKind::Single(only) } => format!("be {}", a(&only.to_string())),
        Kind::Type { kind: TypeKind::Multiple(several) } => {
            let mut types: Vec<String> = several.iter().map(|one| a(&one.to_string())).collect();
            types.sort();
            format!("be {}", types.join(" or "))
        }
        Kind::Enum { options } => {
            let options = options.as_array().into_iter().flatten().map(Value::to_string);
            format!("be one of {}", options.collect::<Vec<_>>().join(", "))
        }
        Kind::Constant { expected_value } => format!("be {expected_value}"),
        Kind::Minimum { limit } => format!("be at least {limit}"),
        Kind::Maximum { limit } => format!("be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("be more than {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("be less than {limit}"),
        Kind::MultipleOf { multiple_of } => format!("be a multiple of {multiple_of}"),
        Kind::MinLength { limit } => counted("least", limit, "character"),
        Kind::MaxLength { limit } => counted("most", limit, "character"),
        Kind::MinItems { limit } => counted("least", limit, "item"),
        Kind::MaxItems { limit } => counted("most", limit, "item"),
        Kind::MinProperties { limit } => counted("least", limit, "field"),
        Kind::MaxProperties { limit } => counted("most", limit, "field"),
        Kind::UniqueItems => "hold no item twice".into(),
        Kind::Pattern { pattern } => format!("match the pattern `{pattern}`"),
        Kind::Format { format } => format!("have the format `{format}`"),
        Kind::Not { schema } => format!("not fit {schema}"),
        _ => return None,
    })
}

fn a(json_type: &str) -> String {
    match json_type {
        "null" => "null".into(),
        "array" | "integer" | "object" => format!("an {json_type}"),
        _ => format!("a {json_type}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::model::Schema;

    #[test]
    fn a_mismatch_names_each_field_and_what_it_takes() {
        let user = json!({"type": "object", "required": ["name"]});
        let properties = json!({
            "days": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
            "unit": {"enum": ["C", "F"]},
            "user": {"anyOf": [user, {"type": "null"}]},
        });
        let schema = json!({"properties": properties, "additionalProperties": false});
        let schema = Schema::compile(schema).unwrap();
        for (value, words) in [
            (json!({"days": "a"}), r#"`days` must be an integer or be null, and is "a""#),
            (json!({"unit": "K"}), r#"`unit` must be one of "C", "F", and is "K""#),
            (json!({"user": {}}), "`user.name` is missing"),
            (json!({"town": 1}), "`town` must be left out"),
        ] {
            assert_eq!(schema.check(&value).unwrap_err().to_string(), words);
        }
    }
}
