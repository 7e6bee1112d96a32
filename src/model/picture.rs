//! A picture that a model is shown.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Wherever it is stored, its digest stands for it. A journal holds the bytes once, apart.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Picture {
    pub media_type: String,
    pub sha256: String,
    #[serde(skip)]
    pub base64: Arc<str>,
}

impl Picture {
    /// A guess for fitting a request. Models differ, from under a hundred to some thousands.
    pub(super) const TOKENS: u64 = 800;
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        self.sha256 == other.sha256
    }
}
