//! Who may reach the team, and with how much.

use std::future::ready;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use a2a::{A2AError, JsonRpcId, JsonRpcResponse};
use axum::body::{BodyDataStream, HttpBody};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json, Router};
use futures::StreamExt;
use subtle::ConstantTimeEq;
use tokio::time::timeout;
use url::{Host, Url};

use crate::host::Stop;
use crate::model::is_loopback;
use crate::serve::caller::Reached;
use crate::serve::openai::{self, ApiError};
use crate::serve::{MAX_REQUEST, TOO_LARGE};

const TOKEN: &str = "RUNNER_SERVE_TOKEN";
/// How long the body of a refused request is read, and thrown away.
const DRAIN: Duration = Duration::from_secs(2);
const BODY_TIME: Duration = Duration::from_secs(20);

pub(in crate::serve) struct Gate {
    token: Option<String>,
    /// A browser is the caller, so the token is the first part of each path.
    is_page: bool,
    public: Option<Url>,
}

/// The address of this machine that a connection came in on.
#[derive(Clone)]
pub(super) struct Arrival(pub Option<IpAddr>);

struct Refusal(StatusCode, &'static str);

impl Gate {
    pub fn new(listen: SocketAddr, public: Option<Url>) -> Result<Self, Stop> {
        let token = crate::run::variables()?.remove(TOKEN).map(|token| token.trim().to_owned());
        let token = token.filter(|token| !token.is_empty());
        let is_private = listen.ip().is_loopback() && public.as_ref().is_none_or(is_loopback);
        if token.is_none() && !is_private {
            return Err(Stop::Invalid(format!(
                "other machines could reach this address; set {TOKEN} to the bearer token that callers must send"
            )));
        }
        Ok(Self { token, is_page: false, public })
    }

    /// Also gives the token. On loopback it is the `fresh` one, since those who may call a served
    /// team are not to read every run.
    pub fn of_page(listen: SocketAddr, fresh: String) -> Result<(Self, String), Stop> {
        let set = Self::new(listen, None)?.token.filter(|_| !listen.ip().is_loopback());
        let token = set.map_or(fresh, |token| crate::text::percent_encoded(&token));
        Ok((Self { token: Some(token.clone()), is_page: true, public: None }, token))
    }

    pub fn guard(self, routes: Router) -> Router {
        let routes = routes.layer(DefaultBodyLimit::max(MAX_REQUEST));
        routes.layer(middleware::from_fn_with_state(Arc::new(self), admit))
    }

    pub fn needs_token(&self) -> bool {
        self.token.is_some()
    }

    /// `Host` and `Origin` are checked so that no web page can use a browser to call the agent.
    fn check(&self, head: &Parts, arrival: &Arrival) -> Result<Reached, Refusal> {
        let text = |name| head.headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(HOST).and_then(|host| Url::parse(&format!("http://{host}/")).ok());
        let host = host.filter(|host| self.is_own(host, arrival)).ok_or(Refusal(
            StatusCode::FORBIDDEN,
            "this Host is not the server's; its operator can name another with --url",
        ))?;
        let url = self.public.clone().unwrap_or(host);
        if text(ORIGIN).is_some_and(|origin| origin != url.origin().ascii_serialization()) {
            return Err(Refusal(StatusCode::FORBIDDEN, "requests from another Origin are refused"));
        }
        let given = text(AUTHORIZATION).and_then(|value| value.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let given = given.map_or("", |(_, token)| token.trim());
        let in_path = head.uri.path().split('/').nth(1).unwrap_or_default();
        let (given, cure) = match self.is_page {
            true => (in_path, "open the whole address that `runner ui` printed at its start"),
            false => (given, "send the server's token, as `Authorization: Bearer TOKEN`"),
        };
        match &self.token {
            Some(token) if token.as_bytes().ct_ne(given.as_bytes()).into() => {
                Err(Refusal(StatusCode::UNAUTHORIZED, cure))
            }
            _ => Ok(Reached(url)),
        }
    }

    fn is_own(&self, url: &Url, Arrival(arrival): &Arrival) -> bool {
        let address = match url.host() {
            Some(Host::Ipv4(address)) => Some(IpAddr::from(address)),
            Some(Host::Ipv6(address)) => Some(IpAddr::from(address)),
            _ => None,
        };
        is_loopback(url)
            || address.is_some_and(|address| Some(address) == *arrival)
            || self.public.as_ref().is_some_and(|public| public.host() == url.host())
    }
}

async fn admit(
    State(gate): State<Arc<Gate>>,
    Extension(arrival): Extension<Arrival>,
    request: Request,
    next: Next,
) -> Response {
    let (mut head, body) = request.into_parts();
    let mut body = body.into_data_stream();
    let admitted = async {
        let reached = gate.check(&head, &arrival)?;
        let late = Refusal(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time");
        Ok::<_, Refusal>((reached, timeout(BODY_TIME, read(&mut body)).await.unwrap_or(Err(late))?))
    };
    match admitted.await {
        Ok((reached, bytes)) => {
            head.extensions.insert(reached);
            next.run(Request::from_parts(head, bytes.into())).await
        }
        Err(refusal) => {
            // A caller that writes all before it reads would else see only a broken pipe.
            tokio::spawn(timeout(DRAIN, body.take_while(|chunk| ready(chunk.is_ok())).count()));
            match gate.is_page {
                true => (refusal.0, refusal.1).into_response(),
                false => refusal.for_path(head.uri.path()),
            }
        }
    }
}

async fn read(body: &mut BodyDataStream) -> Result<Vec<u8>, Refusal> {
    let (stated, mut bytes) = (HttpBody::size_hint(body).lower(), Vec::new());
    while stated.max(bytes.len() as u64) <= MAX_REQUEST as u64 {
        match body.next().await {
            Some(Ok(chunk)) => bytes.extend_from_slice(&chunk),
            Some(Err(_)) => return Err(Refusal(StatusCode::BAD_REQUEST, "the body broke off")),
            None => return Ok(bytes),
        }
    }
    Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, TOO_LARGE))
}

impl Refusal {
    /// In the protocol that is spoken there.
    fn for_path(self, path: &str) -> Response {
        let Self(status, why) = self;
        let challenge =
            (status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        if path.starts_with(openai::PREFIX) {
            return (challenge, ApiError::new(status, why)).into_response();
        }
        let error = A2AError::invalid_request(why).to_jsonrpc_error();
        (status, challenge, Json(JsonRpcResponse::error(JsonRpcId::Null, error))).into_response()
    }
}
