//! An agent's turn: call the model, run the tools that it asks for, and check its last reply.

use serde_json::{Map, Value};

use super::Halt;
use super::budget::{Limit, Spending};
use super::checks::{Check, Problem, Verdict};
use super::model::{Ask, Wants};
use super::offer::Offered;
use super::run::Run;
use super::thread::Thread;
use super::tools::{Caller, Failure, ToolUse};
use crate::host::{Event, Purpose, Stop};
use crate::model::{Entry, Message, Priority, Reply, ReplySchema, ToolCall, ToolChoice};
use crate::text::{cut_middle, json};
use crate::workflow::{Agent, Prompt, TemplateContext};

const SAME_FAILURES: usize = 3;

/// Whose reply this is, which decides what happens when the budget runs low.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    /// Someone else will answer: a limit is passed on.
    Participant,
    /// This reply is the answer, so it may use the reserve.
    Answerer,
    /// The same, without tools: a Magentic manager.
    Manager,
}

pub(super) struct Turn<'a, 't> {
    agent: &'a Agent,
    part: Part,
    pub thread: &'t mut Thread,
    /// Every tool call so far, kept even if the turn is then halted.
    pub uses: Vec<ToolUse>,
    tool_rounds: u64,
    tools_closed: bool,
    /// The last request carried the agent's `output_schema`.
    under_schema: bool,
}

impl<'a, 't> Turn<'a, 't> {
    pub fn new(agent: &'a Agent, part: Part, thread: &'t mut Thread) -> Self {
        let tools_closed = part == Part::Manager;
        Self {
            agent,
            part,
            thread,
            uses: Vec::new(),
            tool_rounds: 0,
            tools_closed,
            under_schema: false,
        }
    }

    /// Calls the model until it replies in words. That reply is not yet in the thread.
    pub async fn converse(
        &mut self,
        run: &mut Run<'a>,
        mut choice: ToolChoice,
    ) -> Result<Reply, Halt> {
        loop {
            let context = run.context(self.agent, self.thread).await?;
            let offered =
                if self.tools_closed { Vec::new() } else { run.offer(&context.tools).await? };
            if offered.is_empty() {
                return self.ask_for_words(run, context.entries, true).await;
            }
            self.under_schema = false;
            let wants =
                Wants::Tools(offered.iter().map(|tool| tool.spec.clone()).collect(), choice);
            let (agent, entries) = (self.agent, context.entries);
            let ask =
                Ask { agent, purpose: Purpose::Turn, spending: Spending::Work, entries, wants };
            let reply = match run.call_model(ask).await {
                Err(Halt::Limit(limit)) if self.part == Part::Answerer => {
                    self.close_tools_at(run, limit).await?;
                    continue;
                }
                reply => reply?,
            };
            self.thread.mark_results_read();
            if reply.calls.is_empty() {
                return Ok(reply);
            }
            self.run_calls(run, reply, &offered).await?;
            choice = ToolChoice::Auto;
            self.tool_rounds += 1;
            if self.tool_rounds >= run.workflow.limits.max_tool_rounds {
                self.close_tools_at(run, Limit::ToolRounds).await?;
            } else if let Some(used) = self.repeated_failure() {
                let message = format!(
                    "{}'s turn was ended: `{}` failed the same way three times",
                    agent.name, used.tool
                );
                if self.part == Part::Answerer {
                    run.fall_short(message)
                } else {
                    run.warn(message)
                }
                self.close_tools(run).await?;
            }
        }
    }

