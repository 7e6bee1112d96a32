//! `--items FILE`: a JSON line for each item of a batch, as it ends.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::destination::{Destination, Kind};
use crate::host::{EndedItem, Stop};
use crate::journal::resolved;

#[derive(clap::Args)]
pub(super) struct ItemsFlag {
    /// Write a JSON line here for each item of a batch, as it ends
    #[arg(long, value_name = "FILE")]
    pub items: Option<PathBuf>,
}

impl ItemsFlag {
    /// `journal` is where the run is recorded, if the user said so.
    pub fn claim(&self, journal: Option<&Path>) -> Result<Option<ItemsFile<'_>>, Stop> {
        let Some(path) = &self.items else { return Ok(None) };
        let refuse = |why| Err(Stop::Invalid(format!("--items {}: {why}", path.display())));
        if path == Path::new("-") {
            return refuse("standard output is for the answer; name a file");
        }
        if journal.is_some_and(|journal| resolved(journal) == resolved(path)) {
            return refuse("the journal goes there; name another file");
        }
        let destination = Destination::claim(path, Kind::Items)?;
        Ok(Some(ItemsFile { destination, file: RefCell::default(), is_empty: Cell::new(true) }))
    }
}

pub(super) struct ItemsFile<'a> {
    destination: Destination<'a>,
    file: RefCell<Option<File>>,
    is_empty: Cell<bool>,
}

impl ItemsFile<'_> {
    /// Empties the file. A resumed run tells of its earlier items again.
    pub fn open(&self) -> Result<(), Stop> {
        self.file.replace(Some(self.destination.create()?));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.is_empty.get()
    }

    pub fn add(&self, item: &EndedItem) -> Result<(), Stop> {
        let Some(file) = &mut *self.file.borrow_mut() else { return Ok(()) };
        self.is_empty.set(false);
        let line = format!("{}\n", json!(item));
        file.write_all(line.as_bytes()).map_err(|error| self.destination.cannot(&error))
    }
}
