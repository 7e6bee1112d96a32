//! Bringing an index up to date. A file is read only if its stamp has changed, and indexed only if
//! its content has.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rusqlite::{OptionalExtension, Result, Transaction, TransactionBehavior, params};
use serde_json::json;
use tokio_util::sync::CancellationToken;
use xxhash_rust::xxh3::xxh3_64;

use super::index::{Index, PassageId};
use crate::live::documents::{Document, Format, Place, bytes_of};
use crate::live::tools::files::{ListedFile, Root};
use crate::live::tools::stamp;
use crate::text::passages::with_headers;
use crate::text::terms;

/// Files are read side by side and committed together, up to so many bytes. An interrupted run keeps
/// what was committed.
const BYTES_PER_COMMIT: u64 = 8 << 20;

/// In passages, so that one huge file is not held twice.
const MOST_SAVED_UP: usize = 20_000;

/// By default FTS5 writes out each megabyte and merges every four, and so writes a large folder's
/// terms many times over.
const MERGE_SELDOM: &str = "
    INSERT INTO terms (terms, rank) VALUES ('hashsize', 16000000);
    INSERT INTO terms (terms, rank) VALUES ('crisismerge', 32);
    INSERT INTO terms (terms, rank) VALUES ('automerge', 16);";

/// Each may start a reader that takes much memory, so there are few.
static READERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().ok()?.get();
    ThreadPoolBuilder::new().num_threads(cores.min(4)).build().ok()
});

struct Stale<'f> {
    file: &'f ListedFile,
    stamp: String,
    length: u64,
    /// Of the content that the index holds.
    digest: Option<i64>,
}

enum Reading {
    Unchanged,
    Withheld,
    Read { digest: Option<i64>, document: io::Result<Document> },
}

impl Index {
    pub fn refresh(
        &mut self,
        root: &Root,
        files: &[ListedFile],
        cancel: &CancellationToken,
    ) -> Result<()> {
        let mut known: HashMap<String, (String, Option<i64>)> =
            (self.0.prepare("SELECT name, stamp, digest FROM files")?)
                .query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?
                .collect::<Result<_>>()?;
        let mut stale = Vec::new();
        for file in files {
            let (stamp, length) =
                file.entry.metadata().map(|it| (stamp(&it), it.len())).unwrap_or_default();
            let (then, digest) = known.remove(&file.name).unzip();
            if then.is_none_or(|then| then != stamp && then != for_this_run(&stamp)) {
                stale.push(Stale { file, stamp, length, digest: digest.flatten() });
            }
        }
        if !known.is_empty() {
            let writing = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
            known.keys().try_for_each(|name| forget(&writing, name))?;
            writing.commit()?;
        }
        if stale.iter().map(|it| it.length).sum::<u64>() > BYTES_PER_COMMIT / 8 {
            self.0.execute_batch(MERGE_SELDOM)?;
        }
        let mut rest = &stale[..];
        while !rest.is_empty() && !cancel.is_cancelled() {
            let totals = rest
                .iter()
                .scan(0, |total, next| Some(std::mem::replace(total, *total + next.length)));
            let some;
            (some, rest) =
                rest.split_at(totals.take_while(|total| *total < BYTES_PER_COMMIT).count());
            let read = |stale| (!cancel.is_cancelled()).then(|| (stale, Stale::read(stale, root)));
            self.commit(match READERS.as_ref() {
                Some(pool) => pool.install(|| some.par_iter().filter_map(read).collect()),
                None => some.iter().filter_map(read).collect(),
            })?;
        }
        Ok(())
    }

    fn commit(&mut self, readings: Vec<(&Stale<'_>, Reading)>) -> Result<()> {
        let writing = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut words = Vec::new();
        for (Stale { file, stamp, .. }, reading) in readings {
            match reading {
                Reading::Unchanged => {
                    let mut update =
                        writing.prepare_cached("UPDATE files SET stamp = ?2 WHERE name = ?1")?;
                    update.execute([&file.name, stamp])?;
                }
                Reading::Withheld => forget(&writing, &file.name)?,
                Reading::Read { digest, document } => {
                    forget(&writing, &file.name)?;
                    add(&writing, &file.name, (stamp, digest), document, &mut words)?;
                }
            }
        }
        index_words(&writing, &mut words)?;
        writing.commit()
    }
}

impl Stale<'_> {
    fn read(&self, root: &Root) -> Reading {
        let path = self.file.entry.path();
        let inner = path.strip_prefix(&root.path).unwrap_or(path);
        let bytes = root.file(inner).and_then(bytes_of);
        let digest = bytes.as_ref().ok().map(|bytes| xxh3_64(bytes).cast_signed());
        if root.withholds(self.file) {
            Reading::Withheld
        } else if digest.is_some() && digest == self.digest {
            Reading::Unchanged
        } else {
            let document =
                bytes.and_then(|bytes| Document::of_bytes(bytes, Format::of(inner, false)));
            Reading::Read { digest, document }
        }
    }
}

