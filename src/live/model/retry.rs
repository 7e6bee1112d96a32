//! A model call, with its retries.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde_json::Value;
use tokio::time::{sleep, timeout};
use url::Url;

use super::openai::{self, AttemptFailure, Dialect, FIRST_BYTE, Rejection, ServerError};
use crate::host::{Chat, Completion, EffectId, Output, Pulse, Stop, Watcher};
use crate::live::Vault;
use crate::live::http::{self, Clients};
use crate::model::Feature;

const RETRIES: usize = 6;
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MAX_ERROR_BODY: usize = 1 << 20;

/// What is known of each model that has responded, by its address and name.
#[derive(Default)]
pub(in crate::live) struct Servers(RefCell<HashMap<(Url, String), Known>>);

#[derive(Clone, Copy, Default)]
struct Known {
    dialect: Dialect,
    has_answered: bool,
}

pub(in crate::live) struct ModelCaller<'a> {
    pub servers: &'a Servers,
    pub clients: &'a Clients,
    pub vault: &'a Vault,
    pub watcher: &'a dyn Watcher,
}

impl ModelCaller<'_> {
    pub async fn chat(&self, id: &EffectId, chat: &Chat) -> Result<Output, Stop> {
        let url = openai::chat_url(&chat.endpoint, &chat.request.model);
        let call = self.call_until_answered(id, chat, &url);
        let result = match chat.deadline {
            Some(deadline) => timeout(deadline, call).await.unwrap_or(Ok(Output::OutOfTime)),
            None => call.await,
        };
        match result {
            Err(Stop::Server(why)) if chat.has_fallback => Ok(Output::Failed(why)),
            other => other,
        }
    }

    async fn call_until_answered(
        &self,
        id: &EffectId,
        chat: &Chat,
        url: &Url,
    ) -> Result<Output, Stop> {
        let (client, headers) =
            (self.clients.for_url(url)?, openai::headers(&chat.endpoint, self.vault)?);
        let key = (url.clone(), chat.request.model.clone());
        let address = &url[..url::Position::AfterPath];
        let failed =
            |why: String| Stop::Server(format!("{} failed at {address}: {why}", chat.label()));
        let mut waits = ExponentialBuilder::new()
            .with_min_delay(FIRST_WAIT)
            .with_max_times(RETRIES)
            .with_jitter()
            .build();
        let first_dialect = self.servers.0.borrow().get(&key).copied().unwrap_or_default().dialect;
        let mut dialect = first_dialect;
        loop {
            self.watcher.pulse(id, Pulse::Began { label: &chat.label() });
            let body = openai::request_body(&chat.request, &chat.endpoint, dialect).to_string();
            let request = client
                .post(url.clone())
                .header(CONTENT_TYPE, "application/json")
                .headers(headers.clone());
            let limit = chat.endpoint.timeout;
            let too_slow = || {
                AttemptFailure::Fatal(format!(
                    "no whole reply within {limit:?}; raise the model's `timeout`"
                ))
            };
            let result = timeout(limit, self.attempt(id, chat, request.body(body)))
                .await
                .unwrap_or_else(|_| Err(too_slow()));

            if !matches!(result, Err(AttemptFailure::NoServer(_))) {
                let mut servers = self.servers.0.borrow_mut();
                let known = servers.entry(key.clone()).or_default();
                if result.is_ok() {
                    *known = Known { dialect, has_answered: true };
                }
            }
            let known = self.servers.0.borrow().get(&key).copied();
            let (why, retry_after) = match result {
                Ok(response) => return Ok(self.read(response, chat)),
                Err(AttemptFailure::NoServer(why)) if known.is_none() => {
                    return Err(no_server(address, &why));
                }
                Err(AttemptFailure::Fatal(why)) => return Err(failed(why)),
                Err(AttemptFailure::NoServer(why) | AttemptFailure::Cut(why)) => (why, None),
                Err(AttemptFailure::Refused { error, retry_after }) => {
                    let said = format!("{} (HTTP {})", error.message, error.status);
                    match error.classify(&chat.request) {
                        Rejection::Passing => (said, retry_after),
                        Rejection::CapName
                            if dialect.other_cap_name == first_dialect.other_cap_name =>
                        {
                            dialect.other_cap_name = !dialect.other_cap_name;
                            continue;
                        }
                        Rejection::StreamOptions if !dialect.no_stream_options => {
                            dialect.no_stream_options = true;
                            continue;
                        }
                        refusal => {
                            let others_pass = refusal == Rejection::Unexplained
                                && known.is_some_and(|known| known.has_answered);
                            let is_own_fault =
                                chat.may_fail && (error.is_about_content() || others_pass);
                            return react(refusal, error.message, chat).or_else(|cure| {
                                match format!("{said}\n{cure}") {
                                    why if is_own_fault => Ok(Output::Failed(why)),
                                    why => Err(failed(why)),
                                }
                            });
                        }
                    }
                }
            };
            let Some(backoff) = waits.next() else {
                return Err(failed(format!(
                    "{why}\ngave up after {RETRIES} retries; check the server's log"
                )));
            };
            let wait = retry_after.unwrap_or(backoff);
            if wait > LONGEST_WAIT {
                let seconds = wait.as_secs();
                return Err(failed(format!(
                    "{why}\nthe server asks for a wait of {seconds}s, and runner waits two minutes at most"
                )));
            }
            self.watcher.pulse(id, Pulse::Retrying { why: &self.vault.mask(why), wait });
            sleep(wait).await;
        }
    }

    /// Secrets are masked first, so that the reply as read holds none either.
    fn read(&self, response: Value, chat: &Chat) -> Output {
        let raw = self.vault.mask_json(response);
        let reply = openai::read_reply(&raw, &chat.request.tools, chat.request.schema.is_some());
        Output::Reply(Box::new(Completion { reply, raw }))
    }

    async fn attempt(
        &self,
        id: &EffectId,
        chat: &Chat,
        request: reqwest::RequestBuilder,
    ) -> Result<Value, AttemptFailure> {
        // A reply that is not streamed sends nothing until all of it is written.
        let wait = if chat.endpoint.stream { FIRST_BYTE } else { chat.endpoint.timeout };
        let response = timeout(wait, request.send())
            .await
            .map_err(|_| openai::silent(wait))?
            .map_err(|error| {
                if error.is_connect() {
                    AttemptFailure::NoServer(http::cause(&error))
                } else {
                    AttemptFailure::Cut(http::cause(&error))
                }
            })?;
        let status = response.status();
        if status.is_redirection() {
            return Err(AttemptFailure::Fatal(
                "it redirects to another origin; put that address in `base_url` if you trust it"
                    .into(),
            ));
        } else if !status.is_success() {
            let retry_after = retry_after(response.headers());
            let body = http::body_within(response, MAX_ERROR_BODY)
                .await
                .ok()
                .flatten()
                .unwrap_or_default();
            let body = self.vault.mask(String::from_utf8_lossy(&body).into_owned());
            return Err(AttemptFailure::Refused {
                error: ServerError::new(status.as_u16(), &body),
                retry_after,
            });
        }
        let mut pending = String::new();
        openai::read_body(response.bytes_stream(), self.vault, |delta| {
            if !delta.text.is_empty() {
                pending.push_str(&delta.text);
                self.watcher.pulse(id, Pulse::Text(&self.vault.release(&mut pending)));
            } else if !delta.reasoning.is_empty() {
                self.watcher.pulse(id, Pulse::Reasoning);
            }
        })
        .await
    }
}

