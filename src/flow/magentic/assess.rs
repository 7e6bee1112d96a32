//! Getting a usable progress ledger from the manager.

use serde_json::Value;

use super::decide::{Decision, Next, Situation, Stall, decide, decide_without_ledger};
use super::ledger;
use super::team::Team;
use crate::flow::Halt;
use crate::flow::checks::Problem;
use crate::flow::model::Wants;
use crate::host::{Event, Ledger, Purpose, Stop};
use crate::model::{Entry, Feature, Priority, Reply, ReplySchema};
use crate::text::json::text_of;
use crate::workflow::{LEDGER_FIELDS, Prompt, TemplateContext};

/// The fact sheet, the plan, a ledger and a turn, then the answer.
const CALLS_TO_USE_A_REPLAN: u64 = 5;

impl<'a> Team<'_, 'a> {
    pub async fn assess_progress(&mut self) -> Result<Next, Halt> {
        self.show_facts_to_manager().await?;
        let explanation = self.history.explanation;
        let fields = ledger::field_list(&self.settings.ledger_schema);
        let names = TemplateContext::of("fields", fields).with("first", explanation.is_none());
        let question = self.run.prompt(Prompt::ProgressLedger, &names).await?;

        // The explanation is needed by ledger calls only; for any other it is the first to go.
        let thread = &mut self.history.manager;
        let start = thread.entries().len();
        thread.set_priority(explanation.unwrap_or(start), Priority::Context);
        thread.push_question(question, Priority::Spent);
        let usable = self.usable_ledger().await;
        let thread = &mut self.history.manager;
        thread.set_priority(explanation.unwrap_or(start), Priority::Spent);
        match &usable {
            Ok(Some((ledger, _))) => {
                thread.push(Entry::assistant(ledger::answers(ledger), Priority::Spent));
                self.history.explanation.get_or_insert(start);
            }
            _ => thread.truncate(start),
        }
        thread.settle();

        let decision = match usable? {
            Some((ledger, decision)) => {
                self.announce(&ledger);
                self.ledger = Some(ledger);
                decision
            }
            None => decide_without_ledger(&self.situation(false)),
        };
        self.count_stall(decision.stall);
        Ok(decision.next)
    }

    /// Asks; then again with the error; then without the schema, and keeps to that if it works.
    async fn usable_ledger(&mut self) -> Result<Option<(Ledger, Decision)>, Halt> {
        let mut passing = Vec::new();
        for attempt in 0..3 {
            let schema_is_on = !self.schema_garbles
                && self.run.learnt(&self.manager.models[0]).accepts(Feature::Schema);
            let wants = match (attempt, schema_is_on) {
                (2, false) => break,
                (0 | 1, true) => {
                    let (name, schema) =
                        ("magentic_progress_ledger".into(), self.settings.ledger_schema.clone());
                    Wants::Json { schema: ReplySchema { name, schema }, explained: true }
                }
                _ => Wants::Words,
            };
            let reply = self.consult(Purpose::Ledger, &passing, wants).await?;
            let read = self.read_ledger(&reply).await?;
            self.trace(&passing, &reply, read.as_ref().ok().map(|(ledger, _)| ledger));
            match read {
                Ok(usable) => {
                    if attempt == 2 {
                        self.schema_garbles = true;
                        self.run.overrule(
                            "ledgers are asked for without the schema from now on",
                            "only that gave a readable one",
                        );
                    }
                    return Ok(Some(usable));
                }
                Err(why) if attempt < 2 => {
                    let repair =
                        self.run.repair_prompt(self.manager, &[Problem::Ledger(why)]).await?;
                    passing = vec![Entry::user(repair, Priority::Essential)];
                }
                Err(_) => {}
            }
        }
        Ok(None)
    }

    async fn read_ledger(
        &mut self,
        reply: &Reply,
    ) -> Result<Result<(Ledger, Decision), String>, Stop> {
        let settings = self.settings;
        let team: Vec<&str> = settings.participants.iter().map(String::as_str).collect();
        let found = ledger::read(reply.json_text(), &settings.ledger_schema, &team);
        let is_found = found.is_some();
        let ledger = found.unwrap_or_else(|| Ledger {
            fields: ledger::blank(&settings.ledger_schema),
            ..Ledger::default()
        });

        let mut finish_when = false;
        if let Some(condition) =
            settings.finish_when.as_ref().filter(|_| ledger.satisfied != Some(true))
        {
            let schemas = settings.ledger_schema["properties"].as_object().into_iter().flatten();
            let mut added = schemas.filter(|(name, _)| !LEDGER_FIELDS.contains(&name.as_str()));
            let lacking = added.find(|(name, schema)| {
                condition.reads(&format!("ledger.{name}"))
                    && !ledger::is_usable(&ledger.fields[name], schema)
            });
            if let Some((name, _)) = lacking {
                return Ok(Err(format!(
                    "the ledger's `{name}` is missing, or does not fit its schema"
                )));
            }
            finish_when =
                self.run.holds(condition, &TemplateContext::of("ledger", &ledger.fields)).await?;
        }
        Ok(match decide(&ledger, &self.situation(finish_when)) {
            Ok(decision) => Ok((ledger, decision)),
            Err(_) if reply.cut_short => {
                Err("the ledger was cut off; the reasons must be shorter".into())
            }
            Err(_) if !is_found => Err("no ledger was found in the reply".into()),
            Err("next_speaker") => {
                Err(format!("`next_speaker` must be one of {}", team.join(", ")))
            }
            Err("instruction_or_question") => {
                Err("`instruction_or_question` must be a sentence".into())
            }
            Err(field) => Err(format!("`{field}` must be true or false")),
        })
    }

    fn situation(&self, finish_when: bool) -> Situation<'a> {
        let limits = &self.run.workflow.limits;
        Situation {
            missing: self
                .facts
                .sought()
                .map(|(position, rule)| (position, &rule.owners[..]))
                .collect(),
            finish_when,
            repeated: self.history.repeated.is_some(),
            rounds_left: limits.max_rounds - self.count.round + 1,
            stalls_left: limits.max_stalls.saturating_sub(self.count.stalls),
            resets_left: limits.max_resets - self.count.resets,
            can_afford_replan: self.run.budget.affords(CALLS_TO_USE_A_REPLAN),
        }
    }

    fn announce(&self, ledger: &Ledger) {
        self.run.emit(Event::Ledger(ledger.clone()));
        let written = text_of(&ledger.fields["next_speaker"]["answer"]);
        if let Some(speaker) = ledger.speaker.as_ref().filter(|speaker| **speaker != written) {
            self.run.overrule(
                format!("the speaker is {speaker}"),
                format!("the manager wrote `{written}`"),
            );
        }
    }

    fn count_stall(&mut self, stall: Option<Stall>) {
        let repeated = self.history.repeated.take().unwrap_or_default();
        self.count.stalls = if stall.is_some() {
            self.count.stalls + 1
        } else {
            self.count.stalls.saturating_sub(1)
        };
        self.publish();
        let why = match stall {
            None => return,
            Some(Stall::InLoop) => "the team is in a loop".into(),
            Some(Stall::NoProgress) => "no progress is being made".into(),
            Some(Stall::Unreadable) => "the manager wrote no readable ledger".into(),
            Some(Stall::Repeated) => {
                let why = format!("{repeated}'s turn was a repeat, and nothing new came");
                self.run.overrule("the round counts as a stall", &why);
                why
            }
        };
        self.run.emit(Event::Stall {
            stalls: self.count.stalls,
            of: self.run.workflow.limits.max_stalls,
            why,
        });
    }

    fn trace(&self, passing: &[Entry], reply: &Reply, ledger: Option<&Ledger>) {
        if self.settings.trace_ledger {
            let entries = self.history.manager.entries();
            let since_last_reply =
                entries.rsplit(|entry| entry.message.role == crate::model::Role::Assistant).next();
            let asked = since_last_reply.unwrap_or_default().iter().chain(passing);
            let request = asked.map(|entry| entry.message.text()).collect::<Vec<_>>().join("\n\n");
            let parsed = ledger.map_or(Value::Null, |ledger| ledger.fields.clone());
            self.run.emit(Event::LedgerTrace {
                request,
                reply: reply.json_text().to_owned(),
                parsed,
            });
        }
    }
}
