//! A request that its client sends again by itself, as OpenAI's SDKs do after their timeout. Its
//! run may already have acted, so the later try goes on with that run.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use axum::http::HeaderMap;
use indexmap::IndexMap;
use tokio_util::sync::CancellationToken;

use crate::serve::Team;
use crate::serve::team::Running;
use crate::text::sha256;

const TRY_NUMBER: &str = "x-stainless-retry-count";
const MAX_REMEMBERED: usize = 1024;
/// A client tries again within seconds. An older run was for the same words, said another time.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

/// One sending of a request, by a client that numbers them.
pub(super) struct Try {
    /// The digest of its body.
    request: String,
    is_first: bool,
}

impl Try {
    pub fn of(headers: &HeaderMap, body: &[u8]) -> Option<Self> {
        Some(Self { is_first: headers.get(TRY_NUMBER)? == "0", request: sha256(body) })
    }
}

/// The latest run of each request: its id, and the sign that it has ended.
#[derive(Default)]
pub(super) struct Tries(Mutex<IndexMap<String, (String, CancellationToken)>>);

impl Tries {
    pub fn note(&self, attempt: Try, id: &str, running: &Running) {
        let mut runs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        runs.shift_remove(&attempt.request);
        if runs.len() >= MAX_REMEMBERED {
            runs.shift_remove_index(0);
        }
        runs.insert(attempt.request, (id.to_owned(), running.ended.clone()));
    }

    /// The id of the run that an earlier try began, once that run has let go of its journal.
    pub async fn run_before(&self, attempt: &Try, team: &Team) -> Option<String> {
        let (id, ended) = {
            let mut runs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if attempt.is_first {
                runs.shift_remove(&attempt.request);
            }
            runs.get(&attempt.request)?.clone()
        };
        ended.cancelled().await;
        is_recent(&team.journal(&id)).then_some(id)
    }
}

fn is_recent(journal: &Path) -> bool {
    let written = journal.metadata().and_then(|found| found.modified());
    written.is_ok_and(|time| time.elapsed().unwrap_or_default() < LONGEST_PAUSE)
}
