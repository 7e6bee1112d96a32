//! `runner ui [FILE]`.

use std::net::SocketAddr;
use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::output;
use super::serve::parse_address;
use crate::host::Stop;
use crate::serve::ui::{PageTerms, serve};

#[derive(clap::Args)]
pub(super) struct UiArgs {
    /// A workflow to start runs of, a YAML file
    file: Option<PathBuf>,
    /// HOST:PORT, or a port; 0 is any free one. Any host but loopback needs a token in RUNNER_SERVE_TOKEN
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:0", value_parser = parse_address)]
    listen: SocketAddr,
    /// Only print the page's address, and open no browser
    #[arg(long)]
    no_open: bool,
}

pub(super) async fn run(args: UiArgs, interrupt: CancellationToken) -> Result<u8, Stop> {
    let UiArgs { file, listen, no_open } = args;
    let terms = PageTerms { file, listen, opens_browser: !no_open, log: output::note };
    serve(terms, interrupt).await.map(|()| 0)
}
