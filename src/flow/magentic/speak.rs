//! A participant's turn, and the relay of its reply to the others.

use super::facts::Shown;
use super::team::Team;
use crate::flow::Halt;
use crate::flow::checks::{Problem, Verdict, describe};
use crate::flow::thread::Thread;
use crate::flow::tools::ToolUse;
use crate::flow::turn::{Part, Turn};
use crate::host::{Event, Stop};
use crate::model::{Entry, Layout, Priority, ToolChoice, assemble};
use crate::text::json::text_of;
use crate::text::{cut_middle, names};
use crate::workflow::{Agent, Prompt, RemoteAgent, Speaker, TemplateContext};

#[derive(Default)]
pub(super) struct Member {
    thread: Thread,
    shown: Shown,
    /// How many of the shared replies it has heard.
    heard: usize,
    last_turn: Option<LastTurn>,
}

struct LastTurn {
    instruction: String,
    reply: String,
    /// The team's count of news when it ended.
    news: u64,
}

impl<'a> Team<'_, 'a> {
    pub async fn speak(&mut self, speaker: &str, instruction: &str) -> Result<(), Halt> {
        let speaker = self.run.speaker(speaker);
        let name = speaker.name();
        self.run.emit(Event::Turn { agent: name.into(), instruction: instruction.into() });
        let mut member = self.history.members.remove(name).unwrap_or_default();
        self.brief(name, &mut member, instruction).await?;
        let (text, uses) = match speaker {
            Speaker::Local(agent) => self.hear(agent, &mut member.thread).await?,
            Speaker::Remote(agent) => (self.hear_remote(agent, &mut member).await?, Vec::new()),
        };
        member.heard = self.history.replies.len();
        self.note_repeat(name, &mut member, instruction, &text, uses);
        self.history.members.insert(name, member);
        Ok(())
    }

    async fn hear(
        &mut self,
        agent: &'a Agent,
        thread: &mut Thread,
    ) -> Result<(String, Vec<ToolUse>), Halt> {
        let mut turn = Turn::new(agent, Part::Participant, thread);
        let verdict = self.take_turn(agent, &mut turn).await;
        let uses = turn.uses;
        self.publish();
        let text = match verdict? {
            Some(verdict) => self.accept(agent, verdict).await?,
            None => {
                thread.discard_reply();
                String::new()
            }
        };
        thread.settle();
        Ok((text, uses))
    }

    /// Not every remote agent remembers its last turn, so each brings the task and the facts.
    async fn hear_remote(
        &mut self,
        agent: &RemoteAgent,
        member: &mut Member,
    ) -> Result<String, Halt> {
        let Member { thread, shown, .. } = member;
        let input = assemble(thread.entries().to_vec(), Layout::default()).pop();
        shown.restart(thread);
        thread.truncate(0);
        let input = input.map(|message| message.text().into_owned()).unwrap_or_default();
        let turn = self.run.remote_turn(agent, Part::Participant, thread, input).await?;
        let mut text = cut_middle(&text_of(&turn.answer), self.run.workflow.limits.max_tool_output);
        if let Some(why) = turn.failure {
            let names =
                TemplateContext::of("speaker", &agent.name).with("problem", why).with("text", text);
            text = self.run.prompt(Prompt::FailedTurn, &names).await?;
        }
        self.relay(&agent.name, &text).await?;
        Ok(text)
    }

    /// The task, what others said since the speaker's last turn, the facts and the instruction.
    async fn brief(
        &mut self,
        speaker: &str,
        member: &mut Member,
        instruction: &str,
    ) -> Result<(), Stop> {
        let names = TemplateContext::of("speaker", speaker).with("instruction", instruction);
        if member.thread.entries().is_empty() {
            member.thread.push(Entry::user(
                self.run.prompt(Prompt::Briefing, &names).await?,
                Priority::Essential,
            ));
        }
        let unheard = &self.history.replies[member.heard..];
        for (index, relay) in unheard.iter().enumerate() {
            let priority =
                if index + 1 == unheard.len() { Priority::Context } else { Priority::Old };
            member.thread.push_fading(Entry::user(relay, priority), Priority::Old);
        }
        self.facts.show(self.run, &mut member.thread, &mut member.shown, Some(speaker)).await?;
        member
            .thread
            .push_question(self.run.prompt(Prompt::Instruction, &names).await?, Priority::Old);
        Ok(())
    }

    /// `None` if the reply was thrown away.
    async fn take_turn(
        &mut self,
        agent: &'a Agent,
        turn: &mut Turn<'a, '_>,
    ) -> Result<Option<Verdict>, Halt> {
        let owed: Vec<_> =
            self.facts.sought().filter(|(_, rule)| rule.owners.contains(&agent.name)).collect();
        let reply = if owed.is_empty() {
            let step = turn.converse(self.run, ToolChoice::Auto).await;
            let has_stand_in = self.facts.absorb(self.run, &turn.uses);
            let lacks_its_fact =
                self.facts.lacking().any(|(_, rule)| rule.owners == [agent.name.as_str()]);
            Some(step?).filter(|_| !has_stand_in && !lacks_its_fact)
        } else {
            self.fetch(agent, turn, &owed).await?
        };
        let Some(reply) = reply else {
            self.run.overrule(
                format!("{}'s reply is thrown away", agent.name),
                "no tool result stands behind it",
            );
            return Ok(None);
        };
        let absorbed = turn.uses.len();
        let verdict = turn.conclude(self.run, reply, &|_| Vec::new()).await;
        let has_stand_in = self.facts.absorb(self.run, &turn.uses[absorbed..]);
        Ok(Some(verdict?).filter(|_| !has_stand_in))
    }

    async fn accept(&mut self, agent: &'a Agent, verdict: Verdict) -> Result<String, Stop> {
        let Verdict { answer, mut text, problems } = verdict;
        let message = format!("{}'s reply is still at fault: {}", agent.name, describe(&problems));
        match problems[..] {
            [] => {}
            // What was written can still help; only the final answer must be whole.
            [Problem::CutShort] => {
                self.run.warn(message);
                text.push_str(" […]");
            }
            _ => self.run.fall_short(message),
        }
        if answer.is_null() {
            return Ok(String::new());
        }

        self.relay(&agent.name, &text).await?;
        Ok(text)
    }

    /// Puts a reply into the shared history, once.
    async fn relay(&mut self, speaker: &str, text: &str) -> Result<(), Stop> {
        let names = TemplateContext::of("speaker", speaker).with("text", text);
        let relay = self.run.prompt(Prompt::Relay, &names).await?;
        let history = &mut self.history;
        let position = history.manager.push(Entry::user(&relay, Priority::Context));
        if let Some(older) = history.newest_reply.replace(position) {
            history.manager.set_priority(older, Priority::Old);
        }
        history.replies.push(relay);
        Ok(())
    }

    /// A turn is a repeat if no tool told anything new, and either the reply is the same, or the
    /// instruction is and nobody has added anything since.
    fn note_repeat(
        &mut self,
        speaker: &'a str,
        member: &mut Member,
        instruction: &str,
        reply: &str,
        uses: Vec<ToolUse>,
    ) {
        let history = &mut self.history;
        let known = history.tool_uses.len();
        for used in uses.into_iter().filter(|used| used.result.is_ok()) {
            if !history.tool_uses.contains(&used) {
                history.tool_uses.push(used);
            }
        }
        let (instruction, reply) = (names::fold(instruction), names::fold(reply));
        let is_repeat = history.tool_uses.len() == known
            && member.last_turn.as_ref().is_some_and(|last| {
                last.reply == reply
                    || (last.instruction == instruction && last.news == history.news)
            });
        history.news += u64::from(!is_repeat);
        history.repeated = is_repeat.then_some(speaker);
        member.last_turn = Some(LastTurn { instruction, reply, news: history.news });
    }
}