    /// Checks `reply`, asks once for a correction if need be, and keeps the better of the two.
    pub async fn conclude(
        &mut self,
        run: &mut Run<'a>,
        reply: Reply,
        check: Check<'_>,
    ) -> Result<Verdict, Halt> {
        let mut verdict = run.judge(self.agent, &reply, check).await?;
        match self.improve(run, &mut verdict, check).await {
            Err(Halt::Limit(limit)) if self.part != Part::Participant => {
                run.fall_short(format!(
                    "{limit} left no room to correct {}'s reply",
                    self.agent.name
                ));
            }
            other => other?,
        }
        self.thread.push_fading(Entry::assistant(&verdict.text, Priority::Context), Priority::Old);
        if !verdict.answer.is_null() && self.part != Part::Manager {
            run.emit(Event::Said { agent: self.agent.name.clone(), text: verdict.text.clone() });
        }
        run.answer_is_faulty = !verdict.problems.is_empty();
        if verdict.problems.is_empty() {
            run.after(self.agent, None, || TemplateContext::of("reply", &verdict.answer)).await?;
        }
        Ok(verdict)
    }

    async fn improve(
        &mut self,
        run: &mut Run<'a>,
        verdict: &mut Verdict,
        check: Check<'_>,
    ) -> Result<(), Halt> {
        let agent = self.agent;
        let lacks_shape =
            |verdict: &Verdict| verdict.answer.is_null() && !verdict.problems.is_empty();
        let wants_tool = |verdict: &Verdict| verdict.problems.contains(&Problem::GarbledCall);
        let mut corrected = false;
        loop {
            let shape =
                agent.output_schema.as_ref().filter(|_| lacks_shape(verdict) && !self.under_schema);
            let reply = match shape.filter(|_| corrected || !wants_tool(verdict)) {
                Some(schema) => {
                    let format = run
                        .prompt(Prompt::ReplyFormat, &TemplateContext::of("schema", &schema.json))
                        .await?;
                    self.ask_again(run, verdict, format, true).await?
                }
                None if corrected || verdict.problems.is_empty() => return Ok(()),
                None => {
                    corrected = true;
                    let repair = run.repair_prompt(agent, &verdict.problems).await?;
                    if verdict.text.is_empty() && !self.tools_closed && !self.under_schema {
                        // An empty reply may be a call that the server dropped.
                        self.thread
                            .push_fading(Entry::user(repair, Priority::Essential), Priority::Spent);
                        self.converse(run, ToolChoice::Auto).await?
                    } else {
                        // Some servers garble whatever they write under a schema.
                        let garbled =
                            lacks_shape(verdict) && json::values_in(&verdict.text).is_empty();
                        self.ask_again(run, verdict, repair, !garbled).await?
                    }
                }
            };
            let next = run.judge(agent, &reply, check).await?;
            if verdict.answer.is_null()
                || (!next.answer.is_null() && next.problems.len() <= verdict.problems.len())
            {
                *verdict = next;
            }
        }
    }

    /// Shows the model its refused reply and `request`. Neither stays in the thread.
    async fn ask_again(
        &mut self,
        run: &mut Run<'a>,
        refused: &Verdict,
        request: String,
        enforce: bool,
    ) -> Result<Reply, Halt> {
        let mut entries = run.context(self.agent, self.thread).await?.entries;
        entries.extend([
            Entry::assistant(&refused.text, Priority::Context),
            Entry::user(request, Priority::Essential),
        ]);
        self.ask_for_words(run, entries, enforce).await
    }

    async fn ask_for_words(
        &mut self,
        run: &mut Run<'a>,
        mut entries: Vec<Entry>,
        enforce: bool,
    ) -> Result<Reply, Halt> {
        let agent = self.agent;
        self.under_schema = agent.output_schema.is_some();
        let wants = match &agent.output_schema {
            Some(schema) if enforce => Wants::Json {
                schema: ReplySchema { name: "reply".into(), schema: schema.json.clone() },
                explained: false,
            },
            Some(schema) => {
                let format = run
                    .prompt(Prompt::ReplyFormat, &TemplateContext::of("schema", &schema.json))
                    .await?;
                entries.push(Entry::user(format, Priority::Essential));
                Wants::Words
            }
            None => Wants::Words,
        };
        let purpose = if self.part == Part::Manager { Purpose::Answer } else { Purpose::Turn };
        let spending =
            if self.part == Part::Participant { Spending::Work } else { Spending::Answer };
        let reply = run.call_model(Ask { agent, purpose, spending, entries, wants }).await?;
        self.thread.mark_results_read();
        Ok(reply)
    }

