//! The only holder of secrets' values: it opens references on the way out, and masks values on
//! the way back.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::ordinary::is_ordinary;
use crate::host::{Output, RemoteEnding, Stop};
use crate::model::Sealed;
use crate::text::{names, percent_encoded};

/// A shorter value is too likely to turn up in ordinary text.
const SHORTEST_MASKED: usize = 8;
/// A secret that the workflow sends is likelier to come back than to turn up by chance.
const SHORTEST_MASKED_IN_USE: usize = 6;

#[derive(Clone, Default)]
pub(crate) struct Vault {
    secrets: BTreeMap<String, String>,
    /// Each spelling of a value with its variable's name, longest first.
    masks: Vec<(String, String)>,
    /// The same for secrets in use that are ordinary words. These are warned of, and not masked.
    weak: Vec<(String, String)>,
    warnings: Arc<Mutex<BTreeSet<String>>>,
    /// The names whose masks have taken a value's place. Any other `${NAME}` is only text.
    shown_masks: Arc<Mutex<BTreeSet<String>>>,
}

impl Vault {
    pub fn hold(&mut self, name: &str, value: &str) {
        self.secrets.insert(names::variable(name).into_owned(), value.to_owned());
    }

    /// The same secrets for another run, which has warnings of its own.
    pub fn for_one_run(&self) -> Self {
        Self { warnings: Arc::default(), ..self.clone() }
    }

    /// What masking has changed, or had to leave, since the last call.
    pub fn take_warnings(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn warn(&self, message: String) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(message);
    }

    /// As `hide`, for a secret that the workflow sends somewhere, and so may get back.
    pub fn hide_used(&mut self, name: &str, value: &str) {
        let value = value.trim();
        let length = value.chars().count();
        let has_letter = value.contains(char::is_alphabetic);
        if length < if has_letter { SHORTEST_MASKED_IN_USE } else { SHORTEST_MASKED } {
            return;
        }
        if !is_ordinary(value) {
            self.add_masks(name, value);
        } else if length >= SHORTEST_MASKED {
            self.weak.push((value.to_owned(), name.to_owned()));
        }
    }

    /// Has `value` replaced by `${name}` in whatever comes back, unless it is ordinary text.
    pub fn hide(&mut self, name: &str, value: &str) {
        let value = value.trim();
        if value.chars().count() >= SHORTEST_MASKED && !is_ordinary(value) {
            self.add_masks(name, value);
        }
    }

    fn add_masks(&mut self, name: &str, value: &str) {
        let quoted = Value::from(value).to_string();
        let in_json = quoted[1..quoted.len() - 1].to_owned();
        for spelling in [
            value.to_owned(),
            in_json.replace('/', "\\/"),
            in_json,
            percent_encoded(value),
            url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
        ] {
            if self.masks.iter().all(|(known, _)| *known != spelling) {
                self.masks.push((spelling, name.to_owned()));
            }
        }
        self.masks.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.secrets.keys()
    }

    pub(super) fn open(&self, sealed: &Sealed) -> Result<String, Stop> {
        sealed.open(|name| self.secrets.get(&*names::variable(name)).map(String::as_str)).map_err(
            |name| {
                Stop::Invalid(format!(
                    "the secret `{name}` is not set; set it in the environment or in .env"
                ))
            },
        )
    }

    pub fn mask(&self, mut text: String) -> String {
        for (value, name) in &self.masks {
            if text.contains(value) {
                text = text.replace(value, &mask_of(name));
                self.shown_masks().insert(name.clone());
                self.warn(format!(
"the value of {name} turned up in this run's data, and was replaced by ${{{name}}}; \
                     if it is no secret, list it under `secrets.exclude`"));
            }
        }
        for (_, name) in self.weak.iter().filter(|(value, _)| text.contains(value)) {
            self.warn(format!(
"the value of {name} turned up in this run's data, and was not masked, since it is an \
                 ordinary word; the model and the journal may hold it, so choose a stronger secret"));
        }
        text
    }

    /// For a text that nobody is shown, so there is nothing to warn of.
    pub(super) fn mask_quietly(&self, text: &str) -> String {
        let mask =
            |text: String, (value, name): &(String, String)| text.replace(value, &mask_of(name));
        self.masks.iter().fold(text.to_owned(), mask)
    }

    /// For a run that takes results from a journal, in which any mask may stand.
    pub fn assume_masks_shown(&self) {
        self.shown_masks().extend(self.masks.iter().map(|(_, name)| name.clone()));
    }

