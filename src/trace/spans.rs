//! The spans that are open, and which of them a new one hangs from.

use std::collections::{BTreeMap, HashMap};
use std::time::SystemTime;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracer;

use crate::host::enclosing_scopes;

pub(super) const TRACE_PARENT: &str = "traceparent";

/// A span that is yet to start.
pub(super) struct Draft {
    pub operation: &'static str,
    /// The workflow, agent, model or tool.
    pub subject: String,
    pub kind: SpanKind,
    pub attributes: Vec<KeyValue>,
}

/// Ends when it is dropped.
pub(super) struct Open {
    context: Context,
    /// No event marks the end of every turn, so one ends with the last thing that it did.
    active_until: Option<SystemTime>,
}

impl Open {
    pub fn set(&self, attributes: impl IntoIterator<Item = KeyValue>) {
        self.context.span().set_attributes(attributes);
    }

    pub fn fail(&self, kind: &str, description: String) {
        self.set([KeyValue::new("error.type", kind.to_owned())]);
        self.context.span().set_status(Status::error(description));
    }

    /// The W3C header that makes another program's spans children of this one.
    pub fn trace_parent(&self) -> Option<String> {
        let mut carrier = HashMap::new();
        TraceContextPropagator::new().inject_context(&self.context, &mut carrier);
        carrier.remove(TRACE_PARENT)
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.context.span().end_with_timestamp(self.active_until.unwrap_or_else(SystemTime::now));
    }
}

/// Within one scope things happen one after another.
#[derive(Default)]
pub(super) struct Frame {
    pub tool: Option<Open>,
    pub turn: Option<(String, Open)>,
    pub workflow: Option<Open>,
}

pub(super) struct Spans {
    tracer: &'static SdkTracer,
    caller: Context,
    frames: BTreeMap<String, Frame>,
}

impl Spans {
    pub fn new(tracer: &'static SdkTracer, trace_parent: Option<&str>) -> Self {
        let carrier: HashMap<String, String> =
            trace_parent.map(|parent| (TRACE_PARENT.into(), parent.into())).into_iter().collect();
        Self {
            tracer,
            caller: TraceContextPropagator::new().extract(&carrier),
            frames: BTreeMap::new(),
        }
    }

    pub fn frame(&mut self, scope: &str) -> &mut Frame {
        self.frames.entry(scope.to_owned()).or_default()
    }

    /// Under the turn that is open in `scope`, or else the nearest tool or workflow around it.
    pub fn start(&self, scope: &str, draft: Draft) -> Open {
        let turn = self.frames.get(scope).and_then(|frame| Some(&frame.turn.as_ref()?.1));
        let around: Vec<&str> = [""].into_iter().chain(enclosing_scopes(scope)).collect();
        let mut frames = around.into_iter().rev().filter_map(|scope| self.frames.get(scope));
        let parent = turn
            .or_else(|| frames.find_map(|frame| frame.tool.as_ref().or(frame.workflow.as_ref())));
        let parent = parent.map_or(&self.caller, |parent| &parent.context);

        let Draft { operation, subject, kind, mut attributes } = draft;
        attributes.push(KeyValue::new("gen_ai.operation.name", operation));
        let span = self
            .tracer
            .span_builder(format!("{operation} {subject}"))
            .with_kind(kind)
            .with_attributes(attributes);
        Open {
            context: parent.with_span(span.start_with_context(self.tracer, parent)),
            active_until: None,
        }
    }

    /// Starts `agent`'s turn, unless it is the one that is open.
    pub fn enter_turn(&mut self, scope: &str, agent: &str, draft: impl FnOnce() -> Draft) -> &Open {
        let open = self.frame(scope).turn.take().filter(|(open, _)| open == agent);
        let turn = open.unwrap_or_else(|| (agent.to_owned(), self.start(scope, draft())));
        &self.frame(scope).turn.insert(turn).1
    }

    pub fn enter_tool(&mut self, scope: &str, draft: impl FnOnce() -> Draft) {
        if self.frame(scope).tool.is_none() {
            self.frame(scope).tool = Some(self.start(scope, draft()));
        }
    }

    /// Notes that the open turn has lasted until now.
    pub fn extend_turn(&mut self, scope: &str) -> Option<&Open> {
        let (_, turn) = self.frames.get_mut(scope)?.turn.as_mut()?;
        turn.active_until = Some(SystemTime::now());
        Some(turn)
    }

    /// Ends all that is open in the scopes that start with `prefix`, innermost first.
    pub fn close(&mut self, prefix: &str) {
        let inside = self.frames.range(prefix.to_owned()..).map(|(scope, _)| scope);
        let inside: Vec<String> =
            inside.take_while(|scope| scope.starts_with(prefix)).cloned().collect();
        inside.iter().rev().for_each(|scope| _ = self.frames.remove(scope));
    }
}
