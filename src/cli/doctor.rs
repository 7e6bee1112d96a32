//! `runner doctor FILE`.

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::flags::{DisplayFlags, OverrideFlags};
use super::output;
use super::session::ticking;
use crate::doctor::{Finding, examine_mcp_server, examine_model, mcp_servers};
use crate::host::{EffectId, Event, Pulse, Status, Stop, Watcher};
use crate::journal::{Latest, has_database, latest_stored};
use crate::live::{Live, Person, try_sandbox};
use crate::model::{Embedder, Endpoint};
use crate::report::{Progress, harmless};
use crate::run::Opened;
use crate::text::credentials;
use crate::workflow::BuiltInTool;

#[derive(clap::Args)]
pub(super) struct DoctorArgs {
    /// The workflow whose models, MCP servers and sandbox are tried
    file: PathBuf,
    #[command(flatten)]
    settings: OverrideFlags,
}

pub(super) async fn run(args: DoctorArgs, interrupt: CancellationToken) -> Result<u8, Stop> {
    let Opened { workflow, vault, .. } = Opened::today(&args.file, &args.settings.set)?;
    let progress = SignsOfLife(DisplayFlags::default().progress());
    let live = Live::new(vault, Person::default(), &progress, interrupt);
    let mut code = 0;
    let mut tell = |Finding { status, text }| {
        code = status.exit_code().max(code);
        let mark = match status {
            Status::Answered => "✓",
            Status::Incomplete => "!",
            _ => "✗",
        };
        let _ = output::print(&harmless(&format!("  {mark} {}\n", text.replace('\n', "\n    "))));
    };
    let (models, servers) = (workflow.models(), mcp_servers(&workflow));
    if has_database() {
        output::print("the database for journals\n")?;
        let text = "it answers, and has runner's tables".into();
        let read = latest_stored(Latest::OfAll(1));
        tell_failure(read.map(|_| tell(Finding { status: Status::Answered, text })), &mut tell)?;
    }
    let is_confined = |tool: &BuiltInTool| matches!(tool, BuiltInTool::Shell(it) if it.sandbox);
    if workflow.built_in_tools().any(is_confined) {
        output::print("the sandbox for `shell`\n")?;
        let text = "it starts, and runs a script".into();
        let tried = try_sandbox().await.map(|()| tell(Finding { status: Status::Answered, text }));
        tell_failure(tried, &mut tell)?;
    } else if !has_database()
        && models.is_empty()
        && servers.is_empty()
        && workflow.embedders().is_empty()
    {
        output::note("this workflow has no model and no MCP server, so there is nothing to try");
    }
    let tick = || progress.0.tick();
    for model in models {
        output::print(&harmless(&format!(
            "{}: {} at {}\n",
            model.entry,
            model.name,
            credentials::redacted(model.endpoint.base_url.as_str())
        )))?;
        tell_failure(ticking(tick, examine_model(&live, model, &mut tell)).await, &mut tell)?;
    }
    for embedder in workflow.embedders() {
        output::print("search\n")?;
        let endpoint = workflow.models().first().map(|model| &model.endpoint);
        let examined = ticking(tick, examine_search(&live, embedder, endpoint)).await;
        tell_failure(examined.map(&mut tell), &mut tell)?;
    }
    for (workflow, name) in servers {
        output::print(&harmless(&format!("{name}: an MCP server\n")))?;
        let examined = ticking(tick, examine_mcp_server(&live, workflow, name, &mut tell)).await;
        live.close().await;
        tell_failure(examined, &mut tell)?;
    }
    Ok(code)
}

/// `endpoint` is where to look for an embedder, if the tool names none.
async fn examine_search(
    live: &Live<'_>,
    embedder: Option<&Embedder>,
    endpoint: Option<&Endpoint>,
) -> Result<Finding, Stop> {
    let mut text = "it goes by words alone".to_owned();
    if let Some(embedder) = embedder {
        let Err(stop) = live.try_embedder(embedder).await else {
            text = format!("it goes by meaning too, with `{}`", embedder.name);
            return Ok(Finding { status: Status::Answered, text });
        };
        let names = live.embedders_at(&embedder.endpoint).await?;
        let listed = names.first().map(|_| format!("\nthe server has: {}", names.join(", ")));
        return Ok(Finding {
            status: stop.status(),
            text: format!("{stop}{}", listed.unwrap_or_default()),
        });
    } else if let Some(endpoint) = endpoint
        && let Some(name) = live.embedders_at(endpoint).await?.first()
    {
        text += &format!(
            "; the server has the embedder `{name}`, so name that as its `embedding_model` to go by meaning too"
        );
    }
    Ok(Finding { status: Status::Answered, text })
}

/// One server that fails does not keep the others from being tried.
fn tell_failure(examined: Result<(), Stop>, mut tell: impl FnMut(Finding)) -> Result<(), Stop> {
    match examined {
        Err(Stop::Interrupted) => return Err(Stop::Interrupted),
        Err(stop) => tell(Finding { status: stop.status(), text: stop.to_string() }),
        Ok(()) => {}
    }
    Ok(())
}

/// What the events would say is in the findings.
struct SignsOfLife(Progress);

impl Watcher for SignsOfLife {
    fn event(&self, _: &str, _: &Event) {}

    fn pulse(&self, id: &EffectId, pulse: Pulse<'_>) {
        self.0.pulse(id, pulse);
    }
}
