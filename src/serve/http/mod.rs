//! One address for the team, with the routes of A2A and of OpenAI behind the same guards.

mod connections;
mod gate;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{STORE_AWAY, Team, a2a, openai};
use crate::host::Stop;
pub(super) use gate::Gate;

/// How long callers get to hear that their tasks were interrupted.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// `public` is the address that callers use, if it is another. Returns only at the shutdown.
pub(crate) async fn serve(
    team: Arc<Team>,
    listen: SocketAddr,
    public: Option<Url>,
) -> Result<(), Stop> {
    let gate = Gate::new(listen, public)?;
    let ((listener, address), name) = (bind(listen).await?, &team.workflow.name);
    (team.terms.log)(&format!("{name} is an A2A agent at http://{address}/"));
    (team.terms.log)(&format!("for a chat client, it is a model at http://{address}/v1"));

    let routes = a2a::routes(&team, gate.needs_token())
        .nest(openai::PREFIX, openai::routes(team.clone()))
        .fallback(async || openai::no_route(StatusCode::NOT_FOUND));
    let routes = gate.guard(routes).merge(health(&team));
    serve_until(listener, routes, &team.shutdown, team.close()).await
}

/// For a balancer, which has no token. It costs the database nothing.
fn health(team: &Team) -> Router {
    let store = team.shared;
    let answer = async move || match store.is_none_or(|store| store.is_reached()) {
        true => (StatusCode::OK, "ok"),
        false => (StatusCode::SERVICE_UNAVAILABLE, STORE_AWAY),
    };
    Router::new().route("/healthz", get(answer))
}

pub(super) async fn bind(listen: SocketAddr) -> Result<(TcpListener, SocketAddr), Stop> {
    let cannot = |error: std::io::Error| {
        Stop::Local(format!(
            "cannot listen on {listen}: {error}; name another address with --listen"
        ))
    };
    let listener = TcpListener::bind(listen).await.map_err(cannot)?;
    let address = listener.local_addr().map_err(cannot)?;
    Ok((listener, address))
}

/// After the shutdown, `closing` waits for the runs to end.
pub(super) async fn serve_until(
    listener: TcpListener,
    routes: Router,
    shutdown: &CancellationToken,
    closing: impl Future<Output = ()>,
) -> Result<(), Stop> {
    let server = tokio::spawn(connections::accept(listener, routes, shutdown.clone()));
    shutdown.cancelled().await;
    closing.await;
    let _ = tokio::time::timeout(LAST_WORDS, server).await;
    Err(Stop::Interrupted)
}
