//! Addresses, headers and environments, which models, agents, tools and MCP servers share.

use indexmap::IndexMap;
use url::Url;

use crate::model::{Piece, Sealed, is_http};
use crate::text::credentials::{self, REDACTED};
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::Field;
use crate::workflow::load::scalars::{sealed, text};
use crate::workflow::load::substitute::{Secrets, Segment, segments};
use crate::workflow::load::templates::{TAG_OPENERS, from_segments};
use crate::workflow::load::trees::{strands, text_tree};
use crate::workflow::{Strand, Tree};

/// The address of a model server or a remote agent.
pub(super) fn server_url(at: NodeCursor<'_>) -> Option<Url> {
    let text = text(at)?;
    keep_out_of_journal(at, &text);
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

/// No request that a journal holds has a server's address, so the header can do without its key.
fn keep_out_of_journal(at: NodeCursor<'_>, address: &str) {
    let used = &mut *at.file.loader.used.borrow_mut();
    for key in credentials::within(address).filter(|key| *key != REDACTED) {
        used.literal_keys.push(key.to_owned());
        for name in &used.server_variables {
            if let Some(value) = used.variables.get_mut(name) {
                *value = if value == key { REDACTED.into() } else { credentials::redacted(value) };
            }
        }
    }
}

/// The host must be settled before the first tag, so that no value can change it.
pub(super) fn url_template(at: NodeCursor<'_>, sees: &[&str]) -> Option<Vec<Strand>> {
    let segments = segments(at, Secrets::Allowed)?;
    let (mut fixed, mut has_tag) = (String::new(), false);
    for segment in &segments {
        match segment {
            _ if has_tag => break,
            Segment::Secret(_) if fixed.is_empty() => fixed.push_str("https://secret"),
            Segment::Secret(_) => fixed.push('0'),
            Segment::Data(text) => fixed.push_str(text),
            Segment::Text(text) => {
                let tag = TAG_OPENERS.iter().filter_map(|tag| text.find(tag)).min();
                fixed.push_str(&text[..tag.unwrap_or(text.len())]);
                has_tag = tag.is_some();
            }
        }
    }
    let after_scheme = ["http://", "https://"].iter().find_map(|scheme| fixed.strip_prefix(scheme));
    let host_is_settled = after_scheme
        .is_some_and(|rest| !has_tag || rest.trim_start_matches('/').contains(['/', '?']));
    if !host_is_settled || Url::parse(&fixed).is_err() {
        return at.refuse(
            "this address must start with http:// or https://, the host, and a `/` before any `{{ }}`",
            "write the host itself, or take it from a variable such as ${API_URL}",
        );
    }
    strands(at, &segments, |run| Some(from_segments(at, run, sees)?.for_url()))
}

pub(super) fn env(field: Field<'_>, sees: &[&str]) -> IndexMap<String, Tree> {
    let Some(at) = field.get() else { return IndexMap::new() };
    at.check_keys(|name| {
        (name.is_empty() || name.contains(['=', '\0']))
            .then(|| (format!("`{name}` is not a variable's name"), "write NAME: value".into()))
    });
    at.set_entries(|at| text_tree(at, sees))
}

pub(super) fn header_templates(field: Field<'_>, sees: &[&str]) -> IndexMap<String, Tree> {
    let Some(at) = field.get() else { return IndexMap::new() };
    at.check_keys(objection_to_header);
    at.set_entries(|at| text_tree(at, sees))
}

/// The headers of a model server or a remote agent.
pub(super) fn server_headers(field: Field<'_>) -> Vec<(String, Sealed)> {
    let Some(at) = field.get() else { return Vec::new() };
    at.check_keys(objection_to_header);
    let headers = Vec::from_iter(at.set_entries(sealed));
    for (name, value) in &headers {
        if is_credential(name) {
            note_literal_key(at, value);
        }
    }
    headers
}

/// A key written into the file is masked like one from a variable.
pub(super) fn note_literal_key(at: NodeCursor<'_>, key: &Sealed) {
    if let [Piece::Text(text)] = &key.0[..] {
        let key = text.split_whitespace().last().unwrap_or_default();
        at.file.loader.used.borrow_mut().literal_keys.push(key.to_owned());
    }
}

fn objection_to_header(name: &str) -> Option<(String, String)> {
    let is_token = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    (name.is_empty() || !name.chars().all(is_token))
        .then(|| (format!("`{name}` is not a header name"), "use letters, digits and `-`".into()))
}

fn is_credential(header: &str) -> bool {
    ["auth", "key", "token", "secret"].iter().any(|word| header.to_lowercase().contains(word))
}
