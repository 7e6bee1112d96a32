//! One address for the team, with the routes of A2A and of OpenAI behind the same guards.

mod connections;
mod gate;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware;
use tokio::net::TcpListener;
use url::Url;

use super::{MAX_REQUEST, Team, a2a, openai};
use crate::host::Stop;
use gate::Gate;

/// How long callers get to hear that their tasks were interrupted.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// `public` is the address that callers use, if it is another. Returns only at the shutdown.
pub(crate) async fn serve(
    team: Arc<Team>,
    listen: SocketAddr,
    public: Option<Url>,
) -> Result<(), Stop> {
    let gate = Arc::new(Gate::new(listen, public)?);
    let cannot = |error: std::io::Error| {
        Stop::Local(format!(
            "cannot listen on {listen}: {error}; name another address with --listen"
        ))
    };
    let listener = TcpListener::bind(listen).await.map_err(cannot)?;
    let (name, address) = (&team.workflow.name, listener.local_addr().map_err(cannot)?);
    (team.terms.log)(&format!("{name} is an A2A agent at http://{address}/"));
    (team.terms.log)(&format!("for a chat client, it is a model at http://{address}/v1"));

    let routes = a2a::routes(&team, gate.needs_token())
        .nest(openai::PREFIX, openai::routes(team.clone()))
        .fallback(async || openai::no_route(StatusCode::NOT_FOUND))
        .layer(DefaultBodyLimit::max(MAX_REQUEST))
        .layer(middleware::from_fn_with_state(gate, gate::admit));
    let server = tokio::spawn(connections::accept(listener, routes, team.shutdown.clone()));

    team.shutdown.cancelled().await;
    team.close().await;
    let _ = tokio::time::timeout(LAST_WORDS, server).await;
    Err(Stop::Interrupted)
}
