//! The way to the host: each effect gets its id, spends its time, and gives a result of its own type.

use std::collections::BTreeMap;

use super::Budget;
use crate::host::{
    Chat, ChatResult, Connection, Effect, EffectId, Event, FromOutput, Host, Job, JobResult,
    Moment, Output, Question, Served, Stop,
};
use crate::model::ToolSpec;
use crate::workflow::Model;

pub(in crate::flow) struct Effects<'a> {
    host: &'a dyn Host,
    /// The path of the current step, which starts every effect's id.
    pub path: String,
    pub budget: Budget,
    times_asked: BTreeMap<String, u64>,
}

impl<'a> Effects<'a> {
    pub fn new(host: &'a dyn Host, budget: Budget) -> Self {
        Self { host, path: String::new(), budget, times_asked: BTreeMap::new() }
    }

    pub fn branch(&self, path: String, budget: Budget) -> Self {
        Self { path, ..Self::new(self.host, budget) }
    }

    pub fn path_to(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { format!("{}/{name}", self.path) }
    }

    /// Branches count their effects from 1, so a path that is entered again gets a suffix.
    pub fn fresh_path(&mut self, path: String) -> String {
        match self.count(format!("{path}~")) {
            1 => path,
            time => format!("{path}~{time}"),
        }
    }

    pub fn emit(&self, event: Event) {
        self.host.emit(&self.path, event);
    }

    /// Tells that code decided against the model.
    pub fn overrule(&self, what: impl Into<String>, why: impl Into<String>) {
        self.emit(Event::Overruled { what: what.into(), why: why.into() });
    }

    /// Also gives the call's milliseconds.
    pub async fn chat(&mut self, chat: Chat) -> Result<(ChatResult, u64), Stop> {
        let before = self.budget.spent.ms;
        let name = format!("{}/chat", chat.agent);
        let result = self.perform(&name, Effect::Chat(Box::new(chat))).await?;
        Ok((result, self.budget.spent.ms - before))
    }

    /// How many model calls `agent` has made in the current step.
    pub fn chats_of(&self, agent: &str) -> u64 {
        self.times_asked.get(&self.path_to(&format!("{agent}/chat"))).copied().unwrap_or(0)
    }

    /// The ids of those after the first `skipped`.
    pub fn chat_ids(&self, agent: &str, skipped: u64) -> Vec<EffectId> {
        let id = |time| EffectId(self.path_to(&format!("{agent}/chat#{time}")));
        (skipped + 1..=self.chats_of(agent)).map(id).collect()
    }

    pub async fn probe(&mut self, model: &Model) -> Result<Served, Stop> {
        let endpoint = Box::new(model.endpoint.clone());
        let probe = Effect::Probe { endpoint, model: model.name.clone() };
        self.perform(&format!("{}/probe", model.entry), probe).await
    }

    pub async fn ask(&mut self, asker: &str, question: Question) -> Result<String, Stop> {
        self.perform(&format!("{asker}/question"), Effect::Question(question)).await
    }

    /// `None` once the person has ended the chat.
    pub async fn next_message(&mut self) -> Result<Option<String>, Stop> {
        self.perform("message", Effect::Question(Question::Message)).await
    }

    pub async fn run_job<T>(&mut self, job: Job) -> Result<JobResult<T>, Stop>
    where
        JobResult<T>: FromOutput,
    {
        self.perform(&format!("{}/call", job.tool), Effect::Tool(Box::new(job))).await
    }

    pub async fn list_tools(&mut self, connection: Connection) -> Result<Vec<ToolSpec>, Stop> {
        self.perform(&format!("{}/tools", connection.server), Effect::ToolList(connection)).await
    }

    pub async fn moment(&mut self) -> Result<Moment, Stop> {
        self.perform("moment", Effect::Moment).await
    }

    /// `name` says who asks and for what, as in `Manager/chat`.
    async fn perform<T: FromOutput>(&mut self, name: &str, effect: Effect) -> Result<T, Stop> {
        let path = self.path_to(name);
        let id = EffectId(format!("{path}#{}", self.count(path.clone())));
        let done = self.host.perform(&id, &effect).await?;
        self.budget.spend_time(done.took);
        if matches!(done.output, Output::Cancelled) {
            return Err(Stop::Cancelled);
        }
        // Only an edited journal can answer an effect with another kind's result.
        T::from_output(done.output).ok_or_else(|| {
            Stop::Invalid(format!(
                "the journal is damaged: a result does not belong to its effect, {id}"
            ))
        })
    }

    fn count(&mut self, path: String) -> u64 {
        let times = self.times_asked.entry(path).or_default();
        *times += 1;
        *times
    }
}
