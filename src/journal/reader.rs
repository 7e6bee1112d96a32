//! Reading a journal. Only a torn last line may be dropped.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

use super::format::{EffectRecord, FORMAT, Header, Line, Unmatched};
use super::stamps::Stamps;
use super::store::store_of;
use super::tool_calls::ToolCalls;
use super::{parts, paths, raw_reply};
use crate::host::{EffectId, Event, Exchange, Outcome, Output, PersonAnswer, Question, Stop};

pub(crate) struct Recording {
    pub path: PathBuf,
    pub header: Header,
    pub events: Vec<(String, Event)>,
    /// Absent if the run was killed, or is still going.
    pub outcome: Option<Outcome>,
    /// The latest entry for each effect.
    pub(super) effects: IndexMap<EffectId, EffectRecord>,
    pub(super) parts: Vec<Box<RawValue>>,
    /// In base64, by their digests.
    pub(super) pictures: HashMap<String, Arc<str>>,
    /// The calls that were started, and of which nobody knows how they ended.
    pub(super) uncertain: HashSet<EffectId>,
    pub(super) tool_calls: ToolCalls,
    pub(super) unmatched: Unmatched,
    pub(super) stamps: Stamps,
}

impl Recording {
    pub fn read(path: &Path) -> Result<Self, Stop> {
        Self::parse(path, &Self::bytes_at(path)?).map(|(recording, _)| recording)
    }

    pub fn bytes_at(path: &Path) -> Result<Vec<u8>, Stop> {
        store_of(path)?.read(path)
    }

    /// Tells a journal, even a damaged one, from other JSON Lines files.
    pub fn is_at(path: &Path) -> bool {
        let is_own = |line: &str| is_header(line) || line.starts_with("{\"effect\":{\"id\":");
        // One that cannot be read counts, so that reading it reports why.
        start_of(path).is_none_or(|start| start.lines().any(is_own))
    }

    /// Whether `path` is surely a journal, and not some file that quotes one.
    pub fn starts_at(path: &Path) -> bool {
        path.is_file()
            && start_of(path).is_some_and(|start| start.trim_start().lines().take(1).any(is_header))
    }

    /// Also gives how many lines are whole.
    pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<(Self, usize), Stop> {
        let damaged = |line: usize, why: &dyn std::fmt::Display| {
            Stop::Invalid(format!(
                "{}:{line}: {why}; restore the journal, or record it again",
                path.display()
            ))
        };
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
        let mut lines =
            text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).peekable();
        let (first, mut whole) = lines.next().ok_or_else(|| damaged(1, &"the journal is empty"))?;
        let header = parse_header(first, path)?
            .ok_or_else(|| damaged(whole, &"this is not the start of a journal"))?;
        let (events, effects, parts, pictures, uncertain, tool_calls, unmatched) =
            Default::default();
        let mut recording = Self {
            path: path.to_owned(),
            header,
            events,
            outcome: None,
            effects,
            parts,
            pictures,
            uncertain,
            tool_calls,
            unmatched,
            stamps: Stamps::default(),
        };

