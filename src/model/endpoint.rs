//! Where a request goes. None of this is recorded, so a recording replays against any address.

use std::time::Duration;

use url::{Host, Url};

use super::Sealed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Api {
    OpenAi,
    Azure,
}

impl Api {
    pub fn by_host(url: &Url) -> Self {
        let azure = [".azure.com", ".azure.us", ".azure.cn", ".azure-api.net"];
        let host = url.host_str().unwrap_or_default();
        if azure.iter().any(|suffix| host.ends_with(suffix)) { Self::Azure } else { Self::OpenAi }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Endpoint {
    pub base_url: Url,
    pub api: Api,
    pub api_version: Option<String>,
    pub api_key: Option<Sealed>,
    pub headers: Vec<(String, Sealed)>,
    pub stream: bool,
    pub timeout: Duration,
}

/// A model that turns texts into vectors.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Embedder {
    pub name: String,
    #[serde(skip)]
    pub endpoint: Endpoint,
}

impl Endpoint {
    /// OpenAI's and Azure's own services, which publish no window and name the cap differently.
    pub fn is_hosted(&self) -> bool {
        let host = self.base_url.host_str().unwrap_or_default();
        self.api == Api::Azure || host.ends_with("api.openai.com")
    }
}

pub(crate) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Whether the address is this machine's own.
pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
