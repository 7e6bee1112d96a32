//! `runner ui`: the page on which a person starts runs, watches them and answers them.

mod actions;
mod fields;
mod home;
mod jobs;
mod journals;
mod stream;
mod watch;
mod work;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::{
    CACHE_CONTROL, HeaderName, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use tokio_util::sync::CancellationToken;

use super::http::{self, Gate};
use crate::host::Stop;
use crate::run::Opened;
use jobs::Jobs;

/// The address holds the token, so no other site may be told it, and none may frame the buttons.
const HEADERS: [(HeaderName, &str); 4] = [
    (CACHE_CONTROL, "no-store"),
    (REFERRER_POLICY, "same-origin"),
    (X_FRAME_OPTIONS, "DENY"),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

pub(crate) struct PageTerms {
    /// The workflow that the page can start.
    pub file: Option<PathBuf>,
    pub listen: SocketAddr,
    pub opens_browser: bool,
    pub log: fn(&str),
}

struct Ui {
    terms: PageTerms,
    jobs: Jobs,
    summaries: journals::Summaries,
    /// How often undo was pressed, which changes pages and no journal.
    undos: AtomicU64,
    shutdown: CancellationToken,
}

/// A request that cannot be met, with the words for the person.
struct Refused(StatusCode, String);

/// Returns only at the shutdown.
pub(crate) async fn serve(terms: PageTerms, shutdown: CancellationToken) -> Result<(), Stop> {
    terms.file.iter().try_for_each(|file| Opened::today(file, &[]).map(drop))?;
    crate::journal::shared_store()?;
    let (gate, token) = Gate::of_page(terms.listen, secret())?;
    let (listener, mut address) = http::bind(terms.listen).await?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let (home, entrance) = (format!("/{token}/"), format!("/open/{}", secret()));
    (terms.log)(&format!("the page is at http://{address}{home}"));
    if terms.opens_browser
        && let Err(error) = open::that_detached(format!("http://{address}{entrance}"))
    {
        (terms.log)(&format!("no browser was opened ({error}); open that address yourself"));
    }

    let (jobs, summaries, undos) = Default::default();
    let ui = Arc::new(Ui { terms, jobs, summaries, undos, shutdown: shutdown.clone() });
    let routes = gate.guard(routes(&home).with_state(ui.clone())).merge(once(&entrance, home));
    let routes = routes.layer(map_response(async |response: Response| (HEADERS, response)));
    http::serve_until(listener, routes, &shutdown, ui.jobs.ended()).await
}

fn routes(home: &str) -> Router<Arc<Ui>> {
    let (at, to_home) = (|name| format!("{home}{name}"), Redirect::temporary(home));
    Router::new()
        .route(home.trim_end_matches('/'), get(to_home))
        .route(home, get(home::page))
        .route(&at("runs-events"), get(home::events))
        .route(&at("run"), get(watch::page))
        .route(&at("run-events"), get(watch::events))
        .route(&at("start"), post(actions::start))
        .route(&at("answer"), post(actions::answer))
        .route(&at("stop"), post(actions::stop))
        .route(&at("resume"), post(actions::resume))
        .route(&at("rerun"), post(actions::rerun))
        .route(&at("undo"), post(actions::undo))
        .fallback(async || (StatusCode::NOT_FOUND, "there is no such page"))
}

/// Other users can read a browser's command line, so the address on it leads home only once.
fn once(entrance: &str, home: String) -> Router {
    let was_used = Arc::new(AtomicBool::new(false));
    let enter = async move || match was_used.swap(true, Ordering::Relaxed) {
        false => Ok(Redirect::temporary(&home)),
        true => Err((StatusCode::FORBIDDEN, "open the address that `runner ui` printed")),
    };
    Router::new().route(entrance, get(enter))
}

fn secret() -> String {
    format!("{:032x}", rand::random::<u128>())
}

async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Stop> + Send + 'static,
) -> Result<T, Refused> {
    Ok(super::aside(work).await?)
}

impl From<Stop> for Refused {
    fn from(stop: Stop) -> Self {
        let status = match stop {
            Stop::StoreAway(_) => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self(status, stop.to_string())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}
