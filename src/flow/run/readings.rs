//! What each agent, and the steps, have read of the files that they may come to replace.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::host::{Extent, FileView, KnownFile};

/// The steps read as one, and what they read they can hand to any agent.
const STEPS: &str = "";

/// By reader and file.
#[derive(Clone, Default)]
pub(in crate::flow) struct Readings(Rc<BTreeMap<(String, String), FileReading>>);

#[derive(Clone)]
struct FileReading {
    known: KnownFile,
    /// The results through which the reader knows this version.
    portions: Vec<Rc<str>>,
}

impl Readings {
    /// `reader` is an agent's name, or empty for a step.
    pub fn of(&self, reader: &str) -> Vec<KnownFile> {
        let known = self.0.iter().filter(|((name, _), _)| name == reader || name == STEPS);
        known.map(|(_, reading)| reading.known.clone()).collect()
    }

    pub fn note(
        &mut self,
        reader: &str,
        FileView { file, version, extent }: FileView,
        shown: &str,
    ) {
        let known = |version: &str| {
            let readings = [reader, STEPS].map(|name| self.0.get(&(name.into(), file.clone())));
            let current = readings
                .into_iter()
                .flatten()
                .map(|reading| &reading.known)
                .filter(|known| known.version == version);
            current.map(|known| (known.is_whole, known.lines)).max().unwrap_or_default()
        };
        let (is_whole, lines) = match (&extent, known(&version)) {
            (Extent::Whole | Extent::Written, _) => (true, 0),
            (Extent::Edited { from }, _) => (known(from).0, 0),
            (Extent::Lines { first, last, total }, (false, lines)) if *first <= lines + 1 => {
                (last >= total, lines.max(*last))
            }
            (Extent::Lines { .. } | Extent::Excerpt, known) => known,
        };
        let (readings, key) = (Rc::make_mut(&mut self.0), (reader.to_owned(), file.clone()));
        let earlier = readings.remove(&key).filter(|earlier| match extent {
            Extent::Whole | Extent::Written => false,
            Extent::Edited { .. } => true,
            Extent::Lines { .. } | Extent::Excerpt => earlier.known.version == version,
        });
        let mut portions = earlier.map_or_else(Vec::new, |earlier| earlier.portions);
        portions.push(shown.trim().into());
        let known = KnownFile { file, version, lines, is_whole };
        readings.insert(key, FileReading { known, portions });
    }

    /// A model cannot write back what has left its window, so such a file counts as read in part.
    pub fn lose_portions(&mut self, reader: &str, is_lost: impl Fn(&str) -> bool) {
        for ((name, _), reading) in Rc::make_mut(&mut self.0) {
            if name == reader && reading.portions.iter().any(|portion| is_lost(portion)) {
                reading.portions.clear();
                (reading.known.is_whole, reading.known.lines) = (false, 0);
            }
        }
    }

    /// For a file that the author has had changed, and may have changed again, unread.
    pub fn forget(&mut self, reader: &str, file: &str) {
        for name in [reader, STEPS] {
            Rc::make_mut(&mut self.0).remove(&(name.into(), file.into()));
        }
    }
}
