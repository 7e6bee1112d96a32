//! Asking a server for the vectors of texts, and which of its models make them.

use std::time::Duration;

use reqwest::RequestBuilder;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::attempt::retry_after;
use super::openai::{self, ServerError};
use super::retries::Retries;
use crate::host::Stop;
use crate::live::Vault;
use crate::live::http::{self, Clients};
use crate::model::{Embedder, Endpoint};
use crate::text::json::text_of;

const MAX_REPLY: usize = 64 << 20;
/// Few servers say what a model is for, so it is told from these parts of its name.
const EMBEDDERS: [&str; 6] = ["embed", "minilm", "mpnet", "bge-", "e5-", "gte-"];
/// The models that were trained with words before a query and before a passage.
const PREFIXES: [(&str, [&str; 2]); 2] =
    [("nomic", ["search_query: ", "search_document: "]), ("e5-", ["query: ", "passage: "])];

#[derive(Clone, Copy)]
pub(in crate::live) enum TextRole {
    Query,
    Passage,
}

pub(in crate::live) struct EmbeddingCaller<'a> {
    pub embedder: &'a Embedder,
    pub clients: &'a Clients,
    pub vault: &'a Vault,
}

#[derive(Deserialize)]
struct Embeddings {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

struct Failure {
    why: String,
    /// Whether another try may help.
    may_pass: bool,
    asked_wait: Option<Duration>,
}

impl EmbeddingCaller<'_> {
    pub fn name(&self) -> &str {
        &self.embedder.name
    }

    /// One vector for each text, all as long as `length` says, or else as each other.
    pub async fn embed(
        &self,
        texts: &[&str],
        role: TextRole,
        length: Option<usize>,
    ) -> Result<Vec<Vec<f32>>, Stop> {
        let Embedder { name, endpoint } = self.embedder;
        let prefixes = PREFIXES.iter().find(|(family, _)| name.to_lowercase().contains(family));
        let prefix = prefixes.map_or("", |(_, prefixes)| prefixes[role as usize]);
        let input: Vec<_> = texts
            .iter()
            .map(|text| self.vault.mask_quietly(&format!("{prefix}{text}")).to_string())
            .collect();
        let url = http::with_path(&openai::chat_url(endpoint, name), 2, &["embeddings"]);
        let (client, headers) =
            (self.clients.for_url(&url)?, openai::headers(endpoint, self.vault)?);
        let (body, mut retries) = (json!({"model": name, "input": input}), Retries::new());
        let why = loop {
            let request =
                client.post(url.clone()).headers(headers.clone()).timeout(endpoint.timeout);
            let failure = match reply_to(request.json(&body)).await {
                Ok(reply) => match vectors_in(&reply, texts.len(), length) {
                    Ok(vectors) => return Ok(vectors),
                    Err(why) => break why,
                },
                Err(failure) => failure,
            };
            match retries.after_failure(failure.asked_wait) {
                Ok(wait) if failure.may_pass => sleep(wait).await,
                _ => break failure.why,
            }
        };
        let address = &url[..url::Position::AfterPath];
        Err(Stop::Server(format!(
            "the embedder `{name}` failed at {address}: {why}\nstart the server and load that model, or leave \
             `embedding_model` empty to search by words alone; `runner doctor` names the server's embedders"
        )))
    }
}

async fn reply_to(request: RequestBuilder) -> Result<Vec<u8>, Failure> {
    let broken = |error: reqwest::Error| Failure {
        why: http::cause(&error),
        may_pass: !error.is_connect() && !error.is_timeout(),
        asked_wait: None,
    };
    let response = request.send().await.map_err(broken)?;
    let (status, asked_wait) = (response.status(), retry_after(response.headers()));
    let body = http::body_within(response, MAX_REPLY).await.map_err(broken)?.unwrap_or_default();
    if status.is_success() {
        return Ok(body);
    }
    let said = ServerError::new(status.as_u16(), &String::from_utf8_lossy(&body)).message;
    let may_pass = matches!(status.as_u16(), 408 | 429 | 502..=504);
    Err(Failure { why: format!("{status}: {said}"), may_pass, asked_wait })
}

fn vectors_in(reply: &[u8], count: usize, length: Option<usize>) -> Result<Vec<Vec<f32>>, String> {
    let Ok(Embeddings { mut data }) = serde_json::from_slice(reply) else {
        let error = serde_json::from_slice(reply).ok().and_then(|body| ServerError::inside(&body));
        return Err(error.map_or("its reply holds no vectors".into(), |error| error.message));
    };
    data.sort_by_key(|one| one.index);
    let length =
        length.or(data.first().map(|one| one.embedding.len())).filter(|length| *length > 0);
    if data.len() != count || data.iter().any(|one| Some(one.embedding.len()) != length) {
        return Err(format!("its reply is not {count} vectors of one length"));
    }
    Ok(data.into_iter().map(|one| one.embedding).collect())
}

/// None, if the server does not list its models.
pub(in crate::live) async fn embedders_at(
    endpoint: &Endpoint,
    clients: &Clients,
    vault: &Vault,
) -> Result<Vec<String>, Stop> {
    let url = http::with_path(&openai::base(endpoint), 0, &["models"]);
    let request = clients.for_url(&url)?.get(url).headers(openai::headers(endpoint, vault)?);
    let reply = reply_to(request.timeout(Duration::from_secs(5))).await.unwrap_or_default();
    let list: Value = serde_json::from_slice(&reply).unwrap_or_default();
    let names = list["data"].as_array().into_iter().flatten().map(|entry| text_of(&entry["id"]));
    Ok(names
        .filter(|name| EMBEDDERS.iter().any(|part| name.to_lowercase().contains(part)))
        .collect())
}
