//! One model call: admitted by the budget, fitted to the window, and sent again in a plainer form
//! if the server refuses it.

use super::Halt;
use super::budget::{Limit, Spending};
use super::run::{Run, unexpected};
use crate::host::{Chat, Effect, Event, Output, Purpose, Stop, Usage};
use crate::model::{
    Entry, Feature, Priority, Reply, ReplySchema, Request, Role, Room, Sampling, ToolChoice,
    ToolSpec, Trimmed, assemble, estimate_tokens, fit,
};
use crate::workflow::{Agent, Prompt, TemplateContext};

/// A model that reasons in circles must end somewhere.
const DEFAULT_CAP: u64 = 2000;
const MAX_OVERFLOWS: u8 = 3;

pub(super) struct Ask<'a> {
    pub agent: &'a Agent,
    pub purpose: Purpose,
    pub spending: Spending,
    pub entries: Vec<Entry>,
    pub wants: Wants,
}

/// Tools and a schema never share a request: servers refuse that, or never call a tool.
pub(super) enum Wants {
    Words,
    Tools(Vec<ToolSpec>, ToolChoice),
    /// `explained`: the prompt already says what the schema does.
    Json {
        schema: ReplySchema,
        explained: bool,
    },
}

struct Fitted {
    request: Request,
    estimate: u64,
    trimmed: Trimmed,
}

