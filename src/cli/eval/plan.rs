//! Every case of every variant, loaded and checked before the first call.

use std::path::Path;

use crate::cli::output;
use crate::host::Stop;
use crate::report::Variant;
use crate::run::{Given, Prepared, read_cases};
use crate::workflow::{Case, Workflow};

pub(super) struct Planned<'a> {
    /// Its position among the variants.
    pub variant: usize,
    /// The case's, with the variant's.
    pub name: String,
    pub case: &'a Case,
    pub prepared: Prepared,
}

/// Without a file there is one case, which is the workflow's own task.
pub(super) fn cases(workflow: &Path, file: Option<&Path>) -> Result<Vec<Case>, Stop> {
    let Some(file) = file else {
        let name = workflow.file_stem().unwrap_or_default().to_string_lossy();
        return Ok(vec![Case::named(name.into())]);
    };
    let (cases, warnings) = read_cases(file)?;
    for warning in warnings {
        output::warn(&warning);
    }
    Ok(cases)
}

/// One variant after another, since a local server swaps models slowly.
pub(super) fn plan<'a>(
    workflow: &Path,
    settings: &[String],
    variants: &[Variant],
    cases: &'a [Case],
) -> Result<Vec<Planned<'a>>, Stop> {
    let mut planned = Vec::new();
    for (position, variant) in variants.iter().enumerate() {
        for case in cases {
            let name = match variant.name() {
                name if name.is_empty() => case.name.clone(),
                name => format!("{} with {name}", case.name),
            };
            let prepared = prepare(workflow, settings, variant, case).map_err(|stop| {
                let is_only = variants.len() == 1 && cases.len() == 1;
                if is_only { stop } else { Stop::Invalid(format!("{stop}\nin the case `{name}`")) }
            })?;
            planned.push(Planned { variant: position, name, case, prepared });
        }
    }
    // One variant may bring in the entry that another leaves unused.
    for (path, _) in variants.first().map_or(&[][..], |variant| &variant.0) {
        if let [section, name, ..] = path.split('.').collect::<Vec<_>>()[..]
            && planned.iter().all(|one| is_unused(one.prepared.workflow(), section, name))
        {
            return Err(Stop::Invalid(format!(
                "--vary {path} has no effect, as the flow does not use `{name}`; vary an entry of \
                 `{section}` that it uses"
            )));
        }
    }
    Ok(planned)
}

fn is_unused(workflow: &Workflow, section: &str, name: &str) -> bool {
    match section {
        "agents" => workflow.agents_in_flow().all(|agent| agent != name),
        // An included workflow may use the models of the one that includes it.
        "models" => workflow.with_included().into_iter().all(|workflow| {
            let agents =
                workflow.agents_in_flow().filter_map(|name| workflow.agents.get(name)?.local());
            agents.flat_map(|agent| &agent.models).all(|model| model.entry != name)
        }),
        _ => false,
    }
}

fn prepare(
    workflow: &Path,
    settings: &[String],
    variant: &Variant,
    case: &Case,
) -> Result<Prepared, Stop> {
    let given = Given {
        task: case.task.clone(),
        values: case.inputs.clone(),
        texts: case.texts.clone(),
        overrides: settings.iter().cloned().chain(variant.settings()).collect(),
        ..Given::default()
    };
    let prepared = Prepared::live(workflow, &given)?;
    // Variants that differ in nothing would be shown side by side as if they did.
    for (path, _) in &variant.0 {
        if path == "task" && case.task.is_some() {
            return Err(Stop::Invalid("--vary task has no effect, as the case has a task".into()));
        }
        if let Some(why) = prepared.why_idle(path) {
            return Err(Stop::Invalid(why.to_owned()));
        }
    }
    case.check_steps(prepared.workflow()).map_err(Stop::Invalid)?;
    Ok(prepared)
}
