//! A run's progress, for the person who watches it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, Write};

use super::activities::Activities;
use super::fork::Fork;
use super::lines::{describe, indented, paint};
use super::screen::Screen;
use super::text::{duration, one_line};
use crate::host::{EffectId, Event, Pulse, Question, Watcher};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Verbosity {
    /// Warnings and questions only.
    Quiet,
    Normal,
    Verbose,
}

pub(crate) struct Progress {
    view: RefCell<View>,
}

struct View {
    verbosity: Verbosity,
    screen: Screen,
    activities: Activities,
    fork: Option<Fork>,
    last_plan: String,
    warned: HashSet<String>,
    /// The open question, and the lines held back until it is answered.
    asking: Option<(EffectId, Vec<String>)>,
}

impl Progress {
    pub fn new(verbosity: Verbosity) -> Self {
        let (activities, fork, last_plan, warned, asking) = Default::default();
        let view =
            View { verbosity, screen: Screen::new(), activities, fork, last_plan, warned, asking };
        Self { view: RefCell::new(view) }
    }

    /// Takes in what happened before a resume, without showing it again.
    pub fn recall(&self, events: &[(String, Event)]) {
        let mut view = self.view.borrow_mut();
        for (scope, event) in events {
            view.follow(scope, event, None);
        }
        if let Some(fork) = &mut view.fork {
            fork.tally.restart_clock();
        }
    }

    /// To be called about ten times a second while a run waits.
    pub fn tick(&self) {
        let View { verbosity, screen, activities, fork, asking, .. } = &mut *self.view.borrow_mut();
        if *verbosity > Verbosity::Quiet && asking.is_none() {
            let tally = fork.as_ref().map(|fork| &fork.tally);
            screen.refresh(
                |width| {
                    tally
                        .map(|tally| tally.bar())
                        .into_iter()
                        .chain(activities.draw(width))
                        .collect()
                },
                || tally.map(|tally| tally.words()).or(activities.headline()),
            );
        }
    }
}

impl View {
    /// Gives what is to be printed now. A branch's text is held, so that none interleaves.
    fn follow(&mut self, scope: &str, event: &Event, text: Option<String>) -> Option<String> {
        let Some(fork) = &mut self.fork else {
            match event {
                Event::Forked { branches, items } => self.fork = Some(Fork::new(*branches, *items)),
                Event::Plan { text: plan } if text.is_some() => self.last_plan.clone_from(plan),
                _ => {}
            }
            return text;
        };
        let shows_branches = !fork.of_items || self.verbosity == Verbosity::Verbose;
        match event {
            Event::BranchEnded { ok, answer } if fork.is_open(scope) => {
                return Some(fork.end(scope, *ok, answer));
            }
            Event::Warning { .. } | Event::LedgerTrace { .. } => return text,
            Event::ReplyCancelled => {
                self.fork = None;
                return text;
            }
            _ => {}
        }
        match (fork.branch_of(scope), event) {
            (Some(held), _) if shows_branches => held.extend(text),
            (Some(_), _) => {}
            (None, Event::BranchStarted { .. }) => fork.start(scope),
            (None, Event::Joined) => self.fork = None,
            (None, _) => return text,
        }
        None
    }

    fn print(&mut self, text: String) {
        match &mut self.asking {
            Some((_, held)) => held.push(text),
            None => self.screen.print(&text),
        }
    }

    fn ask(&mut self, id: &EffectId, question: &Question) {
        self.screen.clear();
        self.asking = Some((id.clone(), Vec::new()));
        let (text, hint) = match question {
            Question::Plan { text } => (
                text.strip_prefix(&self.last_plan).unwrap_or(text),
                "Press Enter to approve the plan, or type what to change:",
            ),
            Question::Approval { text } => {
                (text.as_str(), "Type y to allow this; anything else refuses:")
            }
            Question::Ask { text } => (text.as_str(), "Your answer:"),
            Question::Message => return,
        };
        let text = if text.trim().is_empty() {
            String::new()
        } else {
            format!("\n{}\n", indented(text.trim(), true))
        };
        let _ = write!(io::stderr(), "{text}\n{} ", paint("bold", hint));
    }
}

impl Drop for View {
    fn drop(&mut self) {
        let Some(fork) = self.fork.take() else { return };
        for text in fork.abandon() {
            self.screen.print(&text);
        }
    }
}

impl Watcher for Progress {
    fn event(&self, scope: &str, event: &Event) {
        let mut view = self.view.borrow_mut();
        match event {
            // The answer is about to be printed.
            Event::Answered { .. } => {
                view.warned.clear();
                return view.screen.clear();
            }
            Event::ReplyCancelled => view.warned.clear(),
            // Every branch of a fork may learn the same thing about a server.
            Event::Warning { message } if !view.warned.insert(message.clone()) => return,
            Event::Warning { .. } | Event::LedgerTrace { .. } => {}
            _ if view.verbosity == Verbosity::Quiet => return,
            _ => {}
        }
        let text = describe(event, view.verbosity == Verbosity::Verbose);
        if let Some(text) = view.follow(scope, event, text) {
            view.print(text);
        }
    }

    fn pulse(&self, id: &EffectId, pulse: Pulse<'_>) {
        let mut view = self.view.borrow_mut();
        view.activities.update(id, &pulse);
        match pulse {
            Pulse::Retrying { why, wait } if view.verbosity > Verbosity::Quiet => {
                let wait = duration(u64::try_from(wait.as_millis()).unwrap_or(u64::MAX));
                view.print(format!(
                    "  {} {}",
                    paint("yellow", &format!("retrying in {wait}:")),
                    one_line(why, 200)
                ));
            }
            Pulse::Asking(question) => view.ask(id, question),
            Pulse::Ended => {
                if view.fork.is_none() {
                    view.screen.clear();
                }
                if let Some((_, held)) = view.asking.take_if(|(asker, _)| asker == id) {
                    for text in held {
                        view.print(text);
                    }
                }
            }
            _ => {}
        }
    }
}