    /// A mask that would be written if a file's text went from `old` to `new`.
    pub(super) fn mask_added(&self, old: &str, new: &str) -> Option<String> {
        let shown = self.shown_masks();
        let hiding =
            self.masks.iter().filter(|(value, name)| shown.contains(name) || old.contains(value));
        let mut masks = hiding.map(|(_, name)| mask_of(name));
        masks.find(|mask| new.matches(mask).count() > old.matches(mask).count())
    }

    fn shown_masks(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.shown_masks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes from a growing text what can be shown: all but an ending that may start a secret.
    pub(super) fn release(&self, pending: &mut String) -> String {
        let mut text = self.mask(std::mem::take(pending));
        let longest = self.masks.first().map_or(0, |(value, _)| value.len());
        let may_start_secret = |at: &usize| {
            text.get(*at..)
                .is_some_and(|end| self.masks.iter().any(|(value, _)| value.starts_with(end)))
        };
        if let Some(at) = (text.len().saturating_sub(longest)..text.len()).find(may_start_secret) {
            *pending = text.split_off(at);
        }
        text
    }

    pub fn mask_json(&self, value: Value) -> Value {
        match value {
            _ if self.masks.is_empty() && self.weak.is_empty() => value,
            Value::String(text) => self.mask(text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.mask_json(item)).collect(),
            Value::Object(fields) => fields
                .into_iter()
                .map(|(key, field)| (self.mask(key), self.mask_json(field)))
                .collect(),
            other => other,
        }
    }

    /// JSON has many ways to spell a value, and a template may parse it later.
    fn mask_encoded(&self, text: String) -> String {
        let text = self.mask(text);
        if self.masks.is_empty() || !text.contains("\\u") {
            return text;
        }
        let masked = |json: &str| {
            let parsed: Value = json.parse().ok()?;
            Some(self.mask_json(parsed.clone()))
                .filter(|masked| *masked != parsed)
                .map(|masked| masked.to_string())
        };
        masked(&text).unwrap_or_else(|| {
            text.split('\n')
                .map(|line| masked(line).unwrap_or_else(|| line.to_owned()))
                .collect::<Vec<_>>()
                .join("\n")
        })
    }

    pub(super) fn mask_output(&self, mut output: Output) -> Output {
        let mask = |text: &mut String| *text = self.mask(std::mem::take(text));
        match &mut output {
            // It was masked before it was read.
            Output::Reply(_) => {}
            Output::Overflow { message, .. } | Output::Unsupported { message, .. } => mask(message),
            Output::Served(served) => {
                served.aliases.iter_mut().chain(&mut served.instead).for_each(mask)
            }
            Output::Answer(answer) => mask(&mut answer.text),
            Output::Failed(why) => mask(why),
            Output::ToolFailed(error) => mask(&mut error.message),
            Output::Tool(output) => {
                output.text = self.mask_encoded(std::mem::take(&mut output.text));
                output.data = output.data.take().map(|data| self.mask_json(data));
                output.notes.iter_mut().chain(&mut output.doubt).for_each(mask);
            }
            Output::Tools(tools) => {
                for tool in tools {
                    mask(&mut tool.description);
                    tool.parameters = self.mask_json(tool.parameters.take());
                }
            }
            Output::Remote(reply) => {
                reply.answer = self.mask_json(reply.answer.take());
                if let Some(id) = &mut reply.context_id {
                    mask(id);
                }
                match &mut reply.ending {
                    RemoteEnding::Completed => {}
                    RemoteEnding::Asks { task_id, question } => {
                        mask(task_id);
                        mask(question);
                    }
                    RemoteEnding::Failed(why) => mask(why),
                }
            }
            Output::OutOfTime | Output::Goodbye | Output::Cancelled | Output::Moment(_) => {}
        }
        output
    }

    pub(super) fn mask_stop(&self, stop: Stop) -> Stop {
        match stop {
            Stop::Server(message) => Stop::Server(self.mask(message)),
            Stop::Local(message) => Stop::Local(self.mask(message)),
            Stop::ToolFailed(message) => Stop::ToolFailed(self.mask(message)),
            Stop::InDoubt(stop) => Stop::InDoubt(Box::new(self.mask_stop(*stop))),
            other => other,
        }
    }
}

fn mask_of(name: &str) -> String {
    format!("${{{name}}}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_streamed_in_pieces_is_never_shown() {
        let mut vault = Vault::default();
        vault.hide("KEY", "sk-12345678");
        let (mut pending, mut shown) = (String::new(), String::new());
        for piece in ["鍵は s", "k-1234", "5678 です"] {
            pending.push_str(piece);
            shown += &vault.release(&mut pending);
        }
        assert_eq!(shown, "鍵は ${KEY} です");
    }
}
