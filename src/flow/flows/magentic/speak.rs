//! A participant's turn, and the relay of its reply to the others.

use super::history::{History, Member};
use super::manager::{results_text, tell_history};
use super::team::Team;
use crate::flow::Halt;
use crate::flow::checks::facts::Facts;
use crate::flow::checks::{Problem, Remedy, Verdict, describe};
use crate::flow::context::{Thread, rules};
use crate::flow::run::{Renderer, Run};
use crate::flow::turn::{self, InTeam, Turn, TurnEnd, TurnRole, remote_turn};
use crate::host::{Event, Stop};
use crate::model::{Entry, Layout, Priority, assemble};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::text::denial::denies;
use crate::text::json::text_of;
use crate::workflow::{Agent, FactRule, Grounding, Prompt, RemoteAgent, Speaker};

/// Whose instruction a participant follows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sender {
    Manager,
    /// runner sends it for a fact, and wants nothing else of it.
    Runner,
}

pub(super) async fn speak<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    speaker: &str,
    instruction: &str,
    sender: Sender,
) -> Result<(), Halt> {
    let scope = &team.scope();
    let speaker = scope.speaker(speaker);
    let name = speaker.name();
    run.effects.emit(Event::Turn { agent: name.into(), instruction: instruction.into() });
    let mut member = team.history.members.remove(name).unwrap_or_default();
    brief(&mut run.renderer(scope), &team.history, &team.facts, name, &mut member, instruction)
        .await?;

    let earlier = team.uses.len();
    let text = match speaker {
        Speaker::Local(agent) => hear(run, team, agent, &mut member.thread, sender).await?,
        Speaker::Remote(agent) => hear_remote(run, team, agent, &mut member).await?,
    };
    let scope = &team.scope();
    let mut renderer = run.renderer(scope);
    let mut relay = Vec::new();
    if team.is_checked()
        || speaker.local().is_some_and(|agent| agent.grounding >= Some(Grounding::Check))
    {
        relay.push(results_text(&mut renderer, &team.uses[earlier..]).await?);
    }
    if let Some(text) = &text {
        relay.push(
            renderer
                .prompt(Prompt::Relay, &TemplateContext::of("speaker", name).with("text", text))
                .await?,
        );
    }
    relay.retain(|part| !part.is_empty());
    if !relay.is_empty() {
        team.history.relay(relay.join("\n"));
    }
    team.history.end_turn(
        name,
        member,
        instruction,
        &text.unwrap_or_default(),
        &team.uses[earlier..],
    );
    Ok(())
}

/// The task, what others said since the speaker's last turn, the facts and the instruction.
async fn brief(
    renderer: &mut Renderer<'_, '_>,
    history: &History<'_>,
    facts: &Facts<'_>,
    speaker: &str,
    member: &mut Member,
    instruction: &str,
) -> Result<(), Stop> {
    let Member { thread, shown, heard, .. } = member;
    let names = TemplateContext::of("speaker", speaker).with("instruction", instruction);
    if thread.entries().is_empty() {
        tell_history(renderer, thread).await?;
        thread.push(Entry::user(
            renderer.prompt(Prompt::Briefing, &names).await?,
            Priority::Essential,
        ));
    }
    let unheard = &history.relays[*heard..];
    for (index, relay) in unheard.iter().enumerate() {
        let priority = if index + 1 == unheard.len() { Priority::Context } else { Priority::Old };
        thread.push_fading(Entry::user(relay, priority), Priority::Old);
    }
    shown.update(renderer, facts, thread, Some(speaker)).await?;
    thread.push_question(renderer.prompt(Prompt::Instruction, &names).await?, Priority::Old);
    Ok(())
}

