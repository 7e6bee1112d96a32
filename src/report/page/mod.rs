//! A run as one HTML page, with no script and nothing to fetch.

mod answer;
mod calls;
mod provenance;
mod timeline;

use indexmap::IndexMap;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Value};
use serde_json::json;

use super::story;
use super::summary::{answer_text, closing_line};
use super::text::{duration, harmless, one_line};
use super::trace::Trace;
use crate::host::{Event, Exchange, Outcome, Usage};
use crate::text::cut_middle;
use crate::text::json::text_of;
use provenance::Provenance;

pub(crate) fn page(
    trace: &Trace<'_>,
    exchanges: impl Iterator<Item = Exchange>,
) -> Result<String, minijinja::Error> {
    let calls = calls::describe(exchanges);
    let events = || trace.events.iter().map(|(_, event)| event);
    let facts: Vec<_> = events().filter(|event| matches!(event, Event::Fact { .. })).collect();
    let names = json!({
        "workflow": trace.workflow,
        "accepted": trace.accepted,
        "start": events().find(|event| matches!(event, Event::Started { .. })),
        "is_sample": trace.is_sample(),
        "outcome": trace.outcome.map(|outcome| ending(trace, outcome)),
        "summary": trace.outcome.map(closing_line),
        "answer": trace.shown_answer(),
        "facts": facts,
        "agents": usage_by_agent(trace),
        "timeline": timeline::lay_out(&calls),
        "story": story::arrange(trace.events, trace.omitted),
        "calls": calls,
    });

    let unsupported = trace.outcome.iter().flat_map(|outcome| &outcome.unsupported);
    let provenance = Provenance::new(
        trace.events,
        &calls,
        unsupported.map(|found| found.text.clone()).collect(),
    );

    let mut engine = Environment::new();
    engine.set_auto_escape_callback(|_| AutoEscape::Html);
    engine.add_filter("answer", move |value: &Value| {
        Value::from_safe_string(answer::to_html(&answer_text(&json!(value)), &provenance))
    });
    engine.add_filter("duration", duration);
    let longest = trace.longest_text();
    engine.add_filter("text", move |value: &Value| cut_middle(&text(value), longest));
    engine.add_filter("short", |value: &Value| one_line(&text(value), 90));
    engine.add_template("style.css", include_str!("style.css"))?;
    engine.add_template("story.html", include_str!("story.html"))?;
    let html = engine.render_str(include_str!("page.html"), Value::from(Serde(names)))?;
    Ok(harmless(&html).into_owned())
}

fn text(value: &Value) -> String {
    text_of(&json!(value))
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

fn ending(trace: &Trace<'_>, outcome: &Outcome) -> serde_json::Value {
    let state = outcome.state.iter().map(|(name, value)| (name, trace.shown(value, text_of)));
    json!({
        "status": outcome.status,
        "stop": outcome.stop,
        "receipt": super::receipt(outcome),
        "warnings": trace.first(&outcome.warnings),
        "unsupported": !outcome.unsupported.is_empty(),
        "state": state.collect::<IndexMap<_, _>>(),
    })
}