        while let Some((line, number)) = lines.next() {
            match serde_json::from_str(line) {
                Ok(_)
                    if has_errors && line.contains('\u{fffd}') && !is_torn_in_last_line(bytes) =>
                {
                    return Err(damaged(number, &"this line is not UTF-8 text"));
                }
                Ok(line) => recording.take(line).map_err(|why| damaged(number, &why))?,
                Err(error) if Line::is_unknown(line, &error) => {}
                Err(error)
                    if lines.peek().is_none() && (error.is_eof() || !text.ends_with('\n')) =>
                {
                    break;
                }
                Err(error) => {
                    let why = error.to_string();
                    let why = why.split(" at line ").next().unwrap_or_default();
                    return Err(damaged(number, &format!("this line is damaged ({why})")));
                }
            }
            whole = number;
        }
        Ok((recording, whole))
    }

    fn take(&mut self, line: Line) -> Result<(), String> {
        self.outcome = None;
        match line {
            Line::Part { number, value } if number == self.parts.len() => self.parts.push(value),
            Line::Part { .. } => return Err(format!("part {} should come here", self.parts.len())),
            Line::Effect(entry) => {
                let mut request: Value =
                    serde_json::from_str(entry.request.get()).map_err(|e| e.to_string())?;
                parts::slots(&mut request)
                    .into_iter()
                    .try_for_each(|slot| self.part(slot).map(drop))?;
                if entry.stored_output()?.is_some() == entry.stop.is_some() {
                    return Err("an effect needs either a result or a stop".into());
                }
                if !entry.leaves_doubt() {
                    self.uncertain.remove(&entry.id);
                }
                self.tool_calls.note_effect(&entry.id);
                self.effects.insert(entry.id.clone(), entry);
            }
            Line::Picture { sha256, base64 } => {
                self.pictures.insert(sha256, base64.into());
            }
            Line::Started { id } => {
                self.uncertain.insert(id);
            }
            Line::Resumed { overrides } => self.header.overrides.extend(overrides),
            Line::Event { scope, event } => {
                self.tool_calls.note_event(&scope, &event);
                self.events.push((scope, event));
            }
            Line::Files(stamps) => self.stamps.extend(stamps),
            Line::Unmatched(unmatched) => self.unmatched = unmatched,
            Line::Outcome(outcome) => self.outcome = Some(*outcome),
        }
        Ok(())
    }

    fn part(&self, number: &Value) -> Result<&RawValue, String> {
        let part = number.as_u64().and_then(|number| self.parts.get(usize::try_from(number).ok()?));
        part.map(AsRef::as_ref).ok_or_else(|| format!("part {number} is missing"))
    }

    /// An effect's request, with its parts put back.
    pub(super) fn request(&self, entry: &EffectRecord) -> Value {
        let parse = |raw: &RawValue| serde_json::from_str(raw.get()).unwrap_or(Value::Null);
        let mut request = parse(&entry.request);
        for slot in parts::slots(&mut request) {
            *slot = self.part(slot).map(parse).unwrap_or_default();
        }
        request
    }

    pub(super) fn output(&self, entry: &EffectRecord) -> Result<Option<Output>, String> {
        let mut output = entry.stored_output()?;
        if let (Some(Output::Reply(completion)), None) = (&mut output, &entry.reply) {
            completion.reply = raw_reply::read(&completion.raw, &self.request(entry));
        }
        if let Some(Output::Tool(output)) = &mut output {
            for picture in &mut output.pictures {
                let stored = self.pictures.get(&picture.sha256).cloned();
                picture.base64 = stored.ok_or("the journal is damaged: a picture is missing")?;
            }
        }
        Ok(output)
    }

    /// `difference`, and which release wrote this journal, if that may be its cause.
    pub fn explain(&self, difference: String) -> String {
        let (then, now) = (&self.header.runner, env!("CARGO_PKG_VERSION"));
        if self.header.has_earlier_rules() {
            format!("{difference}\nthe journal was written by runner {then}, under earlier rules")
        } else if then != now {
            format!(
                "{difference}\nthe journal was written by runner {then}, and this is runner {now}"
            )
        } else {
            difference
        }
    }

    /// Whether its run reached its end.
    pub fn is_finished(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.stop.is_none())
    }

    pub fn exchanges(&self) -> impl Iterator<Item = Exchange> {
        self.effects.values().map(|entry| Exchange {
            id: entry.id.clone(),
            request: self.request(entry),
            result: self
                .output(entry)
                .ok()
                .flatten()
                .ok_or_else(|| entry.stop.clone().unwrap_or(Stop::Interrupted)),
            at_ms: entry.at_ms,
            ms: entry.ms,
        })
    }

    /// Each question, with what the person or `--yes` answered.
    pub fn answers(&self) -> impl Iterator<Item = (EffectId, Question, PersonAnswer)> {
        self.effects.values().filter_map(|entry| {
            let Output::Answer(answer) = entry.stored_output().ok()?? else { return None };
            Some((entry.id.clone(), serde_json::from_str(entry.request.get()).ok()?, answer))
        })
    }

    /// The question that the run stopped at.
    pub fn open_question(&self) -> Option<(EffectId, Question)> {
        let stop = self.outcome.as_ref()?.stop.as_ref()?;
        let entry = self.effects.values().find(|entry| entry.stop.as_ref() == Some(stop))?;
        Some((entry.id.clone(), serde_json::from_str(entry.request.get()).ok()?))
    }

    pub fn changed_files(&self) -> Vec<String> {
        self.outcome.as_ref().map(|outcome| outcome.changed_files.clone()).unwrap_or_default()
    }

    pub fn length_ms(&self) -> u64 {
        self.effects.values().map(|entry| entry.at_ms.saturating_add(entry.ms)).max().unwrap_or(0)
    }

    pub fn find_workflow(&self) -> Result<PathBuf, Stop> {
        paths::find_workflow(&self.header.workflow, &self.path).ok_or_else(|| {
            Stop::Invalid(format!(
                "cannot find {}, the workflow of {}; it is looked for from the journal's folder upward",
                self.header.workflow,
                self.path.display()
            ))
        })
    }
}

impl EffectRecord {
    /// The result, with the reply as read if one was stored.
    fn stored_output(&self) -> Result<Option<Output>, String> {
        let Some(result) = &self.result else { return Ok(None) };
        let damaged = |_| "this effect's result is damaged".to_owned();
        let mut output = match serde_json::from_str(result.get()).map_err(damaged)? {
            Output::Failed(message) => self.failure(message),
            other => other,
        };
        if let (Output::Reply(completion), Some(reply)) = (&mut output, &self.reply) {
            completion.reply = serde_json::from_str(reply.get()).map_err(damaged)?;
        }
        Ok(Some(output))
    }
}

fn start_of(path: &Path) -> Option<String> {
    let mut start = Vec::new();
    fs::File::open(path).and_then(|file| file.take(64 << 10).read_to_end(&mut start)).ok()?;
    Some(encoding_rs::UTF_8.decode(&start).0.into_owned())
}

fn is_header(line: &str) -> bool {
    line.starts_with("{\"format\":") && line.contains("\"runner\":")
}

/// Whether the only broken character is one that the end of the file cuts short.
fn is_torn_in_last_line(bytes: &[u8]) -> bool {
    std::str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none())
}

fn parse_header(line: &str, path: &Path) -> Result<Option<Header>, Stop> {
    let value: Value = serde_json::from_str(line).unwrap_or_default();
    match value["format"].as_u64() {
        Some(format) if format > FORMAT => Err(Stop::Invalid(format!(
            "{}:1: this journal has format {format}, and this runner reads up to {FORMAT}; upgrade runner",
            path.display()
        ))),
        _ => Ok(serde_json::from_value(value).ok()),
    }
}
