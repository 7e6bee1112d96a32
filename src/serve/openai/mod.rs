//! The team as a model, for clients of OpenAI's Chat Completions API.

mod chore;
mod completion;
mod error;
mod question;
mod request;
mod retry;
mod stream;

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde_json::{Value, json};

use super::Team;
use super::caller::trace_parent_in;
use super::order::{Earlier, NewTask, Order, Sequel, Work};
use super::running::{Running, Update};
use completion::{CompletionFrame, Said};
pub(super) use error::ApiError;
use question::Answering;
use request::ChatRequest;
use retry::{Tries, Try};

pub(super) const PREFIX: &str = "/v1";

/// What a request calls for.
enum Need {
    Reply(String),
    Work(Box<Work>),
}

/// What will give a request its reply.
enum Source {
    Ready(String),
    Run(Running),
}

pub(super) fn routes(team: Arc<Team>) -> Router {
    Router::new()
        .route("/models", get(list_models))
        .route("/models/{*name}", get(describe_model))
        .route("/chat/completions", post(complete))
        .method_not_allowed_fallback(async || no_route(StatusCode::METHOD_NOT_ALLOWED))
        .layer(Extension(Arc::new(Tries::default())))
        .with_state(team)
}

/// Most often it is a chat client whose base URL lacks its `/v1`.
pub(super) fn no_route(status: StatusCode) -> ApiError {
    ApiError::new(
        status,
        "for chat clients this server has GET /v1/models and POST /v1/chat/completions",
    )
}

async fn list_models(team: State<Arc<Team>>) -> Json<Value> {
    Json(json!({"object": "list", "data": [describe_model(team).await.0]}))
}

/// There is one team, so every name means it.
async fn describe_model(State(team): State<Arc<Team>>) -> Json<Value> {
    Json(json!({"id": team.workflow.name, "object": "model", "created": 0, "owned_by": "runner"}))
}

/// When the client hangs up, this future or its stream is dropped, which interrupts the run.
async fn complete(
    State(team): State<Arc<Team>>,
    Extension(tries): Extension<Arc<Tries>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, ApiError> {
    let request = ChatRequest::read(&body)?;
    let delivery = request.delivery;
    let attempt = Try::of(&headers, &body, &team);
    let begun = match &attempt {
        Some(attempt) => tries.run_before(attempt, &team).await?,
        None => None,
    };
    let (id, need) = match begun {
        Some(id) => (id, Need::Work(Work::Rest(Sequel::Retry).into())),
        None => need_of(request, attempt.as_ref(), &team).await?,
    };
    let source = match need {
        Need::Reply(text) => Source::Ready(text),
        Need::Work(work) => {
            let order =
                Order { id: id.clone(), work: *work, trace_parent: trace_parent_in(&headers) };
            Source::Run(start(order, attempt, &tries, &team).await?)
        }
    };
    let completion = CompletionFrame::new(id, &team.workflow.name);
    if delivery.is_streamed {
        return Ok(stream::respond(completion, source, delivery.wants_usage));
    }
    let said = match source {
        Source::Ready(text) => Said::plain(text),
        Source::Run(mut running) => loop {
            if let Update::Ended(ending) = running.next().await {
                break completion
                    .said_by(*ending)
                    .map_err(|error| error.resumable_if(team.shared.is_some()))?;
            }
        },
    };
    Ok(Json(completion.whole(&said)).into_response())
}

/// Also gives the run's id.
async fn need_of(
    ChatRequest { task, history, inputs, .. }: ChatRequest,
    attempt: Option<&Try>,
    team: &Team,
) -> Result<(String, Need), ApiError> {
    let fresh = crate::run::fresh_id();
    if let Some(reply) = chore::reply_to(&task, &history) {
        (team.terms.log)(
            "a client's own request, such as for a title, was answered without the team",
        );
        return Ok((fresh, Need::Reply(reply)));
    }
    let (id, work) = match question::answered_after(&history, team).await? {
        Answering::Open { run, question } => {
            (run, Work::Rest(Sequel::Reply { text: task, question }))
        }
        Answering::Closed => return Ok((fresh, Need::Reply(question::CLOSED.into()))),
        Answering::Nothing => {
            let text = Some(task).filter(|task| !task.trim().is_empty());
            // This protocol cannot tell one caller from another, so no two requests share a memory.
            let (earlier, memory_context) = (Earlier::Messages(history), Some(fresh.clone()));
            let filing = team.shared.and(attempt).map(|attempt| attempt.filing.clone());
            let task = NewTask { text, inputs, earlier, served: None, filing, memory_context };
            task.check(team).map_err(|why| ApiError::new(StatusCode::BAD_REQUEST, why))?;
            (fresh, Work::Task(task.into()))
        }
    };
    Ok((id, Need::Work(work.into())))
}

async fn start(
    order: Order,
    attempt: Option<Try>,
    tries: &Tries,
    team: &Arc<Team>,
) -> Result<Running, ApiError> {
    let id = order.id.clone();
    if let Some(attempt) = &attempt {
        attempt.announce(&id, team).await?;
    }
    let mut running =
        team.start(order).map_err(|why| ApiError::new(StatusCode::TOO_MANY_REQUESTS, why))?;
    match (team.shared, attempt) {
        (Some(_), _) => _ = running.accepted().await?,
        (None, Some(attempt)) => tries.note(attempt, &id, &running),
        (None, None) => {}
    }
    Ok(running)
}