/// Gives what the others are to be told.
async fn hear<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    agent: &'a Agent,
    thread: &mut Thread,
    sender: Sender,
) -> Result<Option<String>, Halt> {
    let scope = &team.scope();
    let is_owed = |rule: &&FactRule| rule.owners.contains(&agent.name) && team.facts.is_ready(rule);
    let needs_words = agent.output_schema.is_some()
        || !agent.facts.is_empty()
        || rules::has_rules_after_turns(scope, agent);
    let in_team = InTeam {
        owed: team.facts.sought().filter(is_owed).collect(),
        wants_reply: sender == Sender::Manager || needs_words,
        facts: &mut team.facts,
        grounding: team.manager.grounding,
        lenders: Vec::new(),
    };
    let mut turn = Turn::new(agent, TurnRole::Participant, scope, thread).in_team(in_team);
    let ended = turn::take_turn(run, &mut turn).await;
    let uses = turn.uses;
    let found = uses.last().filter(|used| used.has_result() && team.is_checked()).cloned();
    team.uses.extend(uses);

    let text = match ended? {
        // A small manager would believe "there is no such order" over the order itself.
        (TurnEnd::Accept, verdict)
            if denies(&verdict.text)
                && agent.output_schema.is_none()
                && found.is_some_and(|used| !verdict.draws_on(&used)) =>
        {
            let what = format!("only {}'s result is passed on", agent.name);
            run.effects.overrule(what, "its reply is a denial that makes no use of it");
            None
        }
        (TurnEnd::Accept | TurnEnd::Decline, verdict) => accept(run, agent, verdict),
        // The others are shown its fact as it is.
        (TurnEnd::WithoutReply, _) => None,
        (TurnEnd::Ungrounded, _) => {
            run.effects.overrule(
                format!("{}'s reply is thrown away", agent.name),
                "no tool result stands behind it",
            );
            thread.discard_reply();
            None
        }
    };
    thread.settle();
    Ok(text)
}

fn accept(run: &mut Run<'_>, agent: &Agent, verdict: Verdict) -> Option<String> {
    let Verdict { answer, mut text, mut problems, .. } = verdict;
    // The manager can send for what is missing, so that is no shortfall yet.
    let ungrounded: Vec<_> = problems
        .extract_if(.., |problem| matches!(problem.remedy(), Remedy::Call | Remedy::CallThenReword))
        .collect();
    if !ungrounded.is_empty() {
        run.effects
            .overrule(format!("{}'s reply is not passed on", agent.name), describe(&ungrounded));
        problems.retain(|problem| !problem.remedy().rewords());
    }
    let message = turn::complaint(agent, TurnEnd::Accept, &problems);
    match problems[..] {
        [] => {}
        // What was written can still help; only the final answer must be whole.
        [Problem::CutShort] => {
            run.warn(message);
            text.push_str(" […]");
        }
        _ => run.fall_short(message),
    }
    let is_baseless =
        !ungrounded.is_empty() || problems.iter().any(|problem| !problem.remedy().rewords());
    (!answer.is_null() && !is_baseless).then_some(text)
}

/// Not every remote agent remembers its last turn, so each brings the task and the facts.
async fn hear_remote<'a>(
    run: &mut Run<'a>,
    team: &Team<'a>,
    agent: &RemoteAgent,
    member: &mut Member,
) -> Result<Option<String>, Halt> {
    let (scope, Member { thread, shown, .. }) = (&team.scope(), member);
    let input = assemble(thread.entries().to_vec(), Layout::default()).pop();
    shown.restart(thread);
    thread.truncate(0);
    let input = input.map(|message| message.text().into_owned()).unwrap_or_default();
    let turn = remote_turn(run, scope, agent, TurnRole::Participant, thread, input).await?;
    let text = cut_middle(&text_of(&turn.answer), team.limits().max_tool_output);
    let Some(why) = turn.failure else { return Ok(Some(text)) };
    let names = TemplateContext::of("speaker", &agent.name).with("problem", why).with("text", text);
    Ok(Some(run.renderer(scope).prompt(Prompt::FailedTurn, &names).await?))
}
