//! The `loop` flow, over one agent's turns or over steps.

use serde_json::Value;

use super::Halt;
use super::budget::Spending;
use super::run::Run;
use super::thread::Thread;
use crate::host::{Event, Stop};
use crate::workflow::{Loop, LoopBody, Prompt, Template, TemplateContext};

impl<'a> Run<'a> {
    pub async fn repeat(&mut self, settings: &'a Loop) -> Result<Value, Halt> {
        let outer = self.names.clone();
        let answer = self.iterate(settings).await;
        self.names.restore(&outer, &["iteration"]);
        answer
    }

    /// Gives the last answer that there was, however the loop ends.
    async fn iterate(&mut self, settings: &'a Loop) -> Result<Value, Halt> {
        let of = settings.max_iterations.unwrap_or(self.workflow.limits.max_iterations);
        let (mut thread, mut best) = (Thread::default(), Value::Null);
        for iteration in 1..=of {
            if self
                .within_limits(self.budget.admit(Spending::Answer, 0).map_err(Halt::Limit))?
                .is_none()
            {
                return Ok(best);
            }
            self.names.set("iteration", iteration);
            self.emit(Event::Iteration { iteration, of });
            let answer = match &settings.body {
                LoopBody::Steps(steps) => self.sequence(steps).await,
                LoopBody::Turns { agent, prompt } => {
                    let input = if iteration == 1 {
                        self.task.to_string()
                    } else {
                        self.next_input(prompt.as_ref(), &best).await?
                    };
                    self.take_turn(self.speaker(agent), &mut thread, input).await
                }
            };
            let Some(answer) = self.within_limits(answer)? else { return Ok(best) };
            let names = TemplateContext::of("answer", &answer);
            if !answer.is_null() {
                best = answer;
            }
            if let Some(until) = &settings.until
                && self
                    .value_after_answers(until, &names)
                    .await?
                    .is_some_and(|value| Template::is_true(&value))
            {
                return Ok(best);
            }
        }
        // A loop with a count and no condition was meant to run that many times.
        if settings.until.is_some() || settings.max_iterations.is_none() {
            self.fall_short(format!("the loop reached max_iterations ({of}) before `until` held"));
        }
        Ok(best)
    }

    async fn next_input(
        &mut self,
        prompt: Option<&Template>,
        answer: &Value,
    ) -> Result<String, Stop> {
        let names = TemplateContext::of("answer", answer);
        let own = match prompt {
            Some(prompt) => self.value_after_answers(prompt, &names).await?,
            None => None,
        };
        match own
            .map(|text| crate::text::json::text_of(&text))
            .filter(|text| !text.trim().is_empty())
        {
            Some(text) => Ok(text.trim_end().to_owned()),
            None => self.prompt(Prompt::NextTurn, &names).await,
        }
    }
}
