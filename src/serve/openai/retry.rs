//! A request that its client sends again by itself, as OpenAI's SDKs do after their timeout. Its
//! run may already have acted, so the later try goes on with that run, at any copy of the server.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use axum::http::HeaderMap;
use indexmap::IndexMap;
use tokio_util::sync::CancellationToken;

use crate::host::Stop;
use crate::journal::{Filing, Glance, Revision, SharedStore, is_being_written};
use crate::serve::running::Running;
use crate::serve::{Team, aside};

const TRY_NUMBER: &str = "x-stainless-retry-count";
const MAX_REMEMBERED: usize = 1024;
/// A client tries again within seconds. An older run was for the same words, said another time.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// A run that was killed in a long call wrote nothing for as long.
const LONGEST_CALL: Duration = Duration::from_secs(3600);
/// How often to look whether another copy has let go of a run.
const LOOK: Duration = Duration::from_millis(100);

/// One sending of a request, by a client that numbers them.
pub(super) struct Try {
    /// By its body.
    pub filing: Filing,
    is_first: bool,
}

impl Try {
    pub fn of(headers: &HeaderMap, body: &[u8], team: &Team) -> Option<Self> {
        Some(Self { is_first: headers.get(TRY_NUMBER)? == "0", filing: team.filing(body) })
    }

    /// Tells the other copies that this request's run is now that of `id`, and no earlier one.
    pub async fn announce(&self, id: &str, team: &Team) -> Result<(), Stop> {
        let Some(store) = team.shared else { return Ok(()) };
        let (filing, journal) = (self.filing.clone(), team.journal(id));
        aside(move || store.refile(&filing, &journal)).await
    }

    async fn stored_run(
        &self,
        store: &'static dyn SharedStore,
        team: &Team,
    ) -> Result<Option<String>, Stop> {
        loop {
            let filing = self.filing.clone();
            let look = move || {
                let Some(journal) = store.filed_under(&filing, 1)?.pop() else { return Ok(None) };
                Ok(Glance::at(&journal)?.map(|run| (is_being_written(&journal), run)))
            };
            match aside(look).await? {
                Some((true, _)) => tokio::time::sleep(LOOK).await,
                Some((false, run)) => {
                    let longest = if run.outcome.is_some() { LONGEST_PAUSE } else { LONGEST_CALL };
                    return Ok(team.id_of(&run.path).filter(|_| age(run.written) < longest));
                }
                None => return Ok(None),
            }
        }
    }
}

type Runs = IndexMap<String, (String, CancellationToken)>;

/// The latest run of each request: its id, and the sign that it has ended.
#[derive(Default)]
pub(super) struct Tries(Mutex<Runs>);

impl Tries {
    pub fn note(&self, attempt: Try, id: &str, running: &Running) {
        let mut runs = self.runs();
        runs.shift_remove(&attempt.filing.topic);
        if runs.len() >= MAX_REMEMBERED {
            runs.shift_remove_index(0);
        }
        runs.insert(attempt.filing.topic, (id.to_owned(), running.ended.clone()));
    }

    /// The id of the run that an earlier try began, once that run has let go of its journal.
    pub async fn run_before(&self, attempt: &Try, team: &Team) -> Result<Option<String>, Stop> {
        if attempt.is_first {
            self.runs().shift_remove(&attempt.filing.topic);
            return Ok(None);
        }
        if let Some(store) = team.shared {
            return attempt.stored_run(store, team).await;
        }
        let Some((id, ended)) = self.runs().get(&attempt.filing.topic).cloned() else {
            return Ok(None);
        };
        ended.cancelled().await;
        Ok(Revision::of(&team.journal(&id))?
            .filter(|it| age(it.written) < LONGEST_PAUSE)
            .map(|_| id))
    }

    fn runs(&self) -> MutexGuard<'_, Runs> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn age(written: SystemTime) -> Duration {
    written.elapsed().unwrap_or_default()
}
