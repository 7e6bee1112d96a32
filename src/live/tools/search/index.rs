//! A folder's passages in SQLite, kept from run to run. Only files that changed are read again.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, io};

use rusqlite::{Connection, ErrorCode, Result, Transaction, TransactionBehavior, params};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::live::documents::{Document, Format, Place};
use crate::live::tools::files::{ListedFile, Root, document};
use crate::live::tools::stamp;
use crate::text::passages::passages;
use crate::text::{fingerprint, terms};

pub(super) const FOLDER: &str = ".runner/index";
/// Raised when the tables, or the way in which files become passages, change.
const VERSION: u32 = 2;
/// An interrupted run keeps all but the last so many files.
const FILES_PER_COMMIT: usize = 500;

const TABLES: &str = "
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, problem TEXT);
    CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, file TEXT, place TEXT, text TEXT);
    CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (
        words, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
    );";

/// By default FTS5 merges every four segments, and so writes a large folder's terms many times over.
const MERGE_SELDOM: &str = "
    INSERT INTO terms (terms, rank) VALUES ('crisismerge', 32);
    INSERT INTO terms (terms, rank) VALUES ('automerge', 16);";

pub(super) struct Index(Connection);

impl Index {
    pub fn open(root: &Path, notes: &mut Vec<String>) -> Result<Self> {
        let path = file_for(root).unwrap_or_else(|error| {
            notes
                .push(format!("cannot keep an index in {FOLDER}, so each search is slow: {error}"));
            // To SQLite, no name is a temporary file.
            PathBuf::new()
        });
        let connection = Connection::open(path)?;
        // Another run may be indexing the same folder.
        connection.busy_timeout(Duration::from_secs(600))?;
        connection.execute_batch(TABLES)?;
        Ok(Self(connection))
    }

    /// Whether `error` may come from the index's own content, and not from the machine.
    pub fn is_damage(error: &rusqlite::Error) -> bool {
        use ErrorCode::*;
        !matches!(
            error.sqlite_error_code(),
            Some(DatabaseBusy | DiskFull | OutOfMemory | SystemIoFailure)
        )
    }

    pub fn discard(root: &Path) {
        if let Ok(file) = file_for(root) {
            let _ = fs::remove_file(file.with_extension("sqlite-journal"));
            let _ = fs::remove_file(file);
        }
    }

    pub fn refresh(
        &mut self,
        root: &Root,
        files: &[ListedFile],
        cancel: &CancellationToken,
    ) -> Result<()> {
        let mut known: HashMap<String, String> =
            (self.0.prepare("SELECT name, stamp FROM files")?)
                .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
                .collect::<Result<_>>()?;
        let mut changed = Vec::new();
        for file in files {
            let now = file.entry.metadata().map(|found| stamp(&found)).unwrap_or_default();
            if known.remove(&file.name).is_none_or(|then| then != now && then != for_this_run(&now))
            {
                changed.push((file, now));
            }
        }
        for gone in Vec::from_iter(known.keys()).chunks(FILES_PER_COMMIT) {
            let writing = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
            gone.iter().try_for_each(|name| forget(&writing, name))?;
            writing.commit()?;
        }
        if changed.len() > FILES_PER_COMMIT {
            self.0.execute_batch(MERGE_SELDOM)?;
        }
        for some in changed.chunks(FILES_PER_COMMIT) {
            let writing = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for (file, stamp) in some.iter().take_while(|_| !cancel.is_cancelled()) {
                forget(&writing, &file.name)?;
                if !root.withholds(file) {
                    let inner =
                        file.entry.path().strip_prefix(&root.path).unwrap_or(file.entry.path());
                    add(
                        &writing,
                        &file.name,
                        stamp,
                        document(root, inner, Format::of(inner, false)),
                    )?;
                }
            }
            writing.commit()?;
        }
        Ok(())
    }

