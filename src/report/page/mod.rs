//! A run as one HTML page, with no script and nothing to fetch.

mod answer;
mod calls;
mod provenance;
mod story;
mod timeline;

use indexmap::IndexMap;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Value};
use serde_json::json;

use super::summary::{answer_text, closing_line};
use super::text::{duration, harmless, one_line};
use crate::host::{Event, Exchange, Outcome, Usage};
use crate::text::json::text_of;
use provenance::Provenance;

/// All that a journal holds of a run.
pub(crate) struct Trace<'a> {
    pub workflow: &'a str,
    /// The requests were rewritten after the run.
    pub accepted: bool,
    pub events: &'a [(String, Event)],
    pub outcome: Option<&'a Outcome>,
}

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
        "outcome": trace.outcome,
        "summary": trace.outcome.map(closing_line),
        "answer": trace.outcome.map(|outcome| answer_text(&outcome.answer)),
        "facts": facts,
        "agents": usage_by_agent(events()),
        "timeline": timeline::lay_out(&calls),
        "story": story::arrange(trace.events),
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
    engine.add_filter("text", text);
    engine.add_filter("short", |value: &Value| one_line(&text(value), 90));
    engine.add_template("style.css", include_str!("style.css"))?;
    engine.add_template("story.html", include_str!("story.html"))?;
    let html = engine.render_str(include_str!("page.html"), Value::from(Serde(names)))?;
    Ok(harmless(&html).into_owned())
}

fn text(value: &Value) -> String {
    text_of(&json!(value))
}

fn usage_by_agent<'a>(events: impl Iterator<Item = &'a Event>) -> IndexMap<&'a str, Usage> {
    let mut agents = IndexMap::<_, Usage>::new();
    for event in events {
        if let Event::ModelCall { ref agent, prompt_tokens, completion_tokens, ms, .. } = *event {
            agents.entry(agent.as_str()).or_default().add(Usage {
                model_calls: 1,
                prompt_tokens,
                completion_tokens,
                ms,
            });
        }
    }
    agents
}