    /// Makes a call on the agent's behalf, as if it had asked for it.
    pub async fn call_for_agent(
        &mut self,
        run: &mut Run<'a>,
        tool: Offered<'a>,
        args: Map<String, Value>,
    ) -> Result<(), Stop> {
        let call = crate::model::Call::new(&tool.spec.name, args);
        self.run_calls(run, Reply { calls: vec![call], ..Reply::default() }, &[tool]).await
    }

    async fn run_calls(
        &mut self,
        run: &mut Run<'a>,
        reply: Reply,
        offered: &[Offered<'a>],
    ) -> Result<(), Stop> {
        let (mut calls, mut results) = (Vec::new(), Vec::new());
        for call in &reply.calls {
            let tool = offered.iter().find(|tool| tool.spec.name == call.name);
            let arguments = Value::from(call.arguments.clone().unwrap_or_default());
            let used = match (tool, call.arguments.clone()) {
                (Some(tool), Ok(args)) => {
                    run.use_tool(Caller::Agent(&self.agent.name), tool, args).await?
                }
                (tool, written) => {
                    let failure = match (tool, written) {
                        (Some(_), Err(written)) => Failure::Arguments(format!(
                            "they are not a JSON object: {}",
                            cut_middle(&written, 200)
                        )),
                        _ => Failure::Unknown,
                    };
                    let tool = tool.map_or(&call.name, |tool| &tool.key).clone();
                    let used = ToolUse {
                        tool,
                        args: arguments.clone(),
                        result: Err(failure),
                        off_task: false,
                    };
                    run.report_result(&self.agent.name, &used);
                    used
                }
            };
            if let Ok(result) = &used.result {
                run.after(self.agent, Some(&used.tool), || {
                    TemplateContext::of("args", &used.args).with("result", result)
                })
                .await?;
            }
            let id = self.thread.call_id(call.id.clone());
            results.push(Message::tool_result(&id, run.result_text(&used, offered).await?));
            calls.push(ToolCall::answering(id, call));
            self.uses.push(used);
        }
        self.thread.push_fading(
            Entry::new(Message::calls(calls, &reply), Priority::Context),
            Priority::Old,
        );
        for result in results {
            self.thread.push_fading(Entry::new(result, Priority::Unread), Priority::Old);
        }
        Ok(())
    }

    fn repeated_failure(&self) -> Option<&ToolUse> {
        let last = self.uses.last_chunk::<SAME_FAILURES>()?;
        let is_same = |used: &ToolUse| {
            used.tool == last[0].tool
                && match (&used.result, &last[0].result) {
                    (Err(Failure::Arguments(_)), Err(Failure::Arguments(_))) => true,
                    (one, other) => one == other,
                }
        };
        (last[0].result.is_err() && last.iter().all(is_same)).then_some(&last[0])
    }

    async fn close_tools_at(&mut self, run: &mut Run<'a>, limit: Limit) -> Result<(), Stop> {
        run.fall_short(format!(
            "{} reached {limit}, and had to reply without further tools",
            self.agent.name
        ));
        self.close_tools(run).await
    }

    async fn close_tools(&mut self, run: &mut Run<'a>) -> Result<(), Stop> {
        self.tools_closed = true;
        let wrap_up = run.prompt(Prompt::WrapUp, &TemplateContext::default()).await?;
        self.thread.push_fading(Entry::user(wrap_up, Priority::Essential), Priority::Spent);
        Ok(())
    }

    pub fn can_call_tools(&self) -> bool {
        !self.tools_closed
    }
}
