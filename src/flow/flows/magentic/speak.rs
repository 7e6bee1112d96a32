//! A participant's turn, and the relay of its reply to the others.

use super::history::{History, Member};
use super::manager::{results_text, tell_history};
use super::team::Team;
use crate::flow::Halt;
use crate::flow::checks::facts::Facts;
use crate::flow::checks::{Problem, Verdict, describe};
use crate::flow::run::{Renderer, Run};
use crate::flow::turn::{self, Fetched, InTeam, Thread, Turn, TurnRole, remote_turn};
use crate::host::{Event, Stop};
use crate::model::{Entry, Layout, Priority, ToolChoice, assemble};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::text::json::text_of;
use crate::workflow::{Agent, FactRule, Grounding, Prompt, RemoteAgent, Speaker};

/// Whose instruction a participant follows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sender {
    Manager,
    /// runner sends it for a fact, and wants nothing else of it.
    Runner,
}

enum Heard {
    Reply(Verdict),
    /// It fetched a fact, which the others are shown as it is.
    OnlyFact,
    /// No tool result stands behind what it said.
    Baseless,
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
    let owed: Vec<_> =
        team.facts.sought().filter(|rule| rule.owners.contains(&agent.name)).collect();
    let needs_words = agent.output_schema.is_some()
        || !agent.facts.is_empty()
        || turn::has_rules_after_turns(scope, agent);
    let reports = sender == Sender::Manager || needs_words;
    let in_team = InTeam {
        facts: &mut team.facts,
        habits: &mut team.habits,
        grounding: team.manager.grounding,
        lenders: Vec::new(),
    };
    let mut turn = Turn::new(agent, TurnRole::Participant, scope, thread).in_team(in_team);
    let heard = take_turn(run, &mut turn, &owed, reports).await;
    let uses = turn.uses;
    team.uses.extend(uses);

    let text = match heard? {
        Heard::Reply(verdict) => accept(run, agent, verdict),
        Heard::OnlyFact => None,
        Heard::Baseless => {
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

async fn take_turn<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    owed: &[&'a FactRule],
    reports: bool,
) -> Result<Heard, Halt> {
    let fetched = match owed {
        [] => Fetched::Replied(turn::converse(run, turn, ToolChoice::Auto).await?.into()),
        _ => turn::fetch(run, turn, owed, reports).await?,
    };
    let is_only_owner = |rule: &FactRule| rule.owners == [turn.agent.name.as_str()];
    let lacks_its_fact = owed.is_empty()
        && turn.team.as_ref().is_some_and(|team| team.facts.lacking().any(is_only_owner));
    let verdict = match fetched {
        Fetched::Replied(draft) if turn.substitutes == 0 && !lacks_its_fact => {
            turn::conclude(run, turn, Some(*draft)).await?
        }
        Fetched::Called => return Ok(Heard::OnlyFact),
        Fetched::Replied(_) | Fetched::Nothing => return Ok(Heard::Baseless),
    };
    Ok(if turn.substitutes == 0 { Heard::Reply(verdict) } else { Heard::Baseless })
}

fn accept(run: &mut Run<'_>, agent: &Agent, verdict: Verdict) -> Option<String> {
    let Verdict { answer, mut text, mut problems, .. } = verdict;
    // The manager can send for what is missing, so that is no shortfall yet.
    let ungrounded: Vec<_> = problems.extract_if(.., |problem| problem.needs_a_call()).collect();
    if !ungrounded.is_empty() {
        run.effects
            .overrule(format!("{}'s reply is not passed on", agent.name), describe(&ungrounded));
        problems.retain(|problem| !problem.is_curable());
    }
    let message = format!("{}'s reply is still at fault: {}", agent.name, describe(&problems));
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
        !ungrounded.is_empty() || problems.iter().any(|problem| !problem.is_curable());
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
