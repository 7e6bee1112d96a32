//! An agent's models in their order. The next one takes over when the present one fails.

use super::ModelCall;
use super::call::{ModelAttempt, attempt};
use crate::flow::Halt;
use crate::flow::run::{Effects, Run, Scope};
use crate::host::Stop;
use crate::model::Reply;
use crate::workflow::{Agent, Model};

#[derive(Clone)]
pub(in crate::flow) struct Lineup<'a> {
    agent: &'a Agent,
    /// Why each model before the present one gave way.
    failures: Vec<String>,
    is_last: bool,
}

impl<'a> Lineup<'a> {
    pub fn new(agent: &'a Agent) -> Self {
        Self { agent, failures: Vec::new(), is_last: false }
    }

    pub fn model(&self) -> &'a Model {
        &self.agent.models[self.failures.len()]
    }

    /// After the present one.
    pub fn models_left(&self) -> usize {
        if self.is_last { 0 } else { self.agent.models.len() - self.failures.len() - 1 }
    }

    /// No other model is to take over.
    pub fn stay(&mut self) {
        self.is_last = true;
    }

    /// Turns to the next model, and gives whether there is one.
    pub async fn advance(
        &mut self,
        effects: &Effects<'_>,
        scope: &Scope<'_>,
        why: &str,
    ) -> Result<bool, Stop> {
        if self.models_left() == 0 {
            return Ok(false);
        }
        let former = &self.model().entry;
        self.failures.push(format!("{former}: {why}"));
        effects.overrule(
            format!(
                "the model `{}` takes over for {}, from `{former}`",
                self.model().entry,
                self.agent.name
            ),
            why,
        );
        if let Some(ticket) = &scope.ticket {
            ticket.wait().await?;
        }
        Ok(true)
    }

    /// For a call without tools, which suits any model.
    pub async fn call(
        &mut self,
        run: &mut Run<'a>,
        scope: &Scope<'a>,
        call: &ModelCall<'_>,
    ) -> Result<Reply, Halt> {
        loop {
            if let Some(reply) = self.try_call(run, scope, call).await? {
                return Ok(reply);
            }
        }
    }

    /// `None` if the call has to be made anew: the next model has taken over, or the server has
    /// refused tools.
    pub async fn try_call(
        &mut self,
        run: &mut Run<'a>,
        scope: &Scope<'a>,
        call: &ModelCall<'_>,
    ) -> Result<Option<Reply>, Halt> {
        match attempt(run, scope, self.model(), self.models_left() > 0, call).await {
            Ok(ModelAttempt::Replied(reply)) => Ok(Some(*reply)),
            Ok(ModelAttempt::ToolsRefused) => Ok(None),
            Ok(ModelAttempt::Failed(why)) if self.advance(&run.effects, scope, &why).await? => {
                Ok(None)
            }
            Ok(ModelAttempt::Failed(why)) => {
                Err(Stop::Rejected(self.with_earlier_failures(why)).into())
            }
            Err(Halt::Stop(Stop::Server(why))) => {
                Err(Stop::Server(self.with_earlier_failures(why)).into())
            }
            Err(Halt::Stop(Stop::TooLong(why))) => {
                Err(Stop::TooLong(self.with_earlier_failures(why)).into())
            }
            Err(halt) => Err(halt),
        }
    }

    fn with_earlier_failures(&self, why: String) -> String {
        if self.failures.is_empty() {
            return why;
        }
        let (agent, last) = (&self.agent.name, &self.model().entry);
        format!(
            "none of {agent}'s models could answer\n{}\n{last}: {why}",
            self.failures.join("\n")
        )
    }
}
