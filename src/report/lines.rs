//! The lines that each event leaves on the terminal.

use console::{Style, StyledObject};
use serde_json::Value;

use super::text::{counted, duration, harmless, one_line};
use crate::host::{Event, Ledger};
use crate::text::json::text_of;

const SHORT: usize = 160;
const MAX_BLOCK_LINES: usize = 40;
const MAX_BLOCK_LINE: usize = 2000;

pub(super) fn paint<'a>(style: &str, text: &'a str) -> StyledObject<std::borrow::Cow<'a, str>> {
    Style::from_dotted_str(style).for_stderr().apply_to(harmless(text))
}

/// `None` for an event that is only shown under `-v`.
pub(super) fn describe(event: &Event, verbose: bool) -> Option<String> {
    let short =
        |text: &str| if verbose { harmless(text).into_owned() } else { one_line(text, SHORT) };
    let block = |text: &str| indented(text, verbose);
    let heading = |text: &str| format!("\n{}", paint("bold", text));
    Some(match event {
        Event::Started { workflow, task } => {
            format!("{} {}", paint("bold.cyan", workflow), short(task)).trim_end().to_owned()
        }
        Event::FactSheet { text } => format!("{}\n{}", heading("Fact sheet"), block(text)),
        Event::Plan { text } => format!("{}\n{}", heading("Plan"), indented(text, true)),
        Event::PlanApproved { automatically } => {
            format!(
                "  {}",
                paint(
                    "green",
                    if *automatically {
                        "✓ plan approved automatically"
                    } else {
                        "✓ plan approved"
                    }
                )
            )
        }
        Event::Round { round, of } => heading(&format!("Round {round} of {of}")),
        Event::Ledger(ledger) if verbose => {
            format!("  {}\n{}", paint("dim", &verdicts(ledger)), block(&fields(&ledger.fields)))
        }
        Event::Ledger(ledger) => format!("  {}", paint("dim", &verdicts(ledger))),
        Event::LedgerTrace { request, reply, parsed } => {
            let parts = [
                ("ledger request", request),
                ("ledger reply", reply),
                ("ledger as parsed", &fields(parsed)),
            ];
            parts
                .map(|(title, text)| format!("  {}\n{}", paint("dim", title), indented(text, true)))
                .join("\n")
        }
        Event::Stall { stalls, of, why } => {
            format!("  {}", paint("yellow", &format!("stall {stalls} of {of}: {why}")))
        }
        Event::Replan { reset, of } => heading(&format!("Replanning (reset {reset} of {of})")),
        Event::Overruled { what, why } => {
            format!("  {} {} ({})", paint("yellow", "overruled:"), short(what), short(why))
        }
        Event::Turn { agent, instruction } => {
            format!("  {} ← {}", paint("cyan", agent), short(instruction))
        }
        Event::ToolCalled { tool, args, .. } => {
            format!("    {} {}", paint("magenta", tool), short(&args.to_string()))
        }
        Event::ToolReturned { ok: true, result, .. } => {
            format!("    {} {}", paint("green", "→"), short(result))
        }
        Event::ToolReturned { tool, result, .. } => {
            format!("    {} {}", paint("red", &format!("✗ {tool}:")), short(result))
        }
        Event::Said { agent, text } => {
            format!("  {}\n{}", paint("cyan", &format!("{agent}:")), block(text))
        }
        Event::Fact { known, missing, .. } => {
            let known = known.iter().map(|name| paint("green", &format!("✓ {name}")).to_string());
            let missing = missing.iter().map(|name| paint("dim", &format!("· {name}")).to_string());
            format!("  facts: {}", known.chain(missing).collect::<Vec<_>>().join("  "))
        }
        Event::Correction { agent, problem } => {
            format!(
                "  {} {} is asked to correct its reply ({})",
                paint("yellow", "overruled:"),
                harmless(agent),
                short(problem)
            )
        }
        Event::Finishing { why } => format!("{} ({})", heading("Final answer"), harmless(why)),
        Event::ModelCall { agent, purpose, prompt_tokens, completion_tokens, ms } if verbose => {
            let call = format!(
                "{agent} · {}: {prompt_tokens} tokens in, {completion_tokens} out, {}",
                purpose.words(),
                duration(*ms)
            );
            format!("  {}", paint("dim", &call))
        }
        Event::Step { id } => heading(&format!("Step {id}")),
        Event::StepSkipped { id } => {
            format!("\n{}", paint("dim", &format!("Step {id} is skipped")))
        }
        Event::Iteration { iteration, of } => heading(&format!("Iteration {iteration} of {of}")),
        Event::StateSet { name, from, to } => {
            let [from, to] = [from, to].map(text_of);
            let from = if from.is_empty() || from.chars().count() > 24 {
                String::new()
            } else {
                format!(" {}", short(&from))
            };
            format!("  {}{from} → {}", paint("blue", &format!("{name}:")), short(&to))
        }
        Event::StateAppended { name, items } => {
            let line = |item| {
                format!("  {} + {}", paint("blue", &format!("{name}:")), short(&text_of(item)))
            };
            items.iter().map(line).collect::<Vec<_>>().join("\n")
        }
        Event::Forked { branches, items: true } => {
            format!("  {}", paint("dim", &counted(*branches, "item")))
        }
        Event::Forked { branches, .. } => {
            heading(&format!("{} at once", counted(*branches, "step")))
        }
        Event::ReplyCancelled => format!("{}", paint("yellow", "the reply was cancelled")),
        Event::ModelCall { .. }
        | Event::TurnFailed { .. }
        | Event::ItemsListed { .. }
        | Event::ItemEnded(_)
        | Event::BranchStarted { .. }
        | Event::BranchEnded { .. }
        | Event::Joined
        | Event::Answered { .. } => return None,
        Event::Warning { message } => {
            format!("{} {}", paint("bold.yellow", "warning:"), harmless(message))
        }
    })
}