    pub fn problems(&self) -> Result<Vec<String>> {
        (self.0.prepare(
            "SELECT name || ' ' || problem FROM files WHERE problem NOTNULL ORDER BY name",
        )?)
        .query_map([], |row| row.get(0))?
        .collect()
    }

    pub fn is_empty(&self) -> Result<bool> {
        self.0.query_row("SELECT NOT EXISTS (SELECT 1 FROM passages)", [], |row| row.get(0))
    }

    /// Each passage's file, place and text.
    pub fn best(&self, expression: &str, top: usize) -> Result<Vec<(String, Value, String)>> {
        let query = "SELECT file, place, text FROM passages JOIN (
                SELECT rowid AS id, bm25(terms) AS score FROM terms WHERE terms MATCH ?1
                ORDER BY score LIMIT ?2
            ) USING (id) ORDER BY score, file, id";
        (self.0.prepare(query)?)
            .query_map(params![expression, i64::try_from(top).unwrap_or(i64::MAX)], |row| {
                let place = serde_json::from_str(&row.get::<_, String>(1)?).unwrap_or_default();
                Ok((row.get(0)?, place, row.get(2)?))
            })?
            .collect()
    }
}

/// An index holds its folder's text, so it is for its owner alone.
fn file_for(root: &Path) -> io::Result<PathBuf> {
    let name = fingerprint(&root.canonicalize()?.to_string_lossy());
    fs::create_dir_all(FOLDER)?;
    #[cfg(unix)]
    fs::set_permissions(FOLDER, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    let file = |version| Path::new(FOLDER).join(format!("{name}-{version}.sqlite"));
    // An earlier one may hold files that are withheld today.
    (1..VERSION).for_each(|earlier| _ = fs::remove_file(file(earlier)));
    Ok(file(VERSION))
}

/// The stamp of a file that was left out for a reason that may pass, such as a lack of memory. It
/// matches only in this process, so the next one tries that file again.
fn for_this_run(stamp: &str) -> String {
    static PROCESS: LazyLock<u64> = LazyLock::new(rand::random);
    format!("{stamp} {}", *PROCESS)
}

fn forget(writing: &Transaction<'_>, name: &str) -> Result<()> {
    // Any statement on `terms` makes FTS5 write out what it holds in memory.
    if writing.prepare_cached("DELETE FROM files WHERE name = ?1")?.execute([name])? > 0 {
        let ids = "SELECT id FROM passages WHERE file = ?1";
        writing.execute(&format!("DELETE FROM terms WHERE rowid IN ({ids})"), [name])?;
        writing.execute("DELETE FROM passages WHERE file = ?1", [name])?;
    }
    Ok(())
}

fn add(
    writing: &Transaction<'_>,
    name: &str,
    stamp: &str,
    read: io::Result<Document>,
) -> Result<()> {
    let may_pass = read.as_ref().is_err_and(|why| why.kind() != io::ErrorKind::InvalidData);
    let stamp = if may_pass { for_this_run(stamp) } else { stamp.to_owned() };
    let mut document = read.unwrap_or_else(|why| Document {
        gap: Some(format!("was left out: {why}")),
        ..Document::default()
    });
    (writing.prepare_cached("INSERT INTO files VALUES (?1, ?2, ?3)")?).execute(params![
        name,
        stamp,
        document.gap.take()
    ])?;
    // A passage seldom names its subject, and its file's name often does.
    let subject = terms::for_index(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    for (place, text) in &document.parts {
        for passage in passages(text) {
            let place = match place {
                Place::Line(first) => json!(Place::Line(first + passage.lines_above)),
                Place::Page(_) | Place::Sheet(_) => json!(place),
            };
            let id = (writing.prepare_cached("INSERT INTO passages VALUES (NULL, ?1, ?2, ?3)")?)
                .insert(params![name, place.to_string(), passage.text])?;
            (writing.prepare_cached("INSERT INTO terms (rowid, words) VALUES (?1, ?2)")?)
                .execute(params![id, format!("{subject} {}", terms::for_index(passage.text))])?;
        }
    }
    Ok(())
}
