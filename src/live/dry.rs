//! A host that does nothing, and keeps the first thing that it is asked to do.

use std::cell::OnceCell;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::model::openai;
use crate::host::{Done, Effect, EffectId, Event, Host, Output, Served, Stop};

#[derive(Default)]
pub(crate) struct Dry(OnceCell<(String, Value)>);

impl Dry {
    /// Where the first request would go, and what it would say.
    pub fn into_first(self) -> Option<(String, Value)> {
        self.0.into_inner()
    }
}

#[async_trait(?Send)]
impl Host for Dry {
    async fn perform(&self, id: &EffectId, effect: &Effect) -> Result<Done, Stop> {
        let done = |output| Ok(Done { output, took: Default::default() });
        let first = match effect {
            Effect::Probe { .. } => return done(Output::Served(Served::default())),
            Effect::Moment => return done(super::moment()),
            Effect::Chat(chat) => {
                let url = openai::chat_url(&chat.endpoint, &chat.request.model);
                let body = openai::request_body(&chat.request, &chat.endpoint, &Default::default());
                (
                    format!("{id} would be sent to {url}"),
                    serde_json::from_str(&body).unwrap_or(body.into()),
                )
            }
            other => (format!("{id} would come before any model call"), json!(other)),
        };
        self.0.get_or_init(|| first);
        Err(Stop::Interrupted)
    }

    fn emit(&self, _: &str, _: Event) {}
}
