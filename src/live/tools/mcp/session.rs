//! One conversation with a server, begun in whichever handshake the server takes.

use std::error::Error;
use std::rc::Rc;

use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientInitializeError, RoleClient, RunningService};
use rmcp::transport::IntoTransport;
use rmcp::{ClientLifecycleMode, ClientServiceExt};
use tokio::time::timeout;

use super::program::{Program, Programs};
use super::remote::{self, Remote};
use crate::host::{Connection, Transport};
use crate::live::Vault;
use crate::live::http::{Clients, cause};
use crate::live::tools::GOODBYE;

pub(super) type Service = RunningService<RoleClient, ClientConfig>;

pub(super) struct Session {
    pub transport: Transport,
    pub service: Service,
    program: Option<Rc<Program>>,
}

#[derive(Clone, Copy)]
enum Handshake {
    /// That of every protocol before 2026-07-28. It comes first, because a later server refuses it
    /// at once, while an earlier one may die of the other, or hang.
    Initialize,
    Discover,
}

#[derive(Default)]
struct StartFailure {
    why: String,
    last_words: String,
    /// The handshake was not the cause.
    is_final: bool,
}

impl Session {
    pub async fn start(
        connection: &Connection,
        programs: &Programs,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<Self, String> {
        let start = |handshake| Self::start_in(handshake, connection, programs, clients, vault);
        let first = match start(Handshake::Initialize).await {
            Ok(session) => return Ok(session),
            Err(first) if first.is_final => return Err(first.why + &first.last_words),
            Err(first) => first,
        };
        start(Handshake::Discover).await.map_err(|second| {
            if second.why.contains(&first.why) {
                return first.why + &first.last_words;
            }
            let last_words =
                if first.last_words.is_empty() { second.last_words } else { first.last_words };
            format!("{}\nwith `server/discover` instead: {}{last_words}", first.why, second.why)
        })
    }

    async fn start_in(
        handshake: Handshake,
        connection: &Connection,
        programs: &Programs,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<Self, StartFailure> {
        let transport = connection.transport.clone();
        match &connection.transport {
            Transport::Stdio(process) => {
                let (program, pipes) =
                    programs.start(process, vault).map_err(StartFailure::lasting)?;
                match greet(pipes, handshake, connection).await {
                    Ok(service) => Ok(Self { transport, service, program: Some(program) }),
                    Err(failure) => {
                        Err(StartFailure { last_words: program.end(vault).await, ..failure })
                    }
                }
            }
            Transport::Http { url, headers } => {
                let remote =
                    Remote::new(url, headers, clients, vault).map_err(StartFailure::lasting)?;
                match greet(remote.transport(), handshake, connection).await {
                    Ok(service) => Ok(Self { transport, service, program: None }),
                    Err(failure) if !failure.is_final && remote.speaks_only_sse().await => {
                        Err(StartFailure::lasting(remote::ONLY_SSE.into()))
                    }
                    Err(failure) => Err(failure),
                }
            }
        }
    }

    /// What its program has written on stdout, apart from messages.
    pub fn noise(&self, vault: &Vault) -> String {
        self.program.as_ref().map(|program| program.noise(vault)).unwrap_or_default()
    }

    /// Ends its program, if it has one, and gives what that wrote apart from messages.
    pub async fn last_words(&self, vault: &Vault) -> String {
        match &self.program {
            Some(program) => program.end(vault).await,
            None => String::new(),
        }
    }

    /// Closes the connection first, as the protocol asks. Only its last holder does so.
    pub async fn end(self: Rc<Self>, vault: &Vault) {
        let Some(Self { service, program, .. }) = Rc::into_inner(self) else { return };
        let _ = timeout(GOODBYE, service.cancel()).await;
        if let Some(program) = program {
            program.end(vault).await;
        }
    }
}

impl StartFailure {
    fn lasting(why: String) -> Self {
        Self { why, is_final: true, ..Self::default() }
    }

    fn of(error: &ClientInitializeError) -> Self {
        use ClientInitializeError::*;
        let why = match error {
            TransportError { error, .. } => match remote::lasting_failure(error) {
                Some(why) => return Self::lasting(why),
                None => remote::in_words(error),
            },
            ConnectionClosed(_) => "it closed the connection".into(),
            JsonRpcError(refusal) => refusal.message.to_string(),
            NoCompatibleProtocolVersion { server_supported, .. } => {
                let versions: Vec<_> = server_supported.iter().map(ToString::to_string).collect();
                format!("runner knows none of its protocol versions: {}", versions.join(", "))
            }
            ResponseDecode { .. } => cause(error),
            _ => "its response is not in MCP's form".into(),
        };
        Self { why, ..Self::default() }
    }
}

pub(super) fn too_slow(connection: &Connection) -> String {
    let limit = connection.start_timeout;
    format!("it did not answer within {limit:?}; if it needs longer, raise its `start_timeout`")
}

async fn greet<E: Error + Send + Sync + 'static, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    handshake: Handshake,
    connection: &Connection,
) -> Result<Service, StartFailure> {
    let mut client = ClientConfig::new(
        ClientCapabilities::default(),
        Implementation::new("runner", env!("CARGO_PKG_VERSION")),
    );
    let lifecycle = match handshake {
        Handshake::Initialize => {
            client.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
            ClientLifecycleMode::Initialize
        }
        Handshake::Discover => {
            ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] }
        }
    };
    let greeting = client.serve_with_lifecycle(transport, lifecycle);
    match timeout(connection.start_timeout, greeting).await {
        Ok(greeted) => greeted.map_err(|error| StartFailure::of(&error)),
        Err(_) => Err(StartFailure::lasting(too_slow(connection))),
    }
}
