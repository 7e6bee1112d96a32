//! One call to one model: admitted by the budget, and sent again in a plainer form if the server
//! refuses it.

use super::request::{self, Fitted};
use super::window::{self, Overflow};
use super::{ModelCall, ReplyForm};
use crate::flow::Halt;
use crate::flow::run::{Effects, Limit, Run, Scope};
use crate::host::{Chat, ChatResult, Event, Stop, Usage};
use crate::model::{Entry, Feature, Reply, Request, Trimmed};
use crate::text::names;
use crate::workflow::{Model, ToolCalls};

const MAX_OVERFLOWS: u8 = 3;
const LARGER_WINDOW: &str = "load the model with a larger one";

pub(super) enum ModelAttempt {
    Replied(Box<Reply>),
    /// This model cannot take the call, for this reason.
    Failed(String),
    /// The server takes no tools, so the call has to be put another way.
    ToolsRefused,
}

/// With `has_fallback`, whatever keeps this model from answering in full is a failed attempt.
pub(super) async fn attempt<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    model: &Model,
    has_fallback: bool,
    call: &ModelCall<'_>,
) -> Result<ModelAttempt, Halt> {
    window::probe_window_if_unknown(run, model, call.entries.iter().map(Entry::tokens).sum())
        .await?;
    let mut overflows = 0;
    loop {
        let Fitted { mut request, estimate, trimmed } =
            request::build(run, scope, model, call).await?;
        let known = run.servers.of(model).clone();
        let prompt = known.scaled(estimate);
        if let Some(window) = window::certainly_overrun(&known, estimate) {
            let needs = request.too_long(prompt, Some(window));
            let why = format!("{}'s request {needs}", call.agent.name);
            let goes_on = has_fallback || scope.may_fail;
            return if goes_on {
                Ok(ModelAttempt::Failed(why))
            } else {
                Err(Stop::TooLong(why).into())
            };
        }
        if has_fallback && trimmed == Trimmed::UnreadResult {
            return Ok(ModelAttempt::Failed(
                "its window is too small for what it has to read".into(),
            ));
        }

        if trimmed >= Trimmed::History {
            run.readings.lose_portions(&call.agent.name, |text| was_trimmed(text, call, &request));
        }

        let allowance = run
            .effects
            .budget
            .grant(call.spending, prompt, request.sampling.max_tokens)
            .map_err(Halt::Limit)?;
        let cap = allowance.cap;
        request.sampling.max_tokens = cap;
        let may_fit = known.window.is_none_or(|window| overflows == 0 || prompt < window);
        let mut can_drop = droppable(model, call, &request);
        can_drop.retain(|feature| known.accepts(*feature));
        let schema = request.schema.clone();
        let chat = Chat {
            request,
            endpoint: model.endpoint.clone(),
            agent: call.agent.name.clone(),
            purpose: call.purpose,
            deadline: allowance.deadline,
            can_drop,
            can_shrink: overflows < MAX_OVERFLOWS && may_fit,
            may_fail: scope.may_fail,
            has_fallback,
            item: scope.item.clone(),
            sizes: (prompt, known.window),
        };
        let (result, ms) = run.effects.chat(chat).await?;
        let mut usage = Usage { model_calls: 1, prompt_tokens: prompt, completion_tokens: 0, ms };
        match result {
            ChatResult::Replied(reply) => {
                let loss = learn_from_reply(run, model, estimate, &reply).await?;
                report_trimming(run, &call.agent.name, trimmed, known.window.unwrap_or_default());
                if window::may_have_silenced(&known, prompt, &reply) {
                    run.warn(format!(
                        "`{}` replied with nothing to a long prompt, as some servers do when it is \
                         over the model's window; {LARGER_WINDOW}, and set `context_length`",
                        model.name
                    ));
                }
                usage.prompt_tokens = reply.tokens.prompt.unwrap_or(prompt);
                usage.completion_tokens =
                    reply.tokens.completion.unwrap_or_else(|| reply.written_tokens());
                account(&mut run.effects, call, usage);
                match loss {
                    Some(why) if has_fallback => return Ok(ModelAttempt::Failed(why)),
                    Some(why) => run.fall_short(why),
                    None => {}
                }
                return Ok(ModelAttempt::Replied(reply));
            }
            ChatResult::OutOfTime => {
                account(&mut run.effects, call, usage);
                return Err(Halt::Limit(Limit::Time));
            }
            ChatResult::CapTooHigh { highest, message } => {
                overflows += 1;
                run.servers.of(model).highest_cap = Some(highest);
                let what = format!("`max_tokens` is lowered to {highest} from now on");
                run.effects.overrule(what, format!("the server said: {message}"));
            }
            ChatResult::Overflow { window, prompt } => {
                overflows += 1;
                let cap = cap.unwrap_or_default();
                let overflow =
                    Overflow { estimate, cap, stated_window: window, stated_prompt: prompt };
                window::learn_from_overflow(run, model, overflow).await?;
            }
            ChatResult::Unsupported { feature, message } => {
                let feature = run.servers.of(model).learn_refusal(feature, schema.as_ref());
                run.effects.overrule(doing_without(feature), format!("the server said: {message}"));
                if feature == Feature::ReasoningBesideTools {
                    run.warn(format!(
                        "`{}` takes tools only with `reasoning_effort: none`, so it does not reason \
                         while it has tools; to keep its reasoning, set `tool_calls: schema`",
                        model.name
                    ));
                }
                if feature == Feature::Tools && matches!(call.form, ReplyForm::Tools(..)) {
                    return Ok(ModelAttempt::ToolsRefused);
                }
            }
            ChatResult::Failed(why) => return Ok(ModelAttempt::Failed(why)),
        }
    }
}

