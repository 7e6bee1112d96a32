//! A workflow's `models`, and the sampling keys that models and agents share.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use url::Url;

use super::Models;
use super::fields::Fields;
use super::keys;
use super::reader::At;
use super::yaml::{Kind, Node};
use crate::model::{Api, Endpoint, Piece, Sampling, Sealed, is_http};

const DEFAULT_URL: &str = "${OPENAI_BASE_URL:-http://localhost:1234/v1}";
const DEFAULT_MODEL: &str = "${OPENAI_MODEL:-openai/gpt-oss-20b}";
const DEFAULT_KEY: &str = "${OPENAI_API_KEY:-}";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(3600);

#[derive(Debug)]
pub(crate) struct Model {
    /// Tells it from every other model of the run, included workflows' too.
    pub number: usize,
    /// Its name under `models`.
    pub entry: String,
    /// Its name on the server.
    pub name: String,
    pub endpoint: Endpoint,
    pub context_length: Option<u64>,
    pub structured_output: bool,
    pub sampling: Sampling,
}

impl Model {
    pub(super) fn read_all(
        root: At<'_>,
        declared: Option<At<'_>>,
        inherited: Option<&Models>,
    ) -> Models {
        let in_server = &root.file.loader.in_server;
        in_server.set(true);
        let models = match (declared, inherited) {
            (Some(at), _) => at.all_entries(|entry, at| Self::read(entry, at).map(Arc::new)),
            (None, Some(inherited)) => inherited.clone(),
            (None, None) => {
                let empty = Node { kind: Kind::Scalar(Value::Null), spot: root.node.spot.clone() };
                let default = Self::read("default", root.to(&empty));
                default.map(|model| ("default".to_owned(), Arc::new(model))).into_iter().collect()
            }
        };
        in_server.set(false);
        models
    }

    fn read(entry: &str, at: At<'_>) -> Option<Self> {
        let fields = at.section(&keys::MODEL)?;
        let [url, name, key] = [DEFAULT_URL, DEFAULT_MODEL, DEFAULT_KEY]
            .map(|text| Node { kind: Kind::Text(text.to_owned()), spot: at.node.spot.clone() });
        // The default key never goes to an address that the file chose.
        let file_chose = fields.get("base_url").is_some() && !at.node.was_added("base_url");
        let default_key = Some(at.to(&key)).filter(|key| !file_chose && !key.is_left_out());
        let api_key = fields.get("api_key").or(default_key).and_then(At::sealed);
        let headers = fields.read("headers", |at| Some(at.sealed_headers())).unwrap_or_default();
        api_key.iter().for_each(|key| note_literal_key(at, key));

        let apis = [("auto", None), ("openai", Some(Api::OpenAi)), ("azure", Some(Api::Azure))];
        let api = fields.read("api", |at| at.choice(&apis)).flatten();
        let api_version = fields.read("api_version", At::text);
        let stream = fields.read("stream", At::flag).unwrap_or(true);
        let timeout = fields.read("timeout", At::duration).unwrap_or(DEFAULT_TIMEOUT);
        let context_length = fields.read("context_length", At::positive);
        let structured_output = fields.read("structured_output", At::flag).unwrap_or(true);
        let sampling = read_sampling(&fields);
        let name = fields.get("model").unwrap_or(at.to(&name)).text();
        let base_url = read_url(fields.get("base_url").unwrap_or(at.to(&url)))?;
        let api = api.unwrap_or_else(|| Api::by_host(&base_url));
        let endpoint = Endpoint { base_url, api, api_version, api_key, headers, stream, timeout };
        let read = &at.file.loader.models_read;
        Some(Self {
            number: read.replace(read.get() + 1),
            entry: entry.to_owned(),
            name: name?,
            endpoint,
            context_length,
            structured_output,
            sampling,
        })
    }
}

pub(super) fn read_url(at: At<'_>) -> Option<Url> {
    let text = at.text()?;
    match Url::parse(text.trim()) {
        Ok(url) if url.password().is_some() || !url.username().is_empty() => at.refuse(
            "this address holds credentials, which would be recorded",
            "move them to `api_key` or `headers`",
        ),
        Ok(url) if is_http(&url) => Some(url),
        _ => at.refuse(
            format!("`{text}` is not an HTTP address"),
            "write one such as http://localhost:1234/v1",
        ),
    }
}

fn is_credential(header: &str) -> bool {
    ["auth", "key", "token", "secret"].iter().any(|word| header.to_lowercase().contains(word))
}

/// A key written into the file is masked like one from a variable.
fn note_literal_key(at: At<'_>, key: &Sealed) {
    if let [Piece::Text(text)] = &key.0[..] {
        let key = text.split_whitespace().last().unwrap_or_default();
        at.file.loader.used.borrow_mut().literal_keys.push(key.to_owned());
    }
}

impl<'a> At<'a> {
    pub(super) fn sealed_headers(self) -> Vec<(String, Sealed)> {
        let headers = self.headers(At::sealed);
        let credentials = headers.iter().filter(|(name, _)| is_credential(name));
        credentials.for_each(|(_, value)| note_literal_key(self, value));
        headers
    }

    pub(super) fn headers<T>(self, read: impl FnMut(Self) -> Option<T>) -> Vec<(String, T)> {
        self.check_keys(|name| {
            let is_token = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            (name.is_empty() || !name.chars().all(is_token)).then(|| {
                (format!("`{name}` is not a header name"), "use letters, digits and `-`".into())
            })
        });
        self.set_entries(read).into_iter().collect()
    }
}

pub(super) fn read_sampling(fields: &Fields<'_>) -> Sampling {
    let temperature = |text: &str| text.parse::<f64>().ok().filter(|t| t.is_finite() && *t >= 0.0);
    Sampling {
        max_tokens: fields.read("max_tokens", At::positive),
        temperature: fields.read("temperature", |at| at.parsed("a number, 0 or more", temperature)),
        seed: fields.read("seed", |at| at.parsed("a whole number", |text| text.parse().ok())),
        reasoning_effort: fields.read("reasoning_effort", At::text),
        extra_body: fields.entries("extra_body", |_, at| at.json()).into_iter().collect(),
    }
}
