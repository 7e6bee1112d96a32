//! The team as an A2A 1.0 agent, on the JSON-RPC binding.

mod card;
mod local;
mod message;
mod recorded;
mod rpc;
mod shared;
mod subscription;
mod tasks;
mod updates;

use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Extension, Json, Router};

use super::Team;
use super::caller::Reached;
use crate::live::protojson::CARD_PATH;
use local::LocalTasks;
use shared::SharedTasks;
use tasks::Tasks;

/// Also takes up the tasks that other servers have left.
pub(super) fn routes(team: &Arc<Team>, needs_token: bool) -> Router {
    let tasks: Arc<dyn Tasks> = match team.shared {
        Some(store) => SharedTasks::start(team.clone(), store),
        None => LocalTasks::start(team.clone()),
    };
    let team = team.clone();
    let card = move |Extension(Reached(url)): Extension<Reached>| {
        std::future::ready(Json(card::of(&team, &url, needs_token)))
    };
    Router::new().route("/", post(rpc::answer)).with_state(tasks).route(CARD_PATH, get(card))
}