/// Whether `call` held all of `text`, and the request that was fitted from it does not.
fn was_trimmed(text: &str, call: &ModelCall<'_>, request: &Request) -> bool {
    call.entries.iter().any(|entry| entry.message.text().contains(text))
        && !request.messages.iter().any(|message| message.text().contains(text))
}

/// The features of `request` that the run could do without.
fn droppable(model: &Model, call: &ModelCall<'_>, request: &Request) -> Vec<Feature> {
    let mut features = vec![
        Feature::Schema,
        Feature::ThisSchema,
        Feature::RequiredTool,
        Feature::RepeatedRole,
        Feature::SystemMessage,
        Feature::RichParameters,
        Feature::ReasoningBesideTools,
        Feature::ForgottenReasoning,
        Feature::OpeningReply,
    ];
    if model.tool_calls == ToolCalls::Auto {
        features.push(Feature::Tools);
    }
    features.retain(|feature| request::uses(call, request, *feature));
    features
}

fn doing_without(feature: Feature) -> &'static str {
    match feature {
        Feature::Schema => "schemas go in the prompt from now on",
        Feature::ThisSchema => "this schema goes in the prompt from now on",
        Feature::Tools => "calls are asked for under a schema from now on",
        Feature::RequiredTool => "tools are asked for in words only from now on",
        Feature::RepeatedRole => "neighbouring messages of one role are merged from now on",
        Feature::SystemMessage => "instructions go in the first user message from now on",
        Feature::RichParameters => "tools' parameters are described more plainly from now on",
        Feature::ReasoningBesideTools => "tools go with `reasoning_effort: none` from now on",
        Feature::ForgottenReasoning => "the reasoning of earlier turns is sent back from now on",
        Feature::OpeningReply => "a shortened history starts with a user's message from now on",
    }
}

/// Gives the complaint, if the server did not read the whole prompt, or lacks the model.
async fn learn_from_reply(
    run: &mut Run<'_>,
    model: &Model,
    estimate: u64,
    reply: &Reply,
) -> Result<Option<String>, Stop> {
    run.servers.of(model).has_replied = true;
    let mut loss = None;
    if let Some(counted) = reply.tokens.prompt
        && window::was_cut(run, model, estimate, counted).await?
    {
        loss = Some(format!(
            "the server read only {counted} of about {estimate} tokens, so `{}` answered a prompt that \
             was cut to its window; {LARGER_WINDOW}, and set `context_length`",
            model.name
        ));
    }
    if let Some(other) = &reply.model
        && !model.endpoint.is_hosted()
    {
        let answered = names::letters(other);
        let aliases = &run.servers.of(model).served.aliases;
        let is_own = aliases.iter().chain([&model.name]).any(|name| {
            let own = names::letters(name);
            own.contains(&answered) || answered.contains(&own)
        });
        let swap = format!("the model `{other}` answered in place of `{}`", model.name);
        // A proxy may answer under another name. A server that lists its models leaves no doubt.
        if !is_own && run.servers.of(model).served.instead.is_empty() {
            run.warn(format!("{swap}; check `model`"));
        } else if !is_own {
            loss.get_or_insert(format!("{swap}; load that one, or set `model` to `{other}`"));
        }
    }
    Ok(loss)
}

fn report_trimming(run: &mut Run<'_>, agent: &str, trimmed: Trimmed, window: u64) {
    match trimmed {
        Trimmed::Nothing => {}
        Trimmed::SpentEntries | Trimmed::History => {
            run.warn(format!("{agent}'s history was shortened to fit a window of {window} tokens; {LARGER_WINDOW}"));
        }
        Trimmed::UnreadResult => run.fall_short(format!(
            "a tool result or a message was cut before {agent} read it, to fit a window of {window} tokens; {LARGER_WINDOW}"
        )),
    }
}

fn account(effects: &mut Effects<'_>, call: &ModelCall<'_>, usage: Usage) {
    effects.budget.spend_call(call.spending, usage);
    let Usage { prompt_tokens, completion_tokens, ms, .. } = usage;
    let (agent, purpose) = (call.agent.name.clone(), call.purpose);
    effects.emit(Event::ModelCall { agent, purpose, prompt_tokens, completion_tokens, ms });
}
