//! `runner doctor FILE`.

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::output;
use super::session::{DisplayFlags, OverrideFlags, ticking};
use crate::flow::{Finding, examine};
use crate::host::{EffectId, Event, Pulse, Status, Stop, Watcher};
use crate::live::{Live, Person};
use crate::report::{Progress, harmless};
use crate::run::Opened;

#[derive(clap::Args)]
pub(super) struct DoctorArgs {
    /// The workflow whose models are tried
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
    let agents = workflow.one_agent_for_each_model();
    if agents.is_empty() {
        output::note("this workflow calls no model, so there is nothing to try");
    }
    for agent in agents {
        let model = &agent.models[0];
        output::print(&harmless(&format!(
            "{}: {} at {}\n",
            model.entry, model.name, model.endpoint.base_url
        )))?;
        match ticking(|| progress.0.tick(), examine(&live, &workflow, agent, &mut tell)).await {
            Err(Stop::Server(text)) => tell(Finding { status: Status::ServerFailed, text }),
            other => other?,
        }
    }
    Ok(code)
}

/// What the events would say is in the findings.
struct SignsOfLife(Progress);

impl Watcher for SignsOfLife {
    fn event(&self, _: &str, _: &Event) {}

    fn pulse(&self, id: &EffectId, pulse: Pulse<'_>) {
        self.0.pulse(id, pulse);
    }
}
