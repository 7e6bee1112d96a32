//! Sending a chat request once.

use std::error::Error;
use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;
use tokio::time::timeout;

use super::openai::{self, AttemptFailure, FIRST_BYTE, ServerError};
use crate::host::Pulse;
use crate::live::{Vault, http};
use crate::model::Endpoint;

const MAX_ERROR_BODY: usize = 1 << 20;

pub(super) async fn attempt(
    request: reqwest::RequestBuilder,
    endpoint: &Endpoint,
    vault: &Vault,
    pulse: impl Fn(Pulse<'_>),
) -> Result<Value, AttemptFailure> {
    let limit = endpoint.timeout;
    // A reply that is not streamed sends nothing until all of it is written.
    let first_byte = if endpoint.stream { FIRST_BYTE } else { Duration::MAX };
    timeout(limit, exchange(request, first_byte, vault, pulse)).await.unwrap_or_else(|_| {
        Err(AttemptFailure::Fatal(format!(
            "no whole reply within {limit:?}; raise the model's `timeout`"
        )))
    })
}

async fn exchange(
    request: reqwest::RequestBuilder,
    first_byte: Duration,
    vault: &Vault,
    pulse: impl Fn(Pulse<'_>),
) -> Result<Value, AttemptFailure> {
    let response = timeout(first_byte, request.send())
        .await
        .map_err(|_| openai::silent(first_byte))?
        .map_err(|error| unsent(&error))?;
    let status = response.status();
    if status.is_redirection() {
        return Err(AttemptFailure::Misaddressed(
            "it redirects to another origin; put that address in `base_url` if you trust it".into(),
        ));
    } else if !status.is_success() {
        let retry_after = retry_after(response.headers());
        let body = http::body_within(response, MAX_ERROR_BODY).await.ok().flatten();
        let body = vault.mask(String::from_utf8_lossy(&body.unwrap_or_default()).into_owned());
        let error = ServerError::new(status.as_u16(), &body);
        return Err(AttemptFailure::Refused { error, retry_after });
    }
    let mut pending = String::new();
    openai::read_body(response.bytes_stream(), vault, |delta| {
        if !delta.text.is_empty() {
            pending.push_str(&delta.text);
            pulse(Pulse::Text(&vault.release(&mut pending)));
        } else if !delta.reasoning.is_empty() {
            pulse(Pulse::Reasoning);
        }
    })
    .await
}

fn unsent(error: &reqwest::Error) -> AttemptFailure {
    let why = http::cause(error);
    if !error.is_connect() {
        AttemptFailure::Cut(why)
    } else if lacks_file_handles(error) {
        AttemptFailure::NoFileHandles(why)
    } else if why.contains("certificate") {
        AttemptFailure::Misaddressed(format!(
            "its certificate is not trusted: {why}\ncheck the name in `base_url`; to trust an \
             authority of your own, name its certificate in the variable SSL_CERT_FILE"
        ))
    } else if why.contains("corrupt message") {
        AttemptFailure::Misaddressed(format!(
            "it does not speak TLS: {why}\nstart `base_url` with http://"
        ))
    } else {
        AttemptFailure::NoServer(why)
    }
}

fn lacks_file_handles(error: &(dyn Error + 'static)) -> bool {
    // ENFILE and EMFILE, which have no `ErrorKind`, and Windows' WSAEMFILE.
    let codes: &[i32] = if cfg!(windows) { &[10024] } else { &[23, 24] };
    std::iter::successors(Some(error), |&error| error.source())
        .filter_map(|error| error.downcast_ref::<std::io::Error>()?.raw_os_error())
        .any(|code| codes.contains(&code))
}

pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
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
