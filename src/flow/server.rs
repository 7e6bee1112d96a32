//! What a run learns about a model's server, from recorded results alone.

use super::run::{Run, unexpected};
use crate::host::{Effect, Output, Served, Stop};
use crate::model::{Feature, Layout, Reply};
use crate::text::names;
use crate::workflow::Model;

/// No server loads a model with less, so a request under it needs no second look at the window.
const SMALLEST_WINDOW: u64 = 1024;

#[derive(Clone, Debug, Default)]
pub(super) struct Learnt {
    pub window: Option<u64>,
    pub refused: Vec<Feature>,
    /// The server's tokens for each estimated one.
    scale: Option<f64>,
    served: Served,
    probes: u8,
    replied: bool,
}

impl Learnt {
    pub fn accepts(&self, feature: Feature) -> bool {
        !self.refused.contains(&feature)
    }

    pub fn layout(&self) -> Layout {
        Layout {
            alternate: !self.accepts(Feature::RepeatedRole),
            no_system: !self.accepts(Feature::SystemMessage),
        }
    }

    pub fn scale(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }

    pub fn scaled(&self, estimate: u64) -> u64 {
        (estimate as f64 * self.scale()).ceil() as u64
    }

    /// A short prompt is mostly the chat template's own text, and says little about the scale.
    pub fn calibrate(&mut self, estimate: u64, counted: u64) {
        if estimate >= 256 {
            self.scale = Some((counted as f64 / estimate as f64).clamp(0.8, 4.0));
        }
    }
}

impl Run<'_> {
    pub fn learnt(&mut self, model: &Model) -> &mut Learnt {
        self.servers.entry(model.number).or_insert_with(|| Learnt {
            window: model.context_length,
            refused: if model.structured_output { Vec::new() } else { vec![Feature::Schema] },
            ..Learnt::default()
        })
    }

    /// Reads the window before the first call, and once more when that call has loaded the model.
    pub async fn meet(&mut self, model: &Model, prompt: u64) -> Result<(), Stop> {
        let learnt = self.learnt(model);
        let worth_another_look =
            learnt.replied && learnt.window.is_none() && prompt > SMALLEST_WINDOW / 2;
        if model.context_length.is_none()
            && (learnt.probes == 0 || (learnt.probes == 1 && worth_another_look))
        {
            self.probe(model).await?;
        }
        Ok(())
    }

    pub async fn probe(&mut self, model: &Model) -> Result<(), Stop> {
        let effect =
            Effect::Probe { endpoint: Box::new(model.endpoint.clone()), model: model.name.clone() };
        let served = match self.perform(&format!("{}/probe", model.entry), &effect).await?.output {
            Output::Served(served) => served,
            other => return Err(unexpected(&other)),
        };
        let name = &model.name;
        if !served.instead.is_empty() {
            self.warn(format!(
                "the server does not list the model `{name}`; it has: {}",
                served.instead.join(", ")
            ));
        }
        if served.unloaded
            && self
                .servers
                .values()
                .any(|other| other.served.unloaded && other.served.aliases != served.aliases)
        {
            self.warn(format!(
                "`{name}` is the second model that the server must load on demand, which by default \
                 unloads the first at every switch; load both beforehand"
            ));
        }
        let learnt = self.learnt(model);
        learnt.probes = learnt.probes.saturating_add(1);
        learnt.window =
            [served.window, model.context_length].into_iter().flatten().min().or(learnt.window);
        learnt.served = served;
        Ok(())
    }

    /// Learns from a refusal for length. What the server states beats what it lists; if it states
    /// nothing and the window is no news, the estimate was too low.
    pub async fn learn_overflow(
        &mut self,
        model: &Model,
        (estimate, cap): (u64, u64),
        (window, counted): (Option<u64>, Option<u64>),
    ) -> Result<(), Stop> {
        let before = self.learnt(model).window;
        self.probe(model).await?;
        let learnt = self.learnt(model);
        learnt.window = window.or(learnt.window);
        match (counted, learnt.window) {
            (Some(counted), Some(_)) => {
                learnt.scale = Some(
                    (counted as f64 / estimate.max(1) as f64 * 1.05).clamp(learnt.scale(), 8.0),
                );
            }
            (_, None) => {
                learnt.window =
                    Some(learnt.scaled(estimate).saturating_add(cap.min(estimate / 3)) * 3 / 4)
            }
            (None, now) if now == before => learnt.scale = Some((learnt.scale() * 1.4).min(8.0)),
            (None, _) => {}
        }
        Ok(())
    }

    pub fn learn_from_reply(&mut self, model: &Model, estimate: u64, reply: &Reply) {
        let learnt = self.learnt(model);
        learnt.replied = true;
        let stranger = reply.model.as_ref().filter(|other| {
            let other = names::letters(other);
            let mut own =
                learnt.served.aliases.iter().chain([&model.name]).map(|n| names::letters(n));
            !model.endpoint.is_hosted()
                && !own.any(|own| own.contains(&other) || other.contains(&own))
        });
        match reply.tokens.prompt {
            Some(counted) if estimate > 1000 && counted < estimate / 2 => self.warn(format!(
                "the server counted less than half of a prompt for `{}`, so it may be dropping text \
                 silently; load the model with a larger window, or set `context_length`",
                model.name
            )),
            Some(counted) => learnt.calibrate(estimate, counted),
            None => {}
        }
        if let Some(other) = stranger {
            self.warn(format!(
                "the model `{other}` answered in place of `{}`; check `model`",
                model.name
            ));
        }
    }
}
