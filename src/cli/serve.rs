//! `runner serve FILE`.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use tokio_util::sync::CancellationToken;
use url::Url;

use super::flags::OverrideFlags;
use super::output;
use crate::host::Stop;
use crate::model::is_http;
use crate::serve::{Approver, ServingTerms, Team};

#[derive(clap::Args)]
pub(super) struct ServeArgs {
    /// The workflow, a YAML file
    file: PathBuf,
    /// Be one MCP tool on stdio, not an A2A agent and a chat model
    #[arg(long, conflicts_with_all = ["listen", "url", "caller_approves"])]
    mcp: bool,
    /// HOST:PORT, or a port. Any host but loopback needs a token in RUNNER_SERVE_TOKEN
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8470", value_parser = parse_address)]
    listen: SocketAddr,
    /// The address that callers use, if it is a name or a proxy's
    #[arg(long, value_parser = parse_url)]
    url: Option<Url>,
    /// How many tasks run at once; one more is refused
    #[arg(long, value_name = "N", default_value = "64", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: u16,
    /// A value for one of the workflow's inputs, in every task; NAME=@FILE reads a file
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// Let callers set this input, though it reaches a path, a program or a host
    #[arg(long, value_name = "NAME")]
    allow_input: Vec<String>,
    #[command(flatten)]
    settings: OverrideFlags,
    /// Approve every plan and every tool
    #[arg(long, short)]
    yes: bool,
    /// Let a task's caller approve its tools, which are otherwise refused
    #[arg(long, conflicts_with = "yes")]
    caller_approves: bool,
}

pub(super) fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.parse::<u16>().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    port.ok()
        .or_else(|| text.to_socket_addrs().ok()?.min())
        .ok_or("write HOST:PORT, such as 127.0.0.1:8470")
}

fn parse_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(is_http);
    url.ok_or("write an address such as https://team.example.com/")
}

pub(super) async fn run(args: ServeArgs, interrupt: CancellationToken) -> Result<u8, Stop> {
    let approver = match (args.yes, args.caller_approves) {
        (true, _) => Approver::Operator,
        (_, true) => Approver::Caller,
        _ => Approver::Nobody,
    };
    let terms = ServingTerms {
        file: args.file,
        overrides: args.settings.set,
        inputs: args.input,
        allowed_inputs: args.allow_input,
        approver,
        jobs: args.jobs,
        log: output::note,
    };
    let team = Team::open(terms, interrupt)?;
    let served = match args.mcp {
        #[cfg(feature = "mcp-server")]
        true => crate::serve::mcp::serve(team).await,
        #[cfg(not(feature = "mcp-server"))]
        true => Err(Stop::Invalid(
            "this runner was built without the cargo feature `mcp-server`".into(),
        )),
        #[cfg(feature = "a2a")]
        false => crate::serve::http::serve(team, args.listen, args.url).await,
        #[cfg(not(feature = "a2a"))]
        false => Err(Stop::Invalid("this runner was built without the cargo feature `a2a`".into())),
    };
    served.map(|()| 0)
}
