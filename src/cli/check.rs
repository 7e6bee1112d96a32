//! `runner check FILE…`.

use std::path::PathBuf;

use super::flags::OverrideFlags;
use super::output;
use crate::host::Stop;
use crate::run::check;

#[derive(clap::Args)]
pub(super) struct CheckArgs {
    /// The workflows
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    settings: OverrideFlags,
}

pub(super) fn run(args: &CheckArgs) -> Result<u8, Stop> {
    let mut code = 0;
    for file in &args.files {
        let (warnings, verdict) = check(file, &args.settings.set);
        for warning in warnings {
            output::warn(&format!("{warning}\n"));
        }
        match verdict {
            Ok(()) => output::print(&format!("{}: ok\n", file.display()))?,
            Err(stop) => code = output::fail(&stop),
        }
    }
    Ok(code)
}
