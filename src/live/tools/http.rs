//! The `http` tool.

use encoding_rs::Encoding;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use url::Url;

use super::capture::{Capture, DIAGNOSIS};
use crate::host::{ToolError, ToolOutput};
use crate::live::http::{self, Clients};
use crate::live::{Vault, pictures};
use crate::model::{Sealed, SealedJson};
use crate::text::TextEncoding;

pub(super) fn request(
    method: &str,
    url: &Sealed,
    query: &[(String, Sealed)],
    headers: &[(String, Sealed)],
    json: Option<&SealedJson>,
    clients: &Clients,
    vault: &Vault,
) -> Result<RequestBuilder, String> {
    let mut url = self::url(url, vault)?;
    for (name, value) in query {
        url.query_pairs_mut().append_pair(name, &open(value, vault)?);
    }
    let client = clients.for_url(&url).map_err(|stop| stop.to_string())?;
    let request = client.request(method.parse::<Method>().map_err(|error| error.to_string())?, url);
    let mut headers = self::headers(headers, vault)?;
    let Some(json) = json else { return Ok(request.headers(headers)) };
    headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
    Ok(request.headers(headers).body(json.clone().open(&|text| open(text, vault))?.to_string()))
}

pub(super) async fn send(
    request: RequestBuilder,
    limit: usize,
    takes_pictures: bool,
    vault: &Vault,
) -> Result<ToolOutput, ToolError> {
    let failed = |error: reqwest::Error| {
        let cause = http::cause(&error);
        if was_sent(&error) {
            ToolError::broke_off(format!("the request failed after it was sent: {cause}"))
        } else {
            ToolError::not_run(format!("the request failed: {cause}"))
        }
    };
    let mut response = request.send().await.map_err(failed)?;
    let status = response.status();
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    if takes_pictures && status.is_success() && kind.is_some_and(pictures::is_media_type) {
        let mut bytes = Vec::new();
        while bytes.len() <= pictures::MAX_BYTES
            && let Some(chunk) = response.chunk().await.map_err(failed)?
        {
            bytes.extend(chunk);
        }
        return pictures::of_bytes(bytes).map(pictures::as_result).map_err(ToolError::unreadable);
    }
    let mut body = Capture::decoding(
        charset(&response).map(TextEncoding::Standard).unwrap_or_default(),
        if status.is_success() { limit } else { DIAGNOSIS },
    );
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        if !chunk.is_empty() {
            body.push(&chunk);
        }
    }
    body.push(&[]);
    if status.is_success() {
        let output = body.output(vault).map_err(ToolError::unreadable)?;
        return Ok(ToolOutput { status: Some(status.as_u16()), ..output });
    }
    let why =
        if status.is_redirection() { "; a redirect to another origin is not followed" } else { "" };
    Err(refusal(status, format!("the server answered {status}{why}{}", body.quoted(vault, "body"))))
}

/// A gateway that has lost the server behind it does not know what that server did.
pub(super) fn refusal(status: StatusCode, message: String) -> ToolError {
    let may_have_acted = matches!(status, StatusCode::BAD_GATEWAY | StatusCode::GATEWAY_TIMEOUT);
    ToolError { may_have_acted, ..ToolError::rejected(message) }
}

pub(super) fn was_sent(error: &reqwest::Error) -> bool {
    !error.is_connect() && !error.is_builder()
}

/// No encoding keeps `.` or `..` from moving to another path, so they are refused.
pub(super) fn url(url: &Sealed, vault: &Vault) -> Result<Url, String> {
    let text = open(url, vault)?;
    let path = text.split(['?', '#']).next().unwrap_or_default().to_lowercase().replace("%2e", ".");
    if path.split('/').any(|segment| matches!(segment, "." | "..")) {
        return Err("`.` and `..` cannot be part of an address; give another value".into());
    }
    Url::parse(&text).map_err(|error| format!("`{url}` is not an address: {error}"))
}

pub(super) fn headers(pairs: &[(String, Sealed)], vault: &Vault) -> Result<HeaderMap, String> {
    let mut headers = HeaderMap::new();
    for (name, value) in pairs {
        let (name, value) = http::header(name, &open(value, vault)?)?;
        headers.append(name, value);
    }
    Ok(headers)
}

fn open(text: &Sealed, vault: &Vault) -> Result<String, String> {
    vault.open(text).map_err(|stop| stop.to_string())
}

pub(super) fn charset(response: &Response) -> Option<&'static Encoding> {
    let kind = response.headers().get(CONTENT_TYPE)?.to_str().ok()?.to_lowercase();
    let label = kind.split(';').find_map(|part| part.trim().strip_prefix("charset="))?;
    Encoding::for_label(label.trim_matches('"').as_bytes())
}
