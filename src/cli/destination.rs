//! A file that a flag names for writing. It replaces only an earlier file of its own kind, since a
//! slip in the arguments could name any other.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::host::Stop;
use crate::journal::Recording;
use crate::live::replace_file;
use crate::report::{Trial, junit};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Page,
    Junit,
    Items,
    Journal,
}

#[derive(Clone, Copy)]
pub(super) struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    /// To be called before the work, whose result would otherwise be lost.
    pub fn claim(path: &'a Path, kind: Kind) -> Result<Self, Stop> {
        let mut start = Vec::new();
        if path.is_file() {
            let read =
                File::open(path).and_then(|file| file.take(64 << 10).read_to_end(&mut start));
            read.map_err(|error| Self(path).cannot(&error))?;
        }
        let what = if path.is_dir() {
            "a folder".into()
        } else if start.is_empty() || kind.begins(&String::from_utf8_lossy(&start)) {
            return Ok(Self(path));
        } else if Recording::starts_at(path) {
            "a journal".into()
        } else {
            format!("not {} that runner wrote", kind.words())
        };
        Err(Stop::Invalid(format!("{} is {what}; name another file to write", path.display())))
    }

    pub fn create(self) -> Result<File, Stop> {
        let made = fs::create_dir_all(self.0.parent().unwrap_or(self.0));
        made.and_then(|()| File::create(self.0)).map_err(|error| self.cannot(&error))
    }

    /// An earlier file stays whole until the new one is.
    pub fn write(self, text: &str) -> Result<(), Stop> {
        let written = if self.0.is_file() {
            replace_file(self.0, text.as_bytes())
        } else {
            self.create()?.write_all(text.as_bytes())
        };
        written.map_err(|error| self.cannot(&error))
    }

    /// For the owner alone, as the journal is that the text was made from.
    pub fn write_private(self, text: &str) -> Result<(), Stop> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
            let _ = fs::create_dir_all(self.0.parent().unwrap_or(self.0));
            // Made empty, so that the text takes its place with the same permissions.
            let _ = File::options().write(true).create_new(true).mode(0o600).open(self.0);
            if self.0.is_file() {
                // Some file systems have no modes.
                let _ = fs::set_permissions(self.0, PermissionsExt::from_mode(0o600));
            }
        }
        self.write(text)
    }

    pub fn cannot(self, error: &io::Error) -> Stop {
        Stop::Local(format!("cannot write {}: {error}", self.0.display()))
    }
}

impl Kind {
    fn begins(self, text: &str) -> bool {
        match self {
            Self::Page => {
                text.starts_with("<!doctype html>") && text.contains("· runner report</title>")
            }
            Self::Items => {
                let first_line = text.lines().next().unwrap_or_default();
                first_line.starts_with("{\"step\":")
                    && first_line.contains(",\"index\":")
                    && first_line.contains(",\"answer\":")
            }
            // An earlier one may be the only record of its run.
            Self::Journal => false,
            Self::Junit => {
                text.starts_with("<?xml") && text.contains("<testsuites name=\"runner\"")
            }
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Page => "a report",
            Self::Junit => "a JUnit file",
            Self::Journal => "a journal",
            Self::Items => "a list of items",
        }
    }
}

/// Where `--junit` says, if it is given.
pub(super) struct JunitFile<'a>(Option<Destination<'a>>);

impl<'a> JunitFile<'a> {
    pub fn claim(path: Option<&'a Path>) -> Result<Self, Stop> {
        path.map(|path| Destination::claim(path, Kind::Junit)).transpose().map(Self)
    }

    pub fn write(&self, suite: &str, trials: &[Trial]) -> Result<(), Stop> {
        let Some(destination) = self.0 else { return Ok(()) };
        let xml = junit(suite, trials);
        destination
            .write(&xml.map_err(|error| Stop::Local(format!("cannot make the XML: {error}")))?)
    }
}
