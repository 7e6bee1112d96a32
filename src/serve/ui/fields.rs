//! What a request says: its query, and its form.

use std::path::PathBuf;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use indexmap::IndexMap;
use url::form_urlencoded;

use super::{Refused, Ui, journals};

pub(super) struct Fields(IndexMap<String, String>);

impl<S: Sync + Send> FromRequest<S> for Fields {
    type Rejection = BytesRejection;

    async fn from_request(request: Request, state: &S) -> Result<Self, BytesRejection> {
        let query = request.uri().query().unwrap_or_default().to_owned();
        let form = Bytes::from_request(request, state).await?;
        let pairs = form_urlencoded::parse(query.as_bytes()).chain(form_urlencoded::parse(&form));
        Ok(Self(pairs.map(|(name, text)| (name.into(), text.replace("\r\n", "\n"))).collect()))
    }
}

impl Fields {
    /// Empty if it is absent.
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// The inputs that were filled in, by their names.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, &str)> {
        let filled = self.0.iter().filter(|(_, text)| !text.is_empty());
        filled.filter_map(|(name, text)| Some((name.strip_prefix("input.")?, text.as_str())))
    }

    /// Only a run of this folder can be named, and no other file.
    pub fn journal(&self, ui: &Ui) -> Result<PathBuf, Refused> {
        let named = PathBuf::from(self.get("journal"));
        let found =
            if ui.jobs.get(&named).is_some() { Some(named) } else { journals::find(named)? };
        found.ok_or_else(|| Refused(StatusCode::NOT_FOUND, "this folder has no such run".into()))
    }
}
