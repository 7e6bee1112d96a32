//! How a run left the files that its commands and writes name, so that a rerun can tell which of
//! those calls no longer hold.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::Recording;
use crate::host::{Action, LocalAction, Process};
use crate::live::expand_home;
use crate::text::{fingerprint, names, sha256};

/// A stamp is taken after every such call, so it has to be cheap.
const MAX_BYTES_READ: u64 = 256 << 10;
const MAX_FILES_READ: usize = 64;
const MAX_ENTRIES: usize = 2000;
const MAX_WORDS: usize = 64;

/// By each file's or folder's path as it was written. `None` for one that is gone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Stamps(BTreeMap<String, Option<String>>);

impl Stamps {
    pub fn extend(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// Takes the stamps of what `action` names, and gives those that are new, if any are.
    pub fn take_after(&mut self, action: &Action) -> Option<Self> {
        let named = named_by(action);
        let folders = named.iter().flat_map(|path| path.ancestors().skip(1));
        let known = folders.filter(|folder| self.0.contains_key(&key(folder)));
        let all = named.iter().map(PathBuf::as_path).chain(known);
        let stamped = all.map(|path| (key(path), stamp(path)));
        let new = Self(stamped.filter(|(key, now)| self.of(key) != now.as_ref()).collect());
        self.extend(new.clone());
        (!new.0.is_empty()).then_some(new)
    }

    /// Whether each file that `action` names is as the run left it.
    pub fn hold_for(&self, action: &Action) -> bool {
        named_by(action).iter().all(|path| self.of(&key(path)) == stamp(path).as_ref())
    }

    /// Whether `action` reads one file, which the run itself has acted on and nobody else since.
    pub fn vouch_for(&self, action: &Action) -> bool {
        matches!(&named_by(action)[..], [file] if self.0.contains_key(&key(file)))
            && self.hold_for(action)
    }

    fn of(&self, key: &str) -> Option<&String> {
        self.0.get(key)?.as_ref()
    }
}

fn key(path: &Path) -> String {
    let plain: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    if plain.as_os_str().is_empty() { ".".into() } else { names::with_slashes(&plain) }
}

fn named_by(action: &Action) -> Vec<PathBuf> {
    let (root, path) = match action {
        Action::Command { process, .. } => return named_in(process),
        Action::Local(
            LocalAction::ReadFile { root, path, .. } | LocalAction::ReadLines { root, path, .. },
        ) => (root, path),
        Action::Local(
            LocalAction::Remember { file, .. }
            | LocalAction::Recall { file, .. }
            | LocalAction::Forget { file, .. },
        ) => return vec![file.into()],
        Action::Local(action) => match action.changed_file() {
            Some(file) => file,
            None => return Vec::new(),
        },
        _ => return Vec::new(),
    };
    vec![Path::new(root).join(path)]
}

/// Its `cwd`, each argument that may be a path, and the files among the words of a script or an
/// option.
fn named_in(Process { argv, cwd, .. }: &Process) -> Vec<PathBuf> {
    let cwd = cwd.as_deref().map(PathBuf::from);
    let in_cwd = |name: &str| cwd.as_deref().unwrap_or(Path::new("")).join(name);
    let is_name = |name: &&str| !name.is_empty() && !name.contains('\n');
    let is_separator = |c: char| c.is_whitespace() || "=<>|&;()'\",@".contains(c);
    let words = argv.iter().flat_map(|argument| argument.split(is_separator)).filter(is_name);
    let words = words.take(MAX_WORDS).map(in_cwd).filter(|path| !path.is_dir());
    let arguments = argv.iter().map(String::as_str).filter(is_name).map(in_cwd);
    let mut named: Vec<_> = arguments.chain(words).chain(cwd.clone()).collect();
    named.retain(|path| !path.starts_with("/dev"));
    named.sort();
    named.dedup();
    named
}

fn stamp(path: &Path) -> Option<String> {
    let path = &expand_home(&key(path)).ok()?;
    let found = fs::metadata(path).ok()?;
    if !found.is_dir() {
        return found.is_file().then(|| file_stamp(path, &found, true));
    }
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown);
    let files = entries.take(MAX_ENTRIES).flatten().filter(|entry| entry.file_type().is_file());
    let lines =
        files.filter(|file| !is_journal(file.path())).enumerate().filter_map(|(at, file)| {
            let own = file_stamp(file.path(), &file.metadata().ok()?, at < MAX_FILES_READ);
            Some(format!("{} {own}\n", key(file.path().strip_prefix(path).ok()?)))
        });
    Some(fingerprint(&lines.collect::<String>()))
}

/// By its content where that can be, since a checkout changes every file's time. A digest of a
/// private file would let a reader of the journal guess at the password in it.
fn file_stamp(path: &Path, found: &Metadata, may_read: bool) -> String {
    let is_read = may_read && found.len() <= MAX_BYTES_READ && !is_private(path, found);
    // A file of the kernel's states no size, and a read of it may never end.
    let read = || if found.len() == 0 { Ok(Vec::new()) } else { fs::read(path) };
    if let Some(Ok(content)) = is_read.then(read) {
        return fingerprint(&sha256(&content));
    }
    let changed = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    fingerprint(&format!("{} {}", found.len(), changed.unwrap_or_default().as_nanos()))
}

fn is_private(path: &Path, found: &Metadata) -> bool {
    #[cfg(unix)]
    let is_for_owner = std::os::unix::fs::MetadataExt::mode(found) & 0o044 == 0;
    #[cfg(not(unix))]
    let is_for_owner = found.permissions().readonly();
    is_for_owner || is_hidden(path) || path.extension().is_some_and(|kind| kind == "env")
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_journal(path: &Path) -> bool {
    path.extension().is_some_and(|kind| kind == "jsonl" || kind == "partial")
        && Recording::starts_at(path)
}