/// A refusal that the flow can react to, or else the cure.
fn react(refusal: Rejection, message: String, chat: &Chat) -> Result<Output, String> {
    match refusal {
        Rejection::Unsupported(feature) if chat.can_drop.contains(&feature) => Ok(Output::Unsupported { message, feature }),
        Rejection::Overflow { window, prompt } if chat.can_shrink => Ok(Output::Overflow { message, window, prompt }),
        Rejection::Overflow { window, prompt } => Err(format!(
            "the request needs about {} tokens, and the model's window is {}; load the model with a \
             larger context length, or shorten the task",
            prompt.unwrap_or(chat.sizes.0),
            window.or(chat.sizes.1).map_or("unknown".into(), |window| window.to_string()),
        )),
        Rejection::Unsupported(Feature::Tools) => Err(Rejection::TOOLS_CURE.into()),
        Rejection::Lasting { cure } => Err(cure.into()),
        Rejection::Unexplained => Err(Rejection::GENERAL_CURE.into()),
        Rejection::Unsupported(_) | Rejection::CapName | Rejection::StreamOptions | Rejection::Passing => Err("runner has no plainer form of this request; check the model's settings and its chat template".into()),
    }
}

fn no_server(address: &str, why: &str) -> Stop {
    Stop::Server(format!(
        "no model server answers at {address}: {why}\n\
         start one (LM Studio: `lms server start`; Ollama: `ollama serve`) and point `base_url` at it, \
         or replay a recording with `--replay JOURNAL`"
    ))
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok().map(str::trim);
    let number = |name| text(name)?.parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(text("retry-after")?).ok()?;
        Some(date.duration_since(&jiff::ZonedDateTime::now()).as_secs_f64().max(0.0))
    };
    let seconds = number("retry-after-ms")
        .map(|ms| ms / 1000.0)
        .or(number("retry-after"))
        .or_else(until_date)?;
    Duration::try_from_secs_f64(seconds).ok()
}
