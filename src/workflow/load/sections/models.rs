//! `models`, and the sampling keys that models and agents share.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::Value;

use super::transport::{note_literal_key, server_headers, server_url};
use crate::model::{Api, Endpoint, Sampling};
use crate::workflow::Model;
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::Field;
use crate::workflow::load::keys::{APIS, Keys, ModelKeys, SamplingKeys, TOOL_CALLS};
use crate::workflow::load::scalars::{
    choice, duration, flag, json, numeric, positive, sealed, text,
};
use crate::workflow::load::substitute::is_left_out;
use crate::workflow::yaml::{Node, NodeKind};

const DEFAULT_URL: &str = "${OPENAI_BASE_URL:-http://localhost:1234/v1}";
const DEFAULT_MODEL: &str = "${OPENAI_MODEL:-openai/gpt-oss-20b}";
const DEFAULT_KEY: &str = "${OPENAI_API_KEY:-}";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(3600);

pub(crate) type Models = IndexMap<String, Arc<Model>>;

/// A file that declares no models has those of the file that includes it, or else one `default`.
pub(super) fn read_all(
    root: NodeCursor<'_>,
    declared: Field<'_>,
    inherited: Option<&Models>,
) -> Models {
    match (declared.get(), inherited) {
        (Some(at), _) => at.in_server().entries(read),
        (None, Some(inherited)) => inherited.clone(),
        (None, None) => {
            let empty = Node { kind: NodeKind::Scalar(Value::Null), spot: root.node.spot.clone() };
            let default = read("default", root.in_server().to(&empty));
            default.map(|model| ("default".to_owned(), model)).into_iter().collect()
        }
    }
}

fn read(entry: &str, at: NodeCursor<'_>) -> Option<Arc<Model>> {
    let keys = ModelKeys::read(at)?;
    let [default_url, default_name, default_key] = [DEFAULT_URL, DEFAULT_MODEL, DEFAULT_KEY]
        .map(|text| Node { kind: NodeKind::Text(text.to_owned()), spot: at.node.spot.clone() });
    // The default key never goes to an address that the file chose.
    let file_chose = keys.base_url.is_set() && !at.node.was_added(keys.base_url.key);
    let api_key = match keys.api_key.get() {
        Some(at) => sealed(at),
        None if file_chose || is_left_out(at.to(&default_key)) => None,
        None => sealed(at.to(&default_key)),
    };
    let headers = server_headers(keys.headers);
    if let Some(key) = &api_key {
        note_literal_key(at, key);
    }

    let api = keys.api.read(|at| choice(at, APIS)).flatten();
    let api_version = keys.api_version.read(text);
    let stream = keys.stream.read(flag).unwrap_or(true);
    let timeout = keys.timeout.read(duration).unwrap_or(DEFAULT_TIMEOUT);
    let context_length = keys.context_length.read(positive);
    let structured_output = keys.structured_output.read(flag).unwrap_or(true);
    let tool_calls = keys.tool_calls.read(|at| choice(at, TOOL_CALLS)).unwrap_or_default();
    let vision = keys.vision.read(flag);
    let sampling = sampling(&keys.sampling);
    let name = text(keys.model.get().unwrap_or(at.to(&default_name)));
    let base_url = server_url(keys.base_url.get().unwrap_or(at.to(&default_url)))?;
    let api = api.unwrap_or_else(|| Api::by_host(&base_url));
    Some(Arc::new(Model {
        number: at.file.loader.next_model_number(),
        entry: entry.to_owned(),
        name: name?,
        endpoint: Endpoint { base_url, api, api_version, api_key, headers, stream, timeout },
        context_length,
        structured_output,
        sampling,
        tool_calls,
        vision,
    }))
}

pub(super) fn sampling(keys: &SamplingKeys<'_>) -> Sampling {
    let temperature = |text: &str| text.parse::<f64>().ok().filter(|t| t.is_finite() && *t >= 0.0);
    Sampling {
        max_tokens: keys.max_tokens.read(positive),
        temperature: keys.temperature.read(|at| numeric(at, "a number, 0 or more", temperature)),
        seed: keys.seed.read(|at| numeric(at, "a whole number", |text| text.parse().ok())),
        reasoning_effort: keys.reasoning_effort.read(text),
        extra_body: keys.extra_body.entries(|_, at| json(at)).into_iter().collect(),
    }
}
