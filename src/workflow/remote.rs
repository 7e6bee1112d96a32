//! An agent that runs elsewhere, and is reached over A2A.

use std::time::Duration;

use url::Url;

use super::fields::Fields;
use super::keys;
use super::model::read_url;
use super::reader::At;
use crate::model::Sealed;

pub(crate) struct RemoteAgent {
    pub name: String,
    pub description: String,
    pub url: Url,
    pub headers: Vec<(String, Sealed)>,
    pub timeout: Option<Duration>,
}

impl RemoteAgent {
    pub(super) fn read(name: &str, description: String, fields: &Fields<'_>) -> Option<Self> {
        fields.at.check_keys(|key| {
            let is_for_a_model = keys::AGENT.names().contains(&key)
                && !["description", "a2a", "headers", "timeout"].contains(&key);
            (is_for_a_model && fields.get(key).is_some()).then(|| {
                (format!("a remote agent has no `{key}`"), "set that where the agent runs".into())
            })
        });
        let in_server = &fields.at.file.loader.in_server;
        in_server.set(true);
        let url = fields.read("a2a", read_url);
        let headers = fields.read("headers", |at| Some(at.sealed_headers())).unwrap_or_default();
        in_server.set(false);
        let timeout = fields.read("timeout", At::duration);
        Some(Self { name: name.to_owned(), description, url: url?, headers, timeout })
    }
}