/// One plain line for another program to show. Instructions and tools' results are left out.
pub(crate) fn milestone(scope: &str, event: &Event) -> Option<String> {
    let text = match event {
        Event::Turn { agent, .. } => format!("{agent} takes a turn"),
        Event::ToolCalled { tool, .. } => format!("calling {tool}"),
        Event::BranchEnded { .. } => format!("{scope} is done"),
        Event::Plan { .. }
        | Event::Round { .. }
        | Event::Stall { .. }
        | Event::Replan { .. }
        | Event::Fact { .. }
        | Event::Finishing { .. }
        | Event::Step { .. }
        | Event::Iteration { .. }
        | Event::Warning { .. } => describe(event, false)?,
        _ => return None,
    };
    Some(one_line(&console::strip_ansi_codes(&text), 500))
}

fn verdicts(ledger: &Ledger) -> String {
    let words = [
        ledger.satisfied.map(|yes| if yes { "satisfied" } else { "not satisfied" }),
        ledger.in_loop.and_then(|yes| yes.then_some("in a loop")),
        ledger.progress.map(|yes| if yes { "making progress" } else { "no progress" }),
    ];
    format!("ledger: {}", words.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn fields(fields: &Value) -> String {
    let lines =
        fields.as_object().into_iter().flatten().map(|(name, field)| format!("{name}: {field}"));
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn indented(text: &str, whole: bool) -> String {
    let (lines, width) =
        if whole { (usize::MAX, usize::MAX) } else { (MAX_BLOCK_LINES, MAX_BLOCK_LINE) };
    let shown = |line: &str| {
        if line.len() > width { one_line(line, width / 4) } else { harmless(line).into_owned() }
    };
    let mut rows: Vec<String> = text
        .lines()
        .take(lines)
        .map(|line| format!("    {}", shown(line)).trim_end().into())
        .collect();
    if text.lines().nth(lines).is_some() {
        rows.push("    … (-v shows all)".into());
    }
    rows.join("\n")
}