/// The stamp of a file that was left out for a reason that may pass, such as a lack of memory. It
/// matches only in this process, so the next one tries that file again.
fn for_this_run(stamp: &str) -> String {
    static PROCESS: LazyLock<u64> = LazyLock::new(rand::random);
    format!("{stamp} {}", *PROCESS)
}

fn forget(writing: &Transaction<'_>, name: &str) -> Result<()> {
    let query = "SELECT first_passage, last_passage FROM files WHERE name = ?1";
    let ids =
        writing.prepare_cached(query)?.query_row([name], |row| Ok((row.get(0)?, row.get(1)?)));
    let Some((first, last)): Option<(PassageId, PassageId)> = ids.optional()? else {
        return Ok(());
    };
    for id in first..=last {
        writing.prepare_cached("DELETE FROM terms WHERE rowid = ?1")?.execute([id])?;
        writing.prepare_cached("DELETE FROM passages WHERE id = ?1")?.execute([id])?;
    }
    writing.prepare_cached("DELETE FROM files WHERE name = ?1")?.execute([name]).map(drop)
}

/// These are saved up, since most other statements make FTS5 write out what it holds in memory.
fn index_words(writing: &Transaction<'_>, words: &mut Vec<(PassageId, String)>) -> Result<()> {
    let mut insert = writing.prepare_cached("INSERT INTO terms (rowid, words) VALUES (?1, ?2)")?;
    words.drain(..).try_for_each(|row| insert.execute(row).map(drop))
}

/// May leave its passages' terms in `words`.
fn add(
    writing: &Transaction<'_>,
    name: &str,
    (stamp, digest): (&str, Option<i64>),
    read: io::Result<Document>,
    words: &mut Vec<(PassageId, String)>,
) -> Result<()> {
    let may_pass = read.as_ref().is_err_and(|why| why.kind() != ErrorKind::InvalidData);
    let (stamp, digest) =
        if may_pass { (for_this_run(stamp), None) } else { (stamp.to_owned(), digest) };
    let document = read.unwrap_or_else(|why| Document {
        gaps: vec![format!("was left out: {why}")],
        ..Document::default()
    });
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_table = ["csv", "tsv"].iter().any(|kind| kind.eq_ignore_ascii_case(extension));
    // A passage seldom names its subject, and its file's name often does.
    // The many cells of a table would drown a single mention.
    let subject = format!("{} ", terms::for_index(stem)).repeat(if is_table { 4 } else { 1 });
    let mut ids = None;
    let mut insert =
        writing.prepare_cached("INSERT INTO passages VALUES (NULL, ?1, ?2, ?3, ?4)")?;
    for (place, text) in &document.parts {
        for (lines_above, text) in with_headers(text, is_table) {
            let place = match place {
                Place::Line(first) => json!(Place::Line(first + lines_above)),
                Place::Page(_) | Place::Slide(_) | Place::Sheet(_) => json!(place),
            };
            let digest = xxh3_64(text.as_bytes()).cast_signed();
            let id = insert.insert(params![digest, name, place.to_string(), text])?;
            words.push((id, format!("{subject}{}", terms::for_index(&text))));
            ids = Some((ids.map_or(id, |(first, _)| first), id));
            if words.len() >= MOST_SAVED_UP {
                index_words(writing, words)?;
            }
        }
    }
    let (first, last) = ids.unwrap_or((1, 0));
    let problem = (!document.gaps.is_empty()).then(|| document.gaps.join("; it also "));
    (writing.prepare_cached("INSERT INTO files VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?)
        .execute(params![name, stamp, digest, problem, first, last])
        .map(drop)
}
