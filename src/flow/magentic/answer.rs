//! The final answer, which every ending passes through.

use serde_json::Value;

use super::decide::Ending;
use super::facts::Facts;
use super::team::Team;
use crate::flow::Halt;
use crate::flow::checks::{Problem, Verdict, describe};
use crate::flow::turn::{Part, Turn};
use crate::host::{Event, Stop};
use crate::model::{Priority, ToolChoice};
use crate::text::values::quotes;
use crate::workflow::{FactRule, Prompt, TemplateContext};

impl Team<'_, '_> {
    pub async fn final_answer(&mut self, ending: Ending) -> Result<Value, Stop> {
        let (why, limit) = match ending {
            Ending::Satisfied => ("the manager is satisfied".to_owned(), None),
            Ending::FinishWhen => ("`finish_when` holds".to_owned(), None),
            Ending::Limit(limit) => (format!("the run reached {limit}"), Some(limit.to_string())),
        };
        self.run.emit(Event::Finishing { why: why.clone() });
        if limit.is_some() {
            self.run.fall_short(format!(
                "{why}, so the answer may be incomplete; raise it under `limits`"
            ));
        }
        self.admit_missing_facts();

        let name = &self.manager.name;
        match self.write_answer(limit).await {
            Ok(Verdict { answer, problems, .. }) => {
                if !problems.is_empty() {
                    self.run.fall_short(format!(
                        "{name}'s answer is still at fault: {}",
                        describe(&problems)
                    ));
                }
                Ok(if answer.is_null() { self.bare_facts() } else { answer })
            }
            Err(Halt::Limit(limit)) => {
                self.run.fall_short(format!("{limit} left {name} no room to write the answer"));
                Ok(self.bare_facts())
            }
            Err(Halt::Stop(stop)) => Err(stop),
        }
    }

    async fn write_answer(&mut self, limit: Option<String>) -> Result<Verdict, Halt> {
        self.publish();
        // A small model copies values best when all of them stand right before the question.
        self.history.shown_to_manager.restart(&mut self.history.manager);
        self.show_facts_to_manager().await?;
        let names = TemplateContext::of("limit", limit)
            .with("json", self.manager.output_schema.is_some())
            .with("quotes", self.facts.quotes());
        let question = self.run.prompt(Prompt::FinalAnswer, &names).await?;
        self.history.manager.push_question(question, Priority::Essential);

        let (facts, rules, task) = (&self.facts, &self.settings.facts, self.run.task.clone());
        let mut turn = Turn::new(self.manager, Part::Manager, &mut self.history.manager);
        let reply = turn.converse(self.run, ToolChoice::Auto).await?;
        turn.conclude(self.run, reply, &|answer| check_quotes(answer, &task, rules, facts)).await
    }

    fn admit_missing_facts(&mut self) {
        for (_, rule) in self.facts.lacking() {
            let failure =
                self.facts.last_failure(rule).map(|failure| format!(": {}", failure.result));
            self.run.fall_short(format!(
                "the required fact `{}` is missing{}",
                rule.name,
                failure.unwrap_or_default()
            ));
        }
        for gap in self
            .facts
            .gaps()
            .filter(|gap| self.facts.results().iter().any(|known| known.name == gap.name))
        {
            self.run.warn(format!(
                "the fact `{}` is missing for {}: {}",
                gap.name, gap.args, gap.result
            ));
        }
        for fact in self
            .facts
            .unasked()
            .filter(|fact| fact.args.as_object().is_some_and(|args| !args.is_empty()))
        {
            self.run.warn(format!("the fact `{}` is about {}, which the task does not name; check that this was meant", fact.name, fact.args));
        }
    }

    /// With no words from the manager, what the tools said is still worth printing.
    fn bare_facts(&self) -> Value {
        let lines: Vec<_> = self
            .facts
            .results()
            .iter()
            .map(|fact| format!("{}: {}", fact.name, fact.result))
            .collect();
        if lines.is_empty() || self.manager.output_schema.is_some() {
            Value::Null
        } else {
            lines.join("\n").into()
        }
    }
}

/// Every `quote` match in a fact must be in the answer. If the fact is missing, a match in the
/// answer is invented, unless the task or another fact has it.
fn check_quotes(answer: &str, task: &str, rules: &[FactRule], facts: &Facts<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (rule, quote) in rules.iter().filter_map(|rule| Some((rule, rule.quote.as_ref()?))) {
        let found: Vec<Problem> = if facts.has(rule) || !rule.required {
            let left_out = facts.quotes_of(rule).filter(|value| !quotes(answer, value));
            left_out.map(|value| Problem::Quote(value.to_owned())).collect()
        } else {
            let given =
                facts.results().iter().fold(task.to_owned(), |all, fact| all + "\n" + &fact.result);
            quote
                .find_iter(answer)
                .map(|found| found.as_str().to_owned())
                .take(20)
                .filter(|value| !quotes(&given, value))
                .map(Problem::Invented)
                .collect()
        };
        for problem in found {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    }
    problems
}
