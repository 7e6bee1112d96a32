//! Keeps a load from reading a file that only a journal's header names.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use crate::journal::Header;
use crate::run::open::environment_of;
use crate::run::{Given, files};
use crate::workflow::{self, Sources};

pub(in crate::run) struct FileGate<'a> {
    workflow: &'a Path,
    header: &'a Header,
    given: &'a Given,
    /// What the workflow reads on this machine, with no journal.
    named_here: OnceCell<BTreeSet<PathBuf>>,
    allowed: BTreeSet<PathBuf>,
    refused: RefCell<BTreeSet<PathBuf>>,
}

impl<'a> FileGate<'a> {
    pub fn new(workflow: &'a Path, header: &'a Header, given: &'a Given) -> Self {
        let (named_here, refused) = Default::default();
        let allowed = BTreeSet::from([workflow.to_owned()]);
        Self { workflow, header, given, named_here, allowed, refused }
    }

    pub fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        if self.allowed.contains(file) {
            return files::read_at_most(file, limit);
        }
        // Whoever wrote the journal had this very text, so it can tell them nothing.
        if !self.header.digests.is_empty()
            && file.is_file()
            && let Ok(bytes) = files::read_at_most(file, limit)
            && self.header.digests.contains(&files::digest(&bytes))
        {
            return Ok(bytes);
        }
        if self.named_here.get_or_init(|| self.read_without_header()).contains(file) {
            return files::read_at_most(file, limit);
        }
        self.refused.borrow_mut().insert(file.to_owned());
        Err(io::ErrorKind::PermissionDenied.into())
    }

    /// Gives the files that were refused, which are read from now on.
    pub fn admit_refused(&mut self) -> BTreeSet<PathBuf> {
        let refused = self.refused.take();
        self.allowed.extend(refused.iter().cloned());
        refused
    }

    fn read_without_header(&self) -> BTreeSet<PathBuf> {
        let named = RefCell::new(BTreeSet::new());
        let read = |file: &Path, limit| {
            named.borrow_mut().insert(file.to_owned());
            files::read_at_most(file, limit)
        };
        let sources = Sources {
            read: &read,
            environment: &environment_of(self.workflow, files::variables().unwrap_or_default()),
            overrides: &self.given.overrides,
        };
        // A load goes on past its mistakes, so even one that fails has named its files.
        let _ = workflow::load(self.workflow, sources);
        named.take()
    }
}
