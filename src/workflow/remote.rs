//! An agent that runs elsewhere, and is reached over A2A.

use std::time::Duration;

use url::Url;

use crate::model::Sealed;

pub(crate) struct RemoteAgent {
    pub name: String,
    pub description: String,
    pub url: Url,
    pub headers: Vec<(String, Sealed)>,
    pub timeout: Option<Duration>,
}
