//! HTTP clients and the small things that every request needs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;
use std::net::SocketAddr;
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Client, ClientBuilder, redirect};
use url::Url;

use crate::host::Stop;
use crate::model::is_loopback;
use crate::text::hosts::is_public;

/// LM Studio closes a connection after five idle seconds.
const IDLE: Duration = Duration::from_secs(4);
const CONNECT: Duration = Duration::from_secs(10);
pub(super) const MAX_REDIRECTS: usize = 5;

/// Built on first use, because loading the system's certificates takes longer than a replay.
#[derive(Default)]
pub(super) struct Clients(RefCell<HashMap<(bool, bool), Client>>);

impl Clients {
    pub fn for_url(&self, url: &Url) -> Result<Client, Stop> {
        let kind @ (is_local, is_plain) = (is_loopback(url), url.scheme() == "http");
        if let Some(client) = self.0.borrow().get(&kind) {
            return Ok(client.clone());
        }
        let client = builder(is_local, is_plain)
            .redirect(redirect::Policy::custom(within_origin))
            .build()
            .map_err(|error| Stop::Local(format!("cannot set up HTTP: {}", cause(&error))))?;
        self.0.borrow_mut().insert(kind, client.clone());
        Ok(client)
    }
}

/// It connects to these addresses, so the host cannot resolve to another once they were judged. It
/// follows no redirect.
pub(super) fn pinned_client(url: &Url, addresses: &[SocketAddr]) -> Result<Client, String> {
    let is_local = !addresses.iter().any(|address| is_public(address.ip()));
    builder(is_local, url.scheme() == "http")
        .resolve_to_addrs(url.host_str().unwrap_or_default(), addresses)
        .redirect(redirect::Policy::none())
        .build()
        .map_err(|error| format!("cannot set up HTTP: {}", cause(&error)))
}

fn builder(is_local: bool, is_plain: bool) -> ClientBuilder {
    choose_cryptography();
    let builder = Client::builder()
        .user_agent(concat!("runner/", env!("CARGO_PKG_VERSION")))
        .pool_idle_timeout(IDLE)
        .connect_timeout(CONNECT);
    match (is_local, is_plain) {
        (true, true) => builder.no_proxy().tls_certs_only([]),
        (true, false) => builder.no_proxy(),
        (false, _) => builder,
    }
}

/// For a thread of its own, and to be built outside a runtime. It follows no redirect.
#[cfg(feature = "otel")]
pub(crate) fn blocking_client(url: &Url) -> Result<reqwest::blocking::Client, String> {
    choose_cryptography();
    let mut builder =
        reqwest::blocking::Client::builder().timeout(CONNECT).redirect(redirect::Policy::none());
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| cause(&error))
}

/// Fails only if the embedding program has chosen a provider, which is as good.
fn choose_cryptography() {
    let _ = cryptography().install_default();
}

pub(crate) fn cryptography() -> rustls::crypto::CryptoProvider {
    #[allow(deprecated, reason = "the default provider triples the time of a first build")]
    rustls::crypto::ring::default_provider()
}

/// A redirect to another origin would take the key along.
fn within_origin(attempt: redirect::Attempt<'_>) -> redirect::Action {
    let same_origin =
        attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
    if same_origin && attempt.previous().len() <= MAX_REDIRECTS {
        attempt.follow()
    } else {
        attempt.stop()
    }
}

/// `base` with the last `remove` segments of its path replaced by `add`.
pub(super) fn with_path(base: &Url, remove: usize, add: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty();
        for _ in 0..remove {
            path.pop();
        }
        path.extend(add);
    }
    url
}

/// The error never quotes the value.
pub(super) fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), String> {
    let refusal =
        || format!("the value for the header `{name}` holds a line break or a control character");
    let mut value = HeaderValue::from_str(value.trim()).map_err(|_| refusal())?;
    value.set_sensitive(true);
    Ok((HeaderName::try_from(name).map_err(|error| error.to_string())?, value))
}

/// The innermost cause, which says what happened and does not repeat the address.
pub(super) fn cause(error: &(dyn Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |&error| error.source()).last();
    innermost.unwrap_or(error).to_string()
}

/// The body, or `None` if it is longer than `limit`.
pub(super) async fn body_within(
    mut response: reqwest::Response,
    limit: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}
