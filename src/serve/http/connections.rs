//! Taking connections, and closing those that say nothing, since each holds a file handle.

use std::pin::pin;
use std::time::Duration;

use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::gate::Arrival;

/// How long a connection may take over a request's head, or rest between two requests.
const IDLE: Duration = Duration::from_secs(10);
/// How long to wait when the system has no handle for another connection.
const BREATHER: Duration = Duration::from_millis(100);

/// Returns after the shutdown, once every response under way has been sent.
pub(super) async fn accept(listener: TcpListener, routes: Router, shutdown: CancellationToken) {
    let mut connections = JoinSet::new();
    while let Some(accepted) = shutdown.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, _)) => {
                _ = connections.spawn(talk(stream, routes.clone(), shutdown.clone()))
            }
            Err(_) => tokio::time::sleep(BREATHER).await,
        }
        while connections.try_join_next().is_some() {}
    }
    while connections.join_next().await.is_some() {}
}

async fn talk(stream: TcpStream, routes: Router, shutdown: CancellationToken) {
    let arrival = Arrival(stream.local_addr().ok().map(|address| address.ip().to_canonical()));
    let service = TowerToHyperService::new(routes.layer(Extension(arrival)));
    let mut settings = http1::Builder::new();
    settings.timer(TokioTimer::new()).header_read_timeout(IDLE);
    let mut connection = pin!(settings.serve_connection(TokioIo::new(stream), service));
    if shutdown.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
