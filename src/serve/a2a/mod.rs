//! The team as an A2A 1.0 agent, on the JSON-RPC binding.

mod card;
mod connections;
mod executor;
mod gate;
mod store;
mod updates;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use a2a_server::jsonrpc::jsonrpc_router;
use a2a_server::{DefaultRequestHandler, WELL_KNOWN_AGENT_CARD_PATH};
use axum::routing::get;
use axum::{Extension, Json, middleware};
use tokio::net::TcpListener;
use url::Url;

use super::Team;
use crate::host::Stop;
use executor::Executor;
use gate::{Gate, Reached};
use store::Store;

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
    let address = listener.local_addr().map_err(cannot)?;
    (team.terms.log)(&format!("{} is an A2A agent at http://{address}/", team.workflow.name));

    let handler = DefaultRequestHandler::new(Executor::new(team.clone()), Store::default())
        .with_capabilities(card::capabilities());
    let (described, needs_token) = (team.clone(), gate.needs_token());
    let card = move |Extension(Reached(url)): Extension<Reached>| {
        std::future::ready(Json(card::of(&described, &url, needs_token)))
    };
    let routes = jsonrpc_router(Arc::new(handler))
        .route(WELL_KNOWN_AGENT_CARD_PATH, get(card))
        .layer(middleware::from_fn_with_state(gate, gate::admit));
    let server = tokio::spawn(connections::accept(listener, routes, team.shutdown.clone()));

    team.shutdown.cancelled().await;
    team.close().await;
    let _ = tokio::time::timeout(LAST_WORDS, server).await;
    Err(Stop::Interrupted)
}
