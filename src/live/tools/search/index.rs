//! A folder's passages in SQLite, kept from run to run.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rusqlite::{Connection, ErrorCode, Result, params};
use serde_json::Value;

use crate::live::tools::private_folder;
use crate::text::fingerprint;

pub(super) const FOLDER: &str = ".runner/index";
/// Raised when the tables, or the way in which files become passages, change.
const VERSION: u32 = 4;

/// A passage's `digest` is that of its text, so its vectors outlast a change elsewhere in its file.
const TABLES: &str = "
    PRAGMA page_size = 16384;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS files (
        name TEXT PRIMARY KEY, stamp TEXT NOT NULL, digest INTEGER, problem TEXT,
        first_passage INTEGER, last_passage INTEGER
    );
    CREATE TABLE IF NOT EXISTS passages (
        id INTEGER PRIMARY KEY, digest INTEGER, file TEXT, place TEXT, text TEXT
    );
    CREATE TABLE IF NOT EXISTS embedder (name TEXT, sample BLOB);
    CREATE TABLE IF NOT EXISTS vectors (digest INTEGER PRIMARY KEY, pieces BLOB);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (
        words, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
    );";

pub(super) struct Index(pub(super) Connection);

pub(super) type PassageId = i64;

pub(super) struct Passage {
    pub file: String,
    pub place: Value,
    pub text: String,
}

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

    /// The best passages by BM25, with their scores. `expression` is in the syntax of FTS5.
    pub fn matching(&self, expression: &str, top: usize) -> Result<Vec<(PassageId, f64)>> {
        let query = "SELECT id, -score FROM passages JOIN (
                SELECT rowid AS id, bm25(terms) AS score FROM terms WHERE terms MATCH ?1
                ORDER BY score LIMIT ?2
            ) USING (id) ORDER BY score, file, id";
        (self.0.prepare_cached(query)?)
            .query_map(params![expression, i64::try_from(top).unwrap_or(i64::MAX)], |row| {
                Ok((row.get(0)?, row.get(1)?))
            })?
            .collect()
    }

    /// How much `term` tells, as BM25 weighs it: most if no passage has it, and nothing if half do.
    pub fn rarity(&self, term: &str) -> Result<f64> {
        let query =
            "SELECT count(*), (SELECT count(*) FROM terms_docsize) FROM terms WHERE terms MATCH ?1";
        let (having, all): (f64, f64) = self
            .0
            .prepare_cached(query)?
            .query_row([term], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(((all - having + 0.5) / (having + 0.5)).ln().max(1e-6))
    }

    pub fn passage(&self, id: PassageId) -> Result<Passage> {
        self.0.prepare_cached("SELECT file, place, text FROM passages WHERE id = ?1")?.query_row(
            [id],
            |row| {
                let place = serde_json::from_str(&row.get::<_, String>(1)?).unwrap_or_default();
                Ok(Passage { file: row.get(0)?, place, text: row.get(2)? })
            },
        )
    }
}

fn file_for(root: &Path) -> io::Result<PathBuf> {
    let (name, folder) =
        (fingerprint(&root.canonicalize()?.to_string_lossy()), private_folder(FOLDER)?);
    let file = |version| folder.join(format!("{name}-{version}.sqlite"));
    // An earlier one may hold files that are withheld today.
    (1..VERSION).for_each(|earlier| _ = fs::remove_file(file(earlier)));
    Ok(file(VERSION))
}