impl Run<'_> {
    pub async fn call_model(&mut self, ask: Ask<'_>) -> Result<Reply, Halt> {
        let (agent, model) = (ask.agent, &*ask.agent.models[0]);
        let unfitted = ask.entries.iter().map(Entry::tokens).sum();
        self.meet(model, unfitted).await?;
        let mut overflows = 0;
        loop {
            let Fitted { mut request, estimate, trimmed } = self.fit(&ask).await?;
            let learnt = self.learnt(model).clone();
            let prompt = learnt.scaled(estimate);
            let allowance = self.budget.admit(ask.spending, prompt).map_err(Halt::Limit)?;
            let cap = request.sampling.max_tokens.into_iter().chain(allowance.cap).min();
            request.sampling.max_tokens = cap;

            let features = [
                Feature::Schema,
                Feature::RequiredTool,
                Feature::RepeatedRole,
                Feature::SystemMessage,
            ];
            let may_fit = overflows == 0 || learnt.window.is_some_and(|window| prompt < window);
            let effect = Effect::Chat(Box::new(Chat {
                can_drop: features
                    .into_iter()
                    .filter(|f| learnt.accepts(*f) && uses(&request, *f))
                    .collect(),
                may_fail: self.may_fail,
                has_fallback: false,
                can_shrink: overflows < MAX_OVERFLOWS && may_fit,
                request,
                endpoint: model.endpoint.clone(),
                agent: agent.name.clone(),
                purpose: ask.purpose,
                deadline: allowance.deadline,
                sizes: (prompt, learnt.window),
            }));
            let done = self.perform(&format!("{}/chat", agent.name), &effect).await?;
            let ms = done.ms();
            match done.output {
                Output::Reply(completion) => {
                    let reply = completion.reply;
                    self.learn_from_reply(model, estimate, &reply);
                    self.report_trimming(agent, trimmed, learnt.window.unwrap_or_default());
                    let written = || reply.written_tokens();
                    let completion_tokens = reply.tokens.completion.unwrap_or_else(written);
                    let prompt_tokens = reply.tokens.prompt.unwrap_or(prompt);
                    self.account(
                        &ask,
                        Usage { model_calls: 1, prompt_tokens, completion_tokens, ms },
                    );
                    return Ok(reply);
                }
                Output::OutOfTime => {
                    self.account(
                        &ask,
                        Usage { model_calls: 1, prompt_tokens: prompt, completion_tokens: 0, ms },
                    );
                    return Err(Halt::Limit(Limit::Time));
                }
                Output::Overflow { window, prompt, .. } => {
                    overflows += 1;
                    self.learn_overflow(
                        model,
                        (estimate, cap.unwrap_or_default()),
                        (window, prompt),
                    )
                    .await?;
                }
                Output::Unsupported { feature, message } => {
                    self.learnt(model).refused.push(feature);
                    self.overrule(without(feature), format!("the server said: {message}"));
                }
                Output::Failed(why) => return Err(Stop::Rejected(why).into()),
                other => return Err(unexpected(&other).into()),
            }
        }
    }

    async fn fit(&mut self, ask: &Ask<'_>) -> Result<Fitted, Stop> {
        let model = &ask.agent.models[0];
        let learnt = self.learnt(model).clone();
        let mut entries = ask.entries.clone();
        let (mut tools, mut tool_choice, mut schema) = (Vec::new(), None, None);
        match &ask.wants {
            Wants::Tools(offered, choice) if !offered.is_empty() => {
                tools.clone_from(offered);
                tool_choice = Some(if learnt.accepts(Feature::RequiredTool) {
                    *choice
                } else {
                    ToolChoice::Auto
                });
            }
            Wants::Json { schema: wanted, .. } if learnt.accepts(Feature::Schema) => {
                schema = Some(wanted.clone())
            }
            Wants::Json { schema, explained: false } => {
                let format = self
                    .prompt(Prompt::ReplyFormat, &TemplateContext::of("schema", &schema.schema))
                    .await?;
                entries.push(Entry::user(format, Priority::Essential));
            }
            _ => {}
        }

        let size = |tool: &ToolSpec| {
            estimate_tokens(&format!("{}{}{}", tool.name, tool.description, tool.parameters))
        };
        let fixed = tools.iter().map(size).sum();
        let sampling = ask.agent.sampling.over(&model.sampling);
        let cap = sampling.max_tokens.unwrap_or(DEFAULT_CAP);
        let (cap, trimmed) = learnt.window.map_or((cap, Trimmed::Nothing), |window| {
            fit(&mut entries, Room { window, cap, fixed, scale: learnt.scale() })
        });
        let estimate = fixed + entries.iter().map(Entry::tokens).sum::<u64>();
        let sampling = Sampling { max_tokens: Some(cap), ..sampling };
        let messages = assemble(entries, learnt.layout());
        let request =
            Request { model: model.name.clone(), messages, tools, tool_choice, schema, sampling };
        Ok(Fitted { request, estimate, trimmed })
    }

    fn report_trimming(&mut self, agent: &Agent, trimmed: Trimmed, window: u64) {
        let (name, cure) = (&agent.name, "load the model with a larger one");
        match trimmed {
            Trimmed::Nothing => {}
            Trimmed::SpentEntries | Trimmed::History => {
                self.warn(format!("{name}'s history was shortened to fit a window of {window} tokens; {cure}"));
            }
            Trimmed::UnreadResult => self.fall_short(format!(
                "a tool result was cut before {name} read it, to fit a window of {window} tokens; {cure}"
            )),
        }
    }

    fn account(&mut self, ask: &Ask<'_>, call: Usage) {
        self.budget.spend_call(ask.spending, call);
        let Usage { prompt_tokens, completion_tokens, ms, .. } = call;
        let (agent, purpose) = (ask.agent.name.clone(), ask.purpose);
        self.emit(Event::ModelCall { agent, purpose, prompt_tokens, completion_tokens, ms });
    }
}

fn uses(request: &Request, feature: Feature) -> bool {
    let roles = || request.messages.iter().map(|message| message.role);
    match feature {
        Feature::Tools => !request.tools.is_empty(),
        Feature::Schema => request.schema.is_some(),
        Feature::RequiredTool => request.tool_choice == Some(ToolChoice::Required),
        Feature::SystemMessage => roles().any(|role| role == Role::System),
        Feature::RepeatedRole => roles().zip(roles().skip(1)).any(|pair| match pair {
            (before, Role::User) => matches!(before, Role::User | Role::Tool),
            pair => pair == (Role::Assistant, Role::Assistant),
        }),
    }
}

fn without(feature: Feature) -> &'static str {
    match feature {
        Feature::Tools => "tools are not offered from now on",
        Feature::Schema => "schemas go in the prompt from now on",
        Feature::RequiredTool => "tools are asked for in words only from now on",
        Feature::RepeatedRole => "neighbouring messages of one role are merged from now on",
        Feature::SystemMessage => "instructions go in the first user message from now on",
    }
}
