//! A2A's methods, as JSON-RPC.

use std::convert::Infallible;
use std::sync::Arc;

use a2a::{
    A2AError, CancelTaskRequest, GetTaskRequest, JsonRpcId, JsonRpcRequest, JsonRpcResponse,
    ListTasksRequest, ListTasksResponse, Role, SendMessageRequest, SendMessageResponse,
    StreamResponse, SubscribeToTaskRequest, Task, TaskState, methods,
};
use axum::Json;
use axum::body::Bytes;
use axum::extract::{RawQuery, State};
use axum::http::header::RETRY_AFTER;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures::stream::{self, StreamExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::subscription::Subscription;
use super::tasks::{TaskError, Tasks};
use crate::live::protojson;
use crate::serve::STORE_AWAY;
use crate::serve::caller::{keep_alive, trace_parent_in};

const VERSION: &str = "a2a-version";
const USUAL_PAGE: usize = 50;
const LONGEST_PAGE: usize = 100;

enum Reply {
    Once(Value),
    Stream(Box<Subscription>),
}

pub(super) async fn answer(
    State(tasks): State<Arc<dyn Tasks>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let body: Value = match serde_json::from_slice(&body) {
        Ok(body) => body,
        Err(error) => return failure(JsonRpcId::Null, &A2AError::parse_error(error.to_string())),
    };
    let id = serde_json::from_value(body["id"].clone()).unwrap_or(JsonRpcId::Null);
    let reply = async {
        let request = request_in(body)?;
        check_version(&headers, query.as_deref())?;
        call(&tasks, request, &headers).await
    };
    match reply.await {
        Ok(Reply::Once(result)) => Json(JsonRpcResponse::success(id, result)).into_response(),
        Ok(Reply::Stream(subscription)) => events(id, *subscription),
        Err(TaskError::Refused(error)) => failure(id, &error),
        Err(TaskError::StoreAway) => {
            let body = failure(id, &A2AError::internal(STORE_AWAY));
            (StatusCode::SERVICE_UNAVAILABLE, [(RETRY_AFTER, "1")], body).into_response()
        }
    }
}

fn request_in(body: Value) -> Result<JsonRpcRequest, A2AError> {
    match serde_json::from_value::<JsonRpcRequest>(body) {
        Ok(request) if request.jsonrpc == "2.0" => Ok(request),
        Ok(_) => Err(A2AError::invalid_request("`jsonrpc` must be \"2.0\"")),
        Err(error) => Err(A2AError::invalid_request(error.to_string())),
    }
}

/// The protocol says that a request without a version is of 0.3.
fn check_version(headers: &HeaderMap, query: Option<&str>) -> Result<(), A2AError> {
    let mut parameters = url::form_urlencoded::parse(query.unwrap_or_default().as_bytes());
    let in_query = parameters.find(|(name, _)| name.eq_ignore_ascii_case(VERSION));
    let in_header = headers.get(VERSION).and_then(|version| version.to_str().ok());
    let version = in_header.or(in_query.as_ref().map(|(_, version)| &**version)).unwrap_or("0.3");
    match version.trim().split('.').next() {
        Some("1") => Ok(()),
        _ => Err(A2AError::version_not_supported(version)),
    }
}

async fn call(
    tasks: &Arc<dyn Tasks>,
    JsonRpcRequest { method, params, .. }: JsonRpcRequest,
    headers: &HeaderMap,
) -> Result<Reply, TaskError> {
    Ok(match method.as_str() {
        methods::SEND_MESSAGE => send(tasks, read(params)?, headers, false).await?,
        methods::SEND_STREAMING_MESSAGE => send(tasks, read(params)?, headers, true).await?,
        methods::GET_TASK => {
            let GetTaskRequest { id, history_length, .. } = read(params)?;
            Reply::Once(json!(shortened(tasks.get(&id).await?, history_length)))
        }
        methods::LIST_TASKS => list(&**tasks, read(params)?).await?,
        methods::CANCEL_TASK => {
            let CancelTaskRequest { id, .. } = read(params)?;
            Reply::Once(json!(tasks.cancel(&id).await?))
        }
        methods::SUBSCRIBE_TO_TASK => {
            let SubscribeToTaskRequest { id, .. } = read(params)?;
            let subscription = tasks.clone().subscribe(&id).await?;
            if subscription.task.status.state.is_terminal() {
                return Err(A2AError::unsupported_operation("the task has ended").into());
            }
            Reply::Stream(subscription.into())
        }
        methods::GET_EXTENDED_AGENT_CARD => {
            return Err(A2AError::unsupported_operation("this agent has no extended card").into());
        }
        about_push if methods::is_valid(about_push) => {
            return Err(A2AError::push_notification_not_supported().into());
        }
        unknown => return Err(A2AError::method_not_found(unknown).into()),
    })
}

async fn send(
    tasks: &Arc<dyn Tasks>,
    SendMessageRequest { message, configuration, .. }: SendMessageRequest,
    headers: &HeaderMap,
    is_streamed: bool,
) -> Result<Reply, TaskError> {
    let configuration = configuration.as_ref();
    if configuration.is_some_and(|wishes| wishes.task_push_notification_config.is_some()) {
        return Err(A2AError::push_notification_not_supported().into());
    }
    let history_length = configuration.and_then(|wishes| wishes.history_length);
    if message.role != Role::User {
        return Err(
            A2AError::invalid_params("a caller's message must have the role ROLE_USER").into()
        );
    }
    let mut subscription = tasks.clone().send(message, trace_parent_in(headers)).await?;
    if is_streamed {
        subscription.task = shortened(subscription.task, history_length);
        return Ok(Reply::Stream(subscription.into()));
    }
    let task = match configuration.and_then(|wishes| wishes.return_immediately) {
        Some(true) => subscription.task,
        _ => subscription.settled().await,
    };
    Ok(Reply::Once(json!(SendMessageResponse::Task(shortened(task, history_length)))))
}

/// Callers are not told apart, so a task is listed only for one who knows its context.
async fn list(tasks: &dyn Tasks, request: ListTasksRequest) -> Result<Reply, TaskError> {
    let start = request.page_token.as_deref().map_or(Ok(0), str::parse);
    let start: usize = start.map_err(|_| A2AError::invalid_params("unknown page token"))?;
    let size = request.page_size.and_then(|size| usize::try_from(size).ok());
    let size = size.filter(|size| *size > 0).unwrap_or(USUAL_PAGE).min(LONGEST_PAGE);
    let state = request.status.filter(|state| *state != TaskState::Unspecified);
    let mut found = match &request.context_id {
        Some(context_id) => tasks.in_context(context_id).await?,
        None => Vec::new(),
    };
    found.retain(|task| {
        state.as_ref().is_none_or(|state| *state == task.status.state)
            && task.status.timestamp >= request.status_timestamp_after
    });
    found.sort_by_key(|task| std::cmp::Reverse(task.status.timestamp));
    let next = Some(start.saturating_add(size)).filter(|next| *next < found.len());
    let shown = |task: Task| {
        let artifacts = task.artifacts.filter(|_| request.include_artifacts == Some(true));
        shortened(Task { artifacts, ..task }, request.history_length)
    };
    Ok(Reply::Once(json!(ListTasksResponse {
        next_page_token: next.map(|next| next.to_string()).unwrap_or_default(),
        page_size: size.try_into().unwrap_or(i32::MAX),
        total_size: found.len().try_into().unwrap_or(i32::MAX),
        tasks: found.into_iter().skip(start).take(size).map(shown).collect(),
    })))
}

fn read<T: DeserializeOwned>(params: Option<Value>) -> Result<T, A2AError> {
    let params = params.unwrap_or_else(|| json!({}));
    protojson::read(params)
        .map_err(|error| A2AError::invalid_params(format!("invalid params: {error}")))
}

fn shortened(mut task: Task, history_length: Option<i32>) -> Task {
    if let (Some(history), Some(length)) = (&mut task.history, history_length) {
        history.drain(..history.len().saturating_sub(length.try_into().unwrap_or(0)));
    }
    task
}

/// A stream opens with the whole task.
fn events(id: JsonRpcId, subscription: Subscription) -> Response {
    let first = StreamResponse::Task(subscription.task.clone());
    let later = stream::unfold(subscription, async |mut subscription| {
        Some((subscription.next().await?, subscription))
    });
    let event = move |(index, update): (usize, StreamResponse)| {
        let response = json!(JsonRpcResponse::success(id.clone(), json!(update)));
        Ok::<_, Infallible>(Event::default().id((index + 1).to_string()).data(response.to_string()))
    };
    let events = stream::iter([first]).chain(later).enumerate().map(event);
    Sse::new(events).keep_alive(keep_alive()).into_response()
}

fn failure(id: JsonRpcId, error: &A2AError) -> Response {
    Json(JsonRpcResponse::error(id, error.to_jsonrpc_error())).into_response()
}
