//! The fact sheet, the plan, and its review.

use super::ledger;
use super::team::Team;
use crate::flow::Halt;
use crate::flow::checks::Problem;
use crate::flow::model::Wants;
use crate::host::{Event, Purpose, Question, approves};
use crate::model::{Entry, Priority};
use crate::workflow::{Prompt, TemplateContext};

impl Team<'_, '_> {
    pub async fn plan(&mut self) -> Result<(), Halt> {
        self.write_fact_sheet(Prompt::FactSheet).await?;
        self.write_plan(Prompt::Plan, None).await
    }

    pub async fn replan(&mut self) -> Result<(), Halt> {
        self.count.resets += 1;
        self.count.stalls = 0;
        self.run.emit(Event::Replan {
            reset: self.count.resets,
            of: self.run.workflow.limits.max_resets,
        });
        self.publish();
        self.write_fact_sheet(Prompt::UpdateFactSheet).await?;
        self.write_plan(Prompt::UpdatePlan, None).await
    }

    pub async fn review_plan(&mut self) -> Result<(), Halt> {
        if !self.settings.plan_review {
            return Ok(());
        }
        let automatically = self.settings.auto_approve;
        while let Some(feedback) = if automatically { None } else { self.ask_for_review().await? } {
            self.write_plan(Prompt::UpdatePlan, Some(&feedback)).await?;
        }
        self.run.emit(Event::PlanApproved { automatically });
        Ok(())
    }

    async fn ask_for_review(&mut self) -> Result<Option<String>, Halt> {
        let mut text = self.plan.clone().unwrap_or_default();
        if let Some(ledger) = &self.ledger {
            text =
                format!("{text}\n\nThe last ledger before the stall:\n{}", ledger::summary(ledger));
        }
        let answer = self.run.ask(&self.manager.name, Question::Plan { text }).await?;
        Ok(Some(answer).filter(|answer| !answer.trim().is_empty() && !approves(answer)))
    }

    async fn write_fact_sheet(&mut self, prompt: Prompt) -> Result<(), Halt> {
        self.show_facts_to_manager().await?;
        let question = self.run.prompt(prompt, &TemplateContext::default()).await?;
        let text = self.write(Purpose::FactSheet, question).await?;
        self.run.emit(Event::FactSheet { text: text.clone() });
        self.fact_sheet = Some(text);
        self.publish();
        Ok(())
    }

    async fn write_plan(&mut self, prompt: Prompt, feedback: Option<&str>) -> Result<(), Halt> {
        let question = self.run.prompt(prompt, &TemplateContext::of("feedback", feedback)).await?;
        let text = self.write(Purpose::Plan, question).await?;
        self.run.emit(Event::Plan { text: text.clone() });
        self.plan = Some(text);
        self.publish();
        Ok(())
    }

    /// The team can work without a fact sheet or a plan, so a poor one is only a warning.
    async fn write(&mut self, purpose: Purpose, question: String) -> Result<String, Halt> {
        let start = self.history.manager.entries().len();
        self.history.manager.push_question(question, Priority::Context);
        let text = self.reply_in_words(purpose).await;
        match &text {
            Ok(text) if !text.is_empty() => {
                _ = self.history.manager.push(Entry::assistant(text, Priority::Context))
            }
            _ => self.history.manager.truncate(start),
        }
        self.history.manager.settle();
        text
    }

    async fn reply_in_words(&mut self, purpose: Purpose) -> Result<String, Halt> {
        let mut reply = self.consult(purpose, &[], Wants::Words).await?;
        if reply.text.is_empty() {
            let repair = self.run.repair_prompt(self.manager, &[Problem::Empty]).await?;
            reply = self
                .consult(purpose, &[Entry::user(repair, Priority::Essential)], Wants::Words)
                .await?;
        }
        if reply.text.is_empty() || reply.cut_short {
            let problem = if reply.cut_short { Problem::CutShort } else { Problem::Empty };
            self.run.warn(format!(
                "going on with {}'s {}, although {problem}",
                self.manager.name,
                purpose.words()
            ));
        }
        Ok(reply.text)
    }
}
