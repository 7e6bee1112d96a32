//! A host around another, which turns what passes through it into spans.

use std::cell::RefCell;

use async_trait::async_trait;
use opentelemetry::KeyValue;
use serde_json::json;

use super::attributes;
use super::content::Content;
use super::export::TRACING;
use super::spans::{Open, Spans, TRACE_PARENT};
use crate::host::{
    Action, Chat, Done, Effect, EffectId, Event, Host, Job, Outcome, Output, RemoteCall, Status,
    Stop,
};
use crate::model::{Piece, Sealed};
use crate::text::json::text_of;

pub(crate) struct Traced<'a> {
    inner: &'a dyn Host,
    spans: RefCell<Spans>,
    content: Content,
}

impl<'a> Traced<'a> {
    /// `None` if traces are off.
    pub fn around(inner: &'a dyn Host, workflow: &str, trace_parent: Option<&str>) -> Option<Self> {
        let tracing = TRACING.get()?;
        let mut spans = Spans::new(&tracing.tracer, trace_parent);
        spans.frame("").workflow = Some(spans.start("", attributes::workflow(workflow)));
        Some(Self {
            inner,
            spans: RefCell::new(spans),
            content: Content { is_wanted: tracing.captures_content },
        })
    }

    pub fn end(&self, outcome: &Outcome) {
        let mut spans = self.spans.borrow_mut();
        if let Some(run) = &spans.frame("").workflow {
            run.set([KeyValue::new("runner.exit_code", i64::from(outcome.status.exit_code()))]);
            run.set(self.content.output(&text_of(&outcome.answer)));
            if !matches!(outcome.status, Status::Answered | Status::Waiting) {
                let why =
                    outcome.stop.as_ref().map(Stop::to_string).or(outcome.warnings.last().cloned());
                self.fail(run, &text_of(&json!(outcome.status)), &why.unwrap_or_default());
            }
        }
        spans.close("");
    }

    /// An error's words can quote a message.
    fn fail(&self, span: &Open, kind: &str, why: &str) {
        span.fail(kind, if self.content.is_wanted { why } else { kind }.to_owned());
    }

    fn note_failure(&self, span: &Open, result: &Result<Done, Stop>) {
        if let Some((kind, why)) = attributes::failure(result) {
            self.fail(span, &kind, &why);
        }
    }

    async fn chat(&self, id: &EffectId, effect: &Effect, chat: &Chat) -> Result<Done, Stop> {
        let scope = scope_of(id, &chat.agent);
        self.spans.borrow_mut().enter_turn(scope, &chat.agent, || attributes::turn(chat));
        let span = self.spans.borrow().start(scope, attributes::chat(chat));
        span.set(self.content.request(&chat.request));
        let result = self.inner.perform(id, effect).await;
        if let Ok(Done { output: Output::Reply(completion), .. }) = &result {
            span.set(attributes::response(&completion.reply));
            span.set(self.content.reply(&completion.reply));
        }
        self.note_failure(&span, &result);
        drop(span);
        if let Some(turn) = self.spans.borrow_mut().extend_turn(scope).filter(|_| result.is_err()) {
            self.note_failure(turn, &result);
        }
        result
    }

    async fn remote_turn(&self, id: &EffectId, job: &Job, call: &RemoteCall) -> Result<Done, Stop> {
        let scope = scope_of(id, &call.agent);
        let draft = || attributes::remote_turn(call);
        let parent = self.spans.borrow_mut().enter_turn(scope, &call.agent, draft).trace_parent();
        let action = Action::A2a(joined_to(parent, call.clone()));
        let effect = Effect::Tool(Box::new(Job {
            action,
            tool: job.tool.clone(),
            item: job.item.clone(),
            ..*job
        }));
        let result = self.inner.perform(id, &effect).await;
        if let Some(turn) = self.spans.borrow_mut().extend_turn(scope) {
            turn.set(self.content.input(&call.text));
            if let Ok(Done { output: Output::Remote(reply), .. }) = &result {
                turn.set(self.content.output(&text_of(&reply.answer)));
            }
            self.note_failure(turn, &result);
        }
        result
    }

    fn follow(&self, scope: &str, event: &Event) {
        let spans = &mut *self.spans.borrow_mut();
        match event {
            Event::Started { workflow, task } => {
                let open = spans.frame(scope).workflow.take();
                let open =
                    open.unwrap_or_else(|| spans.start(scope, attributes::workflow(workflow)));
                open.set(self.content.input(task));
                spans.frame(scope).workflow = Some(open);
            }
            Event::ToolCalled { agent, tool, args } => {
                if agent.is_empty() {
                    spans.frame(scope).turn = None;
                } else {
                    spans.enter_turn(scope, agent, || attributes::agent(agent));
                }
                let open = spans.start(scope, attributes::tool(tool));
                open.set(self.content.text("gen_ai.tool.call.arguments", &args.to_string()));
                spans.frame(scope).tool = Some(open);
            }
            Event::ToolReturned { tool, ok, result, .. } => {
                spans.close(format!("{scope}/{tool}()").trim_start_matches('/'));
                // A call that could not be made has no start, and its name is the model's text.
                let open = spans.frame(scope).tool.take();
                let open = open.unwrap_or_else(|| {
                    spans.start(scope, attributes::tool(if *ok { tool } else { "unknown" }))
                });
                if *ok {
                    open.set(self.content.text("gen_ai.tool.call.result", result));
                } else {
                    self.fail(&open, "tool_failed", result);
                }
                drop(open);
                spans.extend_turn(scope);
            }
            Event::BranchEnded { .. } if scope.ends_with(']') => spans.close(scope),
            Event::Turn { .. }
            | Event::Said { .. }
            | Event::Round { .. }
            | Event::Finishing { .. }
            | Event::Answered { .. }
            | Event::ReplyCancelled => {
                spans.frame(scope).turn = None;
            }
            _ => {}
        }
    }
}

/// A `traceparent` that the workflow sets itself is left as it is.
fn joined_to(parent: Option<String>, mut call: RemoteCall) -> RemoteCall {
    if !call.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case(TRACE_PARENT)) {
        call.headers.extend(parent.map(|id| (TRACE_PARENT.into(), Sealed(vec![Piece::Text(id)]))));
    }
    call
}

/// An id is `scope/asker/kind#count`.
fn scope_of<'i>(id: &'i EffectId, asker: &str) -> &'i str {
    let path = id.0.rsplit_once('/').and_then(|(path, _)| path.strip_suffix(asker));
    path.unwrap_or_default().trim_end_matches('/')
}

#[async_trait(?Send)]
impl Host for Traced<'_> {
    async fn perform(&self, id: &EffectId, effect: &Effect) -> Result<Done, Stop> {
        match effect {
            Effect::Chat(chat) => return self.chat(id, effect, chat).await,
            Effect::Tool(job) => match &job.action {
                Action::A2a(call) => return self.remote_turn(id, job, call).await,
                // A resumed run does not announce a call again.
                _ => self
                    .spans
                    .borrow_mut()
                    .enter_tool(scope_of(id, &job.tool), || attributes::tool(&job.tool)),
            },
            _ => {}
        }
        self.inner.perform(id, effect).await
    }

    fn emit(&self, scope: &str, event: Event) {
        self.follow(scope, &event);
        self.inner.emit(scope, event);
    }
}
