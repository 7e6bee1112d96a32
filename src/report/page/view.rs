//! All that the templates see of one run.

use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;
use serde::Serialize;

use super::calls::{self, ShownCall};
use super::engine::value_of;
use super::provenance::{Provenance, Source};
use super::receipt::{self, Receipt, Row};
use super::timeline::{self, Timeline};
use super::trust::Trust;
use crate::host::{Event, ItemTable, Outcome, Output, Reuse, Stop, Usage};
use crate::model::EarlierMessage;
use crate::report::story::{self, Storyline};
use crate::report::summary::answer_text;
use crate::report::trace::Trace;
use crate::text::cut_middle;
use crate::text::json::text_of;

/// An input may be a whole table, which the journal has.
const LONGEST_INPUT: usize = 100_000;

#[derive(Serialize)]
pub(super) struct RunView<'a> {
    name: &'a str,
    task: &'a str,
    inputs: Vec<(&'a str, String)>,
    began: Option<Timestamp>,
    models: IndexSet<&'a str>,
    accepted: bool,
    is_sample: bool,
    is_chat: bool,
    /// The most bytes of one text to show.
    longest: usize,
    trust: Trust,
    ending: Option<Ending<'a>>,
    claims: Vec<Row<'a>>,
    answer: ShownAnswer,
    history: &'a [EarlierMessage],
    turns: Vec<(&'a str, Option<ShownAnswer>)>,
    items: &'a ItemTable,
    usage: Usage,
    agents: IndexMap<&'a str, Usage>,
    timeline: Timeline<'a>,
    story: Vec<Storyline<'a>>,
    calls: &'a [ShownCall],
}

#[derive(Serialize)]
struct Ending<'a> {
    exit_code: u8,
    failure: Option<String>,
    /// The question that the run stopped at.
    question: Option<&'a str>,
    totals: Option<String>,
    claim_count: usize,
    warnings: Vec<String>,
    changed_files: &'a [String],
    reuse: Option<Reuse>,
    state: IndexMap<&'a str, String>,
}

#[derive(Serialize)]
struct ShownAnswer {
    text: String,
    html: String,
}

impl RunView<'_> {
    pub fn of(trace: &Trace<'_>) -> minijinja::Value {
        let calls = &calls::describe(&trace.exchanges, trace.events);
        let events = &calls::with_whole_results(trace.events, calls);
        let started = trace.events.iter().find_map(|(_, event)| match event {
            Event::Started { workflow, task } if !trace.is_chat => Some((&**workflow, &**task)),
            _ => None,
        });
        let (name, task) = started.unwrap_or((name_of(trace.workflow), ""));
        let inputs = trace.inputs.iter().map(|(name, value)| (name.as_str(), text_of(value)));
        let (inputs, turns) = (inputs.collect::<Vec<_>>(), trace.turns());

        let claims = trace.outcome.map(receipt::claims_shown).unwrap_or_default();
        // A sample lacks most results, and another item's must not pass for a claim's own.
        let traced = if trace.is_sample() { &[][..] } else { &claims };
        let provenance = Provenance::new(traced, task, given(task, &inputs, &turns), events, calls);
        let mut receipt = Receipt::default();
        let mut show = |text: String, position| {
            let placed = provenance.trace(&text, position);
            placed.iter().for_each(|claim| receipt.add(&text, claim, &provenance));
            ShownAnswer { html: super::answer::to_html(&text, &placed), text }
        };
        let turns = turns.iter().map(|(message, reply)| {
            (*message, reply.map(|(position, answer)| show(answer_text(answer), position)))
        });
        let (turns, answer) = (turns.collect(), show(trace.shown_answer(), usize::MAX));

        let agents = usage_by_agent(trace);
        let mut usage = Usage::default();
        agents.values().for_each(|own| usage.add(*own));
        value_of(RunView {
            name,
            task,
            inputs: inputs
                .iter()
                .map(|(name, it)| (*name, cut_middle(it, LONGEST_INPUT)))
                .collect(),
            began: trace.began.or_else(|| first_reply_time(trace)),
            models: models(trace),
            accepted: trace.accepted,
            is_sample: trace.is_sample(),
            is_chat: trace.is_chat,
            longest: trace.longest_text(),
            trust: Trust::of(trace.outcome, trace.is_running),
            ending: trace.outcome.map(|outcome| ending(trace, outcome)),
            claims: receipt.into_rows(&claims),
            answer,
            history: trace.history,
            turns,
            items: trace.items,
            usage,
            agents,
            timeline: timeline::lay_out(calls, trace.length_ms()),
            story: story::arrange(events, trace.omitted),
            calls,
        })
    }
}

/// A workflow's file, without its folders and its extension.
pub(super) fn name_of(workflow: &str) -> &str {
    std::path::Path::new(workflow).file_stem().and_then(|name| name.to_str()).unwrap_or(workflow)
}

fn given<'a, Reply>(
    task: &'a str,
    inputs: &'a [(&'a str, String)],
    turns: &[(&'a str, Reply)],
) -> Vec<Source<'a>> {
    let inputs = (inputs.iter().enumerate())
        .map(|(number, (name, text))| Source::new(format!("input-{number}"), name, text));
    let messages = (turns.iter().enumerate())
        .map(|(number, (text, _))| Source::new(format!("turn-{number}"), "your message", text));
    [Source::new("task".into(), "the task", task)]
        .into_iter()
        .chain(inputs)
        .chain(messages)
        .collect()
}

fn models<'a>(trace: &'a Trace<'_>) -> IndexSet<&'a str> {
    let chats = trace.exchanges.iter().filter(|call| call.request["kind"] == "chat");
    chats.filter_map(|call| call.request["model"].as_str()).collect()
}

/// For a journal that is too old to say when it began.
fn first_reply_time(trace: &Trace<'_>) -> Option<Timestamp> {
    trace.exchanges.iter().find_map(|call| match &call.result {
        Ok(Output::Reply(reply)) => Timestamp::from_second(reply.raw["created"].as_i64()?).ok(),
        _ => None,
    })
}

fn usage_by_agent<'a>(trace: &Trace<'a>) -> IndexMap<&'a str, Usage> {
    let shown = trace.events.iter().filter_map(|(_, event)| event.usage());
    let omitted = trace.omitted.usage.iter().map(|(agent, usage)| (agent.as_str(), *usage));
    let mut agents = IndexMap::<_, Usage>::new();
    for (agent, usage) in shown.chain(omitted) {
        agents.entry(agent).or_default().add(usage);
    }
    agents
}

fn ending<'a>(trace: &Trace<'_>, outcome: &'a Outcome) -> Ending<'a> {
    let state = outcome.state.iter().map(|(name, it)| (name.as_str(), trace.shown(it, text_of)));
    let (failure, question) = match &outcome.stop {
        Some(Stop::Waiting(question)) => (None, Some(question.as_str())),
        Some(Stop::Interrupted) | None => (None, None),
        Some(stop) => (Some(stop.to_string()), None),
    };
    Ending {
        exit_code: outcome.status.exit_code(),
        failure,
        question,
        totals: (!outcome.claims.is_empty()).then(|| crate::report::receipt::totals(outcome)),
        claim_count: outcome.claims.len(),
        warnings: trace.first(&outcome.warnings),
        changed_files: &outcome.changed_files,
        reuse: outcome.reuse,
        state: state.collect(),
    }
}
