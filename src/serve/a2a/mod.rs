//! The team as an A2A 1.0 agent, on the JSON-RPC binding.

mod card;
mod contexts;
mod restore;
mod rpc;
mod store;
mod tasks;
mod updates;

use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Extension, Json, Router};

use super::Team;
use super::caller::Reached;
use crate::live::protojson::CARD_PATH;
use tasks::Tasks;

/// Also takes up the tasks that an earlier server left.
pub(super) fn routes(team: &Arc<Team>, needs_token: bool) -> Router {
    let (tasks, team) = (Arc::new(Tasks::new(team.clone())), team.clone());
    restore::all(&tasks);
    let card = move |Extension(Reached(url)): Extension<Reached>| {
        std::future::ready(Json(card::of(&team, &url, needs_token)))
    };
    Router::new().route("/", post(rpc::answer)).with_state(tasks).route(CARD_PATH, get(card))
}
