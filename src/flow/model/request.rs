//! From a call to the request that its server accepts, and that fits its window.

use serde_json::json;

use super::{ModelCall, ReplyForm};
use crate::flow::run::{Renderer, Run, Scope};
use crate::host::Stop;
use crate::model::{
    Entry, Feature, Priority, Request, Role, Room, Sampling, ToolChoice, ToolSpec, Trimmed,
    assemble, fit, opening_reply,
};
use crate::template::TemplateContext;
use crate::workflow::{Model, Prompt};

/// A model that reasons in circles must end somewhere.
const DEFAULT_CAP: u64 = 2000;
const NO_EFFORT: &str = "none";

pub(super) struct Fitted {
    pub request: Request,
    /// The prompt's tokens, before the server's scale.
    pub estimate: u64,
    pub trimmed: Trimmed,
}

pub(super) async fn build<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    model: &Model,
    call: &ModelCall<'_>,
) -> Result<Fitted, Stop> {
    let known = run.servers.of(model).clone();
    let mut entries = with_pictures(scope, model, call)?;
    if !known.accepts(Feature::Tools) {
        entries = with_calls_as_text(&mut run.renderer(scope), entries).await?;
    }
    if !known.accepts(Feature::ForgottenReasoning) {
        for Entry { message, past_reasoning, .. } in &mut entries {
            message.reasoning = message.reasoning.take().or(past_reasoning.take());
        }
    }
    let (mut tools, mut tool_choice, mut enforced) = (Vec::new(), None, None);
    match &call.form {
        ReplyForm::Words => {}
        ReplyForm::Tools(offered, choice) => {
            let form = if known.accepts(Feature::RichParameters) {
                ToolSpec::clone
            } else {
                ToolSpec::plain
            };
            tools = offered.iter().map(form).collect();
            tool_choice =
                Some(if known.accepts(Feature::RequiredTool) { *choice } else { ToolChoice::Auto });
        }
        ReplyForm::Json(schema) | ReplyForm::DescribedJson(schema) => {
            enforced = known.enforces(schema).then(|| schema.clone());
        }
    }
    // A server that enforces a schema does not show it to the model.
    if let ReplyForm::Json(schema) = &call.form {
        let names = TemplateContext::of("schema", &schema.schema);
        let format = run.renderer(scope).prompt(Prompt::ReplyFormat, &names).await?;
        entries.push(Entry::user(format, Priority::Essential));
    }

    let fixed = tools.iter().map(ToolSpec::tokens).sum();
    let mut sampling = call.agent.sampling.over(&model.sampling);
    if !tools.is_empty() && !known.accepts(Feature::ReasoningBesideTools) {
        sampling.reasoning_effort = Some(NO_EFFORT.into());
    }
    let cap = sampling.max_tokens.unwrap_or(DEFAULT_CAP).min(known.highest_cap.unwrap_or(u64::MAX));
    let (cap, trimmed) = match known.window {
        Some(window) => fit(&mut entries, Room { window, cap, fixed, scale: known.scale() }),
        None => (cap, Trimmed::Nothing),
    };
    let estimate = fixed + entries.iter().map(Entry::tokens).sum::<u64>();
    let request = Request {
        model: model.name.clone(),
        messages: assemble(entries, known.layout()),
        tools,
        tool_choice,
        schema: enforced,
        sampling: Sampling { max_tokens: Some(cap), ..sampling },
    };
    Ok(Fitted { request, estimate, trimmed })
}

/// The task's pictures open the conversation, where a server's cache keeps them.
fn with_pictures(
    scope: &Scope<'_>,
    model: &Model,
    call: &ModelCall<'_>,
) -> Result<Vec<Entry>, Stop> {
    let mut entries = call.entries.clone();
    if scope.pictures.is_empty() {
        return Ok(entries);
    } else if model.vision == Some(false) {
        return Err(Stop::Invalid(format!(
            "{}'s task has a picture, and its model `{}` has `vision: false`; give it a model that \
             sees, or give its step `attach: []`",
            call.agent.name, model.entry
        )));
    }
    let start = entries.iter().take_while(|entry| entry.message.role == Role::System).count();
    entries.insert(start, Entry::pictures(scope.pictures.clone(), Priority::Essential));
    Ok(entries)
}

/// A chat template without tools drops or refuses calls and results, so they become plain messages.
async fn with_calls_as_text(
    renderer: &mut Renderer<'_, '_>,
    entries: Vec<Entry>,
) -> Result<Vec<Entry>, Stop> {
    let (mut plain, mut calls) = (Vec::new(), Vec::new());
    for entry in entries {
        let message = &entry.message;
        if message.role == Role::Tool {
            let call = calls.iter().find(|(id, _)| Some(id) == message.tool_call_id.as_ref());
            let names = TemplateContext::of("tool", call.map(|(_, name)| name))
                .with("result", message.text())
                .with("args", ())
                .with("failed", false);
            plain.push(Entry::user(
                renderer.prompt(Prompt::ToolResult, &names).await?,
                entry.priority,
            ));
        } else if message.tool_calls.is_empty() {
            plain.push(entry);
        } else {
            calls = message
                .tool_calls
                .iter()
                .map(|call| (call.id.clone(), call.name.clone()))
                .collect();
            let written = message
                .tool_calls
                .iter()
                .map(|call| json!({"tool": call.name, "arguments": call.arguments}).to_string());
            plain.push(Entry::assistant(written.collect::<Vec<_>>().join("\n"), entry.priority));
        }
    }
    Ok(plain)
}

/// Whether `request`, which was built for `call`, would look any different without `feature`.
pub(super) fn uses(call: &ModelCall<'_>, request: &Request, feature: Feature) -> bool {
    let roles = || request.messages.iter().map(|message| message.role);
    match feature {
        Feature::Schema | Feature::ThisSchema => request.schema.is_some(),
        Feature::Tools => !request.tools.is_empty() || roles().any(|role| role == Role::Tool),
        Feature::RequiredTool => request.tool_choice == Some(ToolChoice::Required),
        Feature::SystemMessage => roles().any(|role| role == Role::System),
        Feature::RichParameters => {
            request.tools.iter().any(|tool| tool.takes_arguments() && tool.plain() != *tool)
        }
        Feature::ReasoningBesideTools => {
            !request.tools.is_empty()
                && request.sampling.reasoning_effort.as_deref() != Some(NO_EFFORT)
        }
        Feature::ForgottenReasoning => {
            call.entries.iter().any(|entry| entry.past_reasoning.is_some())
        }
        Feature::OpeningReply => opening_reply(&request.messages).is_some(),
        Feature::RepeatedRole => roles().zip(roles().skip(1)).any(|pair| match pair {
            (before, Role::User) => matches!(before, Role::User | Role::Tool),
            pair => pair == (Role::Assistant, Role::Assistant),
        }),
    }
}
